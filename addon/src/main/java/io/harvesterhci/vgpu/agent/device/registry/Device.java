package io.harvesterhci.vgpu.agent.device.registry;

import io.harvesterhci.vgpu.deviceplugin.AllocationException;
import io.harvesterhci.vgpu.deviceplugin.Chooser;
import io.harvesterhci.vgpu.kubevirt.DeviceKind;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A device of any kind, as its source offers it to the kubelet. Any thread may call. */
public interface Device {
    /** How KubeVirt takes a device, what it calls it, and the files under {@code /dev} that its launcher needs. */
    record Access(DeviceKind kind, String address, List<String> deviceNodes) {
        public static Access throughVfio(DeviceKind kind, String address, int iommuGroup) {
            return new Access(kind, address, List.of("/dev/vfio/vfio", "/dev/vfio/" + iommuGroup));
        }
    }

    /** The same after a reboot, because the kubelet stores it. */
    String id();

    String resourceName();

    @Nullable
    Integer numaNode();

    boolean isHealthy();

    /** Whether it was seen to be idle and unwanted, and is to leave the kubelet's list. */
    boolean isLeaving();

    /** Reads the host anew for a pod that the kubelet is starting, and fails if the pod must not have it. */
    Access open() throws AllocationException;

    /** Advises the kubelet among the devices of its resource. */
    default Optional<Chooser> chooser() {
        return Optional.empty();
    }
}

package io.harvesterhci.vgpu.host.nvidia.sysfs;

import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.device.OpenableDevice;
import io.harvesterhci.vgpu.core.device.PciAddress;
import io.harvesterhci.vgpu.core.gpu.naming.SlotAddress;
import io.harvesterhci.vgpu.core.gpu.state.Slot;
import io.harvesterhci.vgpu.core.gpu.type.HostInterface;
import io.harvesterhci.vgpu.core.gpu.type.VgpuType;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads, makes and removes vGPUs through one of the driver's {@link HostInterface}s. */
public interface VgpuBackend {
    /** A GPU's slots, and what is amiss without belonging to any one of them. */
    record Reading(List<Slot> slots, @Nullable Finding caveat) {}

    /** One slot that cannot be read comes back with a problem, and spoils no other. */
    Reading read(PciAddress gpu, List<PciAddress> virtualFunctions, GpuHints hints) throws IOException;

    /** The vGPU with this id and type, if the slot holds it at this moment. */
    Optional<OpenableDevice> find(SlotAddress slot, VgpuType type, String deviceId) throws IOException;

    /** Asks the driver again, since each vGPU made on a GPU changes what else fits. */
    boolean fits(SlotAddress slot, VgpuType type) throws IOException;

    /** Returns the device id to look for. Returning normally proves nothing; read the slot back. */
    String create(SlotAddress slot, VgpuType type, String uuid) throws IOException;

    /** Returning normally proves nothing; read the slot back. The driver does not protect a vGPU that is in use. */
    void remove(SlotAddress slot, String deviceId) throws IOException;
}

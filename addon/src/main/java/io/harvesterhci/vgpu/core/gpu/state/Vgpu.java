package io.harvesterhci.vgpu.core.gpu.state;

import io.harvesterhci.vgpu.core.device.OpenableDevice;
import io.harvesterhci.vgpu.core.gpu.naming.VgpuIdentity;
import io.harvesterhci.vgpu.core.gpu.type.VgpuType;
import org.jspecify.annotations.Nullable;

/**
 * A vGPU that exists on the host.
 *
 * @param deviceId its UUID, or under vendor VFIO the address of its virtual function
 * @param iommuGroup null where the kernel gave it none; no VM can open it then
 * @param openedBy the VM that has it open, as far as the driver knows
 * @param placement where it starts in mixed-size mode, if the driver says
 * @param instanceId its GPU instance under MIG, if the driver says
 */
public record Vgpu(
        String deviceId,
        VgpuType type,
        @Nullable Integer iommuGroup,
        @Nullable String openedBy,
        @Nullable Integer placement,
        @Nullable Integer instanceId) {
    public String typeName() {
        return type.name();
    }

    public OpenableDevice vfio() {
        return new OpenableDevice(deviceId, iommuGroup, openedBy);
    }

    public VgpuIdentity identity() {
        return new VgpuIdentity(deviceId, type.name());
    }

    public Vgpu withType(VgpuType detailed) {
        return new Vgpu(deviceId, detailed, iommuGroup, openedBy, placement, instanceId);
    }
}

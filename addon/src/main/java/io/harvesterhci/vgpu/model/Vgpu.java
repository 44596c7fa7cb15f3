package io.harvesterhci.vgpu.model;

import org.jspecify.annotations.Nullable;

/**
 * A vGPU that exists on the host.
 *
 * @param iommuGroup null where the kernel gave it none; no VM can open it then
 * @param user the VM that has it open, as far as the driver knows
 */
public record Vgpu(
        VgpuIdentity identity,
        @Nullable Integer iommuGroup,
        @Nullable String user) {
    public String deviceId() {
        return identity.deviceId();
    }

    public String typeName() {
        return identity.typeName();
    }
}

package io.harvesterhci.vgpu.model;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a VGPUDevice asks for.
 *
 * @param typeName null when it is disabled
 * @param deviceId the id that a vGPU made here gets
 * @param remembered the vGPU that was last seen here, unless it was removed on purpose
 * @param invalid why the spec cannot be followed; the slot is then left as it is
 */
public record SlotIntent(
        @Nullable String typeName,
        String deviceId,
        @Nullable VgpuIdentity remembered,
        @Nullable Finding invalid) {
    /** The remembered vGPU, if it is still the one that is asked for. */
    public Optional<VgpuIdentity> toRestore() {
        return Optional.ofNullable(remembered).filter(vgpu -> vgpu.typeName().equals(typeName));
    }
}

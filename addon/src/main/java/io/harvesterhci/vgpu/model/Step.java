package io.harvesterhci.vgpu.model;

/** One change to the hardware. */
public sealed interface Step {
    /** Switches all of a card's virtual functions on or off. */
    record SwitchVfs(boolean on) implements Step {}

    /** Makes a vGPU; {@code restores} says that it existed before and was lost. */
    record Create(PciAddress slot, VgpuType type, String deviceId, boolean restores) implements Step {}

    /** Removes an idle vGPU that the kubelet no longer lists. */
    record Remove(PciAddress slot, String deviceId) implements Step {}
}

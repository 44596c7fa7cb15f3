package io.harvesterhci.vgpu.lab.simulator;

import io.harvesterhci.vgpu.lab.simulator.InstanceProfile.Slot;

/** One MIG instance. */
final class GpuInstance {
    final InstanceProfile profile;
    final int id;
    final int start;
    boolean hasComputeInstance;

    GpuInstance(InstanceProfile profile, Slot slot) {
        this.profile = profile;
        this.id = slot.instanceId();
        this.start = slot.start();
    }

    boolean overlaps(int otherStart, int otherWidth) {
        return start < otherStart + otherWidth && otherStart < start + profile.width();
    }

    @Override
    public String toString() {
        return profile.name() + "@" + start;
    }
}

package io.harvesterhci.vgpu.lab.simulator;

import org.jspecify.annotations.Nullable;

/** One vGPU. */
final class Mdev {
    final String uuid;
    final Profile profile;
    final int iommuGroup;

    /** The VM that has it open. */
    @Nullable
    String vm;

    Mdev(String uuid, Profile profile, int iommuGroup) {
        this.uuid = uuid;
        this.profile = profile;
        this.iommuGroup = iommuGroup;
    }
}

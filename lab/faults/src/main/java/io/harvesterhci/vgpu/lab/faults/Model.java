package io.harvesterhci.vgpu.lab.faults;

import java.util.List;
import java.util.Locale;

/** A simulated model of GPU, and the types of it that people ask for. Two of any one type fit on an empty card. */
public enum Model {
    A2(true, List.of("NVIDIA A2-4Q", "NVIDIA A2-4C", "NVIDIA A2-8Q"), List.of()),
    L40S(true, List.of("NVIDIA L40S-12Q", "NVIDIA L40S-24Q"), List.of()),
    T4(false, List.of("GRID T4-4Q", "GRID T4-8Q"), List.of()),
    A100(true, List.of("GRID A100-10C", "GRID A100-20C"), List.of("GRID A100-1-5C", "GRID A100-3-20C"));

    private final boolean mixesSizes;

    @SuppressWarnings("ImmutableEnumChecker")
    private final List<String> timeSliced;

    @SuppressWarnings("ImmutableEnumChecker")
    private final List<String> migBacked;

    Model(boolean mixesSizes, List<String> timeSliced, List<String> migBacked) {
        this.mixesSizes = mixesSizes;
        this.timeSliced = timeSliced;
        this.migBacked = migBacked;
    }

    /** The simulator's name for it, with all of its VFs or with four. */
    public String simulated(boolean small) {
        return name().toLowerCase(Locale.ROOT) + (small ? "-small" : "");
    }

    List<String> modes() {
        if (!mixesSizes) {
            return List.of("EqualSize");
        }
        return migBacked.isEmpty() ? List.of("EqualSize", "MixedSize") : List.of("EqualSize", "MixedSize", "MIG");
    }

    List<String> typesIn(String mode) {
        return mode.equals("MIG") ? migBacked : timeSliced;
    }
}

package io.harvesterhci.vgpu.lab.simulator;

import io.harvesterhci.vgpu.lab.simulator.InstanceProfile.Slot;
import java.util.List;
import java.util.stream.IntStream;

/** The MIG profiles of the catalogue's models. The A100's orders of choice reproduce NVIDIA's published examples. */
final class InstanceProfiles {
    static final InstanceProfile A100_1G =
            new InstanceProfile(19, "1g.5gb", 7, 1, slots(7, 1, 6, 4, 5, 0, 1, 2, 3), hardware("4.75", 14, 0, 0));
    static final InstanceProfile A100_1G_MEDIA =
            new InstanceProfile(20, "1g.5gb+me", 1, 1, A100_1G.slots(), hardware("4.75", 14, 1, 1));
    static final InstanceProfile A100_1G_WIDE =
            new InstanceProfile(15, "1g.10gb", 4, 2, slots(3, 2, 6, 4, 0, 2), hardware("9.75", 14, 1, 0));
    static final InstanceProfile A100_2G =
            new InstanceProfile(14, "2g.10gb", 3, 2, slots(3, 2, 4, 0, 2), hardware("9.75", 28, 1, 0));
    static final InstanceProfile A100_3G =
            new InstanceProfile(9, "3g.20gb", 2, 4, slots(1, 4, 4, 0), hardware("19.62", 42, 2, 0));
    static final InstanceProfile A100_4G =
            new InstanceProfile(5, "4g.20gb", 1, 4, slots(1, 4, 0), hardware("19.62", 56, 2, 0));
    static final InstanceProfile A100_7G =
            new InstanceProfile(0, "7g.40gb", 1, 8, slots(0, 8, 0), hardware("39.50", 98, 5, 1));

    static final InstanceProfile RTX_PRO_1G =
            new InstanceProfile(47, "1g.24gb+gfx", 4, 3, slots(3, 3, 0, 3, 6, 9), hardware("23.62", 46, 1, 1));
    static final InstanceProfile RTX_PRO_2G =
            new InstanceProfile(35, "2g.48gb+gfx", 2, 6, slots(1, 6, 0, 6), hardware("47.38", 94, 2, 2));
    static final InstanceProfile RTX_PRO_4G =
            new InstanceProfile(32, "4g.96gb+gfx", 1, 12, slots(0, 12, 0), hardware("95.00", 188, 4, 4));

    static final InstanceProfile UNHEARD_OF_1G =
            new InstanceProfile(47, "1g.24gb+gfx", 4, 1, slots(3, 1, 0, 1, 2, 3), hardware("23.62", 46, 1, 0));
    static final InstanceProfile UNHEARD_OF_2G =
            new InstanceProfile(35, "2g.48gb", 2, 2, slots(1, 2, 0, 2), hardware("47.38", 94, 2, 0));
    static final InstanceProfile UNHEARD_OF_4G =
            new InstanceProfile(32, "4g.96gb", 1, 4, slots(0, 4, 0), hardware("95.00", 188, 4, 1));

    private InstanceProfiles() {}

    /** An instance's id counts up from {@code firstId} with its position on the card. */
    private static List<Slot> slots(int firstId, int width, int... starts) {
        return IntStream.of(starts)
                .mapToObj(start -> new Slot(start, firstId + start / width))
                .toList();
    }

    private static InstanceProfile.Hardware hardware(String gibibytes, int multiprocessors, int decoders, int media) {
        return new InstanceProfile.Hardware(gibibytes, multiprocessors, decoders, media);
    }
}

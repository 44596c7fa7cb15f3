package io.harvesterhci.vgpu.lab.simulator;

import io.harvesterhci.vgpu.lab.simulator.CardModel.Attachment;
import io.harvesterhci.vgpu.lab.simulator.CardModel.Trait;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** The models that the simulator has. A subsystem of 0000 is one that no source gives. */
final class Catalogue {
    private static final String SMALL = "-small";
    private static final Set<Trait> ADA = Set.of(Trait.MIXED_SIZES, Trait.EQUAL_SIZE_PLACEMENTS);
    private static final Map<String, CardModel> MODELS = new TreeMap<>(Map.ofEntries(
            Map.entry("a2", a2()),
            Map.entry("a10", a10()),
            Map.entry("a16", a16()),
            Map.entry("a100", a100()),
            Map.entry("geforce", geforce()),
            Map.entry("l40s", l40s()),
            Map.entry("rtx5000-ada", rtx5000Ada()),
            Map.entry("rtx-pro-6000", rtxPro6000()),
            Map.entry("t4", t4()),
            Map.entry("unheard-of", unheardOf()),
            Map.entry("v100", v100())));

    private Catalogue() {}

    /** With the ending {@code -small} a model has four VFs, which are quicker to read. */
    static CardModel named(String name) {
        if (name.endsWith(SMALL)) {
            return named(name.substring(0, name.length() - SMALL.length())).withVfs(4);
        }
        return Optional.ofNullable(MODELS.get(name))
                .orElseThrow(() -> new IllegalArgumentException(
                        "the simulator has no GPU \"" + name + "\"; it has " + String.join(", ", MODELS.keySet())));
    }

    private static CardModel a2() {
        return new CardModel(
                new CardModel.Identity("NVIDIA A2", "25b6", "157e", 16, 4),
                Attachment.MDEV_ON_VFS,
                Set.of(Trait.MIXED_SIZES),
                new ProfileList("NVIDIA A2-", 16, 16)
                        .series("B", 742, 1, 2)
                        .series("Q", 744, 1, 2, 4, 8, 16)
                        .series("A", 749, 1, 2, 4, 8, 16)
                        .series("C", 754, 4, 8, 16)
                        .inOrder());
    }

    /** One of the board's four GPUs. It has the A2's device id. */
    private static CardModel a16() {
        return new CardModel(
                new CardModel.Identity("NVIDIA A16", "25b6", "14a9", 16, 4),
                Attachment.MDEV_ON_VFS,
                Set.of(Trait.MIXED_SIZES),
                new ProfileList("NVIDIA A16-", 16, 16)
                        .series("B", 709, 1, 2)
                        .series("Q", 711, 1, 2, 4, 8, 16)
                        .series("A", 716, 1, 2, 4, 8, 16)
                        .inOrder());
    }

    /** No source gives its number of VFs; it has at least 24. */
    private static CardModel a10() {
        return new CardModel(
                new CardModel.Identity("NVIDIA A10", "2236", "0000", 32, 4),
                Attachment.MDEV_ON_VFS,
                Set.of(Trait.MIXED_SIZES),
                new ProfileList("NVIDIA A10-", 24, 24)
                        .series("B", 588, 1, 2)
                        .series("Q", 590, 1, 2, 3, 4, 6, 8, 12, 24)
                        .series("A", 598, 1, 2, 3, 4, 6, 8, 12, 24)
                        .inOrder());
    }

    private static CardModel t4() {
        return new CardModel(
                new CardModel.Identity("Tesla T4", "1eb8", "0000", 16, 4),
                Attachment.MDEV_ON_CARD,
                Set.of(),
                new ProfileList("GRID T4-", 16, 16)
                        .series("B", 222, 1, 2)
                        .series("B4", 224, 2)
                        .series("A", 225, 1, 2, 4, 8, 16)
                        .series("Q", 230, 1, 2, 4, 8, 16)
                        .series("B4", 252, 1)
                        .inOrder());
    }

    private static CardModel v100() {
        return new CardModel(
                new CardModel.Identity("Tesla V100-PCIE-16GB", "1db4", "0000", 0, 0),
                Attachment.MDEV_ON_CARD,
                Set.of(),
                new ProfileList("GRID V100-", 16, 16)
                        .series("Q", 105, 1, 2, 4, 8, 16)
                        .series("A", 110, 1, 2, 4, 8, 16)
                        .series("B", 115, 1)
                        .series("B", 163, 2)
                        .series("B4", 217, 2)
                        .series("B4", 247, 1)
                        .inOrder());
    }

    private static CardModel l40s() {
        return new CardModel(
                new CardModel.Identity("NVIDIA L40S", "26b9", "0000", 32, 4),
                Attachment.VENDOR_VFIO,
                ADA,
                new ProfileList("NVIDIA L40S-", 48, 32)
                        .series("B", 1145, 1, 2)
                        .series("Q", 1147, 1, 2, 3, 4, 6, 8, 12, 16, 24, 48)
                        .series("A", 1157, 1, 2, 3, 4, 6, 8, 12, 16, 24, 48)
                        .series("B", 2164, 3)
                        .inOrder());
    }

    private static CardModel rtx5000Ada() {
        return new CardModel(
                new CardModel.Identity("NVIDIA RTX 5000 Ada Generation", "26b2", "17fa", 32, 4),
                Attachment.VENDOR_VFIO,
                ADA,
                new ProfileList("NVIDIA RTX5000-Ada-", 32, 32)
                        .series("B", 1028, 1, 2)
                        .series("Q", 1030, 1, 2, 4, 8, 16, 32)
                        .series("A", 1036, 1, 2, 4, 8, 16, 32)
                        .inOrder());
    }

    private static CardModel a100() {
        return new CardModel(
                new CardModel.Identity("NVIDIA A100-PCIE-40GB", "20f1", "0000", 20, 4),
                Attachment.MDEV_ON_VFS,
                Set.of(Trait.MIXED_SIZES, Trait.KEEPS_MIG_MODE),
                new ProfileList("GRID A100-", 40, 20)
                        .series("C", 468, 4, 5, 8, 10, 20, 40)
                        .migBacked("C", 474, 5, InstanceProfiles.A100_1G)
                        .migBacked("C", 475, 10, InstanceProfiles.A100_2G)
                        .migBacked("C", 476, 20, InstanceProfiles.A100_3G)
                        .migBacked("C", 477, 20, InstanceProfiles.A100_4G)
                        .migBacked("C", 478, 40, InstanceProfiles.A100_7G)
                        .migBacked("CME", 706, 5, InstanceProfiles.A100_1G_MEDIA)
                        .migBacked("C", 1053, 10, InstanceProfiles.A100_1G_WIDE)
                        .inOrder());
    }

    /** A selection of its types. Of the time-sliced ones, a source gives only the id of DC-3Q. */
    private static CardModel rtxPro6000() {
        ProfileList types = new ProfileList("NVIDIA RTX Pro 6000 Blackwell DC-", 96, 48)
                .series("Q", 1518, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 96);
        Map.of(1546, 2, 1549, 3, 1553, 6, 1558, 12, 1561, 24)
                .forEach((id, size) -> types.migBacked("Q", id, size, InstanceProfiles.RTX_PRO_1G)
                        .migBacked("A", id + 1, size, InstanceProfiles.RTX_PRO_1G));
        return new CardModel(
                new CardModel.Identity("NVIDIA RTX PRO 6000 Blackwell Server Edition", "2bb5", "204e", 48, 2),
                Attachment.VENDOR_VFIO,
                ADA,
                types.migBacked("Q", 1570, 24, InstanceProfiles.RTX_PRO_2G)
                        .migBacked("Q", 1573, 48, InstanceProfiles.RTX_PRO_2G)
                        .migBacked("Q", 1576, 24, InstanceProfiles.RTX_PRO_4G)
                        .migBacked("Q", 1585, 96, InstanceProfiles.RTX_PRO_4G)
                        .inOrder());
    }

    private static CardModel geforce() {
        return new CardModel(
                new CardModel.Identity("NVIDIA GeForce RTX 4090", "2684", "0000", 0, 0),
                Attachment.NONE,
                Set.of(Trait.DISPLAY),
                List.of());
    }

    /** Invented, so that only a program that asks the driver can know anything about it. */
    private static CardModel unheardOf() {
        return new CardModel(
                new CardModel.Identity("NVIDIA ZX Pro 9000 Nimbus", "3f7a", "3e01", 48, 2),
                Attachment.VENDOR_VFIO,
                ADA,
                new ProfileList("NVIDIA ZX Pro 9000 Nimbus DC-", 96, 48)
                        .series("Q", 3310, 12, 2, 96)
                        .series("Q", 3417, 48, 3, 24)
                        .series("Q", 2981, 8, 32)
                        .series("Q", 9004, 16, 4, 6)
                        .series("A", 3350, 24, 4)
                        .series("B", 12001, 2)
                        .migBacked("Q", 3391, 24, InstanceProfiles.UNHEARD_OF_1G)
                        .migBacked("Q", 2977, 48, InstanceProfiles.UNHEARD_OF_2G)
                        .migBacked("Q", 3502, 96, InstanceProfiles.UNHEARD_OF_4G)
                        .inOrder());
    }
}

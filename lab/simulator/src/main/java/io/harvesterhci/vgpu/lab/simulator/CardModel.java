package io.harvesterhci.vgpu.lab.simulator;

import static java.util.Comparator.comparingInt;

import io.harvesterhci.vgpu.lab.simulator.NvidiaHost.Kernel;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A model of card, with its PCI identity and its vGPU types in the order of their ids. */
record CardModel(Identity identity, Attachment attachment, Set<Trait> traits, List<Profile> profiles) {
    /** How a card's vGPUs show in sysfs. */
    enum Attachment {
        NONE,
        MDEV_ON_CARD,
        MDEV_ON_VFS,
        VENDOR_VFIO;

        boolean usesVfs() {
            return this == MDEV_ON_VFS || this == VENDOR_VFIO;
        }
    }

    enum Trait {
        MIXED_SIZES,
        /** From Ada on, the driver reports placements in equal-size mode too. */
        EQUAL_SIZE_PLACEMENTS,
        KEEPS_MIG_MODE,
        /** It is a VGA controller, where the others are 3D controllers. */
        DISPLAY
    }

    /** The first VF is {@code vfOffset} functions after the card. A card without SR-IOV has no VFs. */
    record Identity(String name, String deviceId, String subsystemId, int totalVfs, int vfOffset) {}

    CardModel withVfs(int most) {
        return new CardModel(
                new Identity(
                        identity.name,
                        identity.deviceId,
                        identity.subsystemId,
                        Math.min(most, identity.totalVfs),
                        identity.vfOffset),
                attachment,
                traits,
                profiles);
    }

    boolean has(Trait trait) {
        return traits.contains(trait);
    }

    String pciClass() {
        return has(Trait.DISPLAY) ? "030000" : "030200";
    }

    /** From the smallest to the largest, and none without MIG. */
    List<InstanceProfile> instanceProfiles() {
        return profiles.stream()
                .flatMap(profile -> Stream.ofNullable(profile.backing()))
                .distinct()
                .sorted(comparingInt(InstanceProfile::slices).thenComparingInt(InstanceProfile::width))
                .toList();
    }

    boolean supportsMig() {
        return profiles.stream().anyMatch(Profile::isMigBacked);
    }

    Attachment attachmentUnder(Kernel kernel) {
        if (!attachment.usesVfs()) {
            return attachment;
        }
        return switch (kernel) {
            case DEFAULT -> attachment;
            case MDEV -> Attachment.MDEV_ON_VFS;
            case VENDOR_VFIO -> Attachment.VENDOR_VFIO;
        };
    }
}

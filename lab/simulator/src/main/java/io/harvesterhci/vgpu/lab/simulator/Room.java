package io.harvesterhci.vgpu.lab.simulator;

import java.util.BitSet;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/** What still fits on a card. It holds until the card next changes. */
final class Room {
    private final Machine machine;
    private final Card card;
    private final BitSet usedGigabytes = new BitSet();
    private final Set<PciFunction> usedVfs = new HashSet<>();

    Room(Machine machine, Card card) {
        this.machine = machine;
        this.card = card;
        for (Vgpu vgpu : card.vgpus) {
            if (vgpu.placement != null) {
                usedGigabytes.set(vgpu.placement, vgpu.placement + vgpu.profile.gigabytes());
            }
            if (card.attachment.usesVfs()) {
                usedVfs.add(vgpu.parent);
            }
        }
    }

    Optional<Refusal> refusal(PciFunction parent, Profile profile) {
        if (usedVfs.contains(parent)) {
            return Optional.of(Refusal.OCCUPIED);
        }
        if (machine.has(Fault.NO_TYPES) || (card.mig.on && !profile.isMigBacked())) {
            return Optional.of(Refusal.UNKNOWN_TYPE);
        }
        if (profile.isMigBacked()) {
            return freeInstance(profile).isPresent() ? Optional.empty() : Optional.of(Refusal.NO_INSTANCE);
        }
        if (!goesWithTheOthers(profile)) {
            return Optional.of(Refusal.WRONG_SIZE);
        }
        return freePlacement(profile).isPresent() ? Optional.empty() : Optional.of(Refusal.FULL);
    }

    /** A VF takes one vGPU at most; a card that is itself the parent counts down. */
    int available(PciFunction parent, Profile profile) {
        if (refusal(parent, profile).isPresent()) {
            return 0;
        }
        return card.attachment.usesVfs() ? 1 : profile.maxInstances() - card.vgpus.size();
    }

    Optional<Integer> freePlacement(Profile profile) {
        for (int start : card.mixedSizes ? profile.mixedPlacements() : profile.equalPlacements()) {
            int nextUsed = usedGigabytes.nextSetBit(start);
            if (nextUsed < 0 || nextUsed >= start + profile.gigabytes()) {
                return Optional.of(start);
            }
        }
        return Optional.empty();
    }

    /** An instance holds one size, of any series. The first with room is taken, though a later one may be begun. */
    Optional<GpuInstance> freeInstance(Profile profile) {
        return card.mig.instances().stream()
                .filter(instance -> instance.profile.equals(profile.backing()))
                .filter(instance -> card.vgpusIn(instance).size() < profile.perInstance()
                        && card.vgpusIn(instance).stream()
                                .allMatch(vgpu -> vgpu.profile.gigabytes() == profile.gigabytes()))
                .findFirst();
    }

    /** In equal-size mode the first vGPU fixes the size, though not the type, of all the others. */
    private boolean goesWithTheOthers(Profile profile) {
        if (card.mixedSizes || card.vgpus.isEmpty()) {
            return true;
        }
        Profile first = card.vgpus.get(0).profile;
        return machine.has(Quirk.FIRST_VGPU_FIXES_TYPE)
                ? first.id() == profile.id()
                : first.gigabytes() == profile.gigabytes();
    }
}

package io.harvesterhci.vgpu.core.pool.layout;

import static java.util.Objects.requireNonNull;

import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.gpu.naming.TypeNames;
import io.harvesterhci.vgpu.core.gpu.type.ServedType;
import io.harvesterhci.vgpu.core.pool.model.Pool;
import io.harvesterhci.vgpu.core.pool.model.PoolGpu;
import io.harvesterhci.vgpu.core.pool.model.PoolSlot;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps a GPU's fixed layout by changing only the difference. vGPUs that were enabled by hand count towards it. */
record FixedVgpuPlanner(GpuDraft draft, Pool pool) {
    GpuReadiness plan(PoolGpu.Settings settings) {
        dropWhatCannotBeMade();
        draft.removeSurplusIf(slot -> !isOnDemand(slot.asked()));
        if (!isCompletable(draft)) {
            makeRoom();
        }
        draft.room().admit(draft.missing()).forEach(type -> draft.add(type, null));

        List<PoolSlot> waitsFor = waitsFor();
        Finding finding = crowdedOut()
                .or(this::cannotShrink)
                .or(() -> GpuReadiness.waitingFor(waitsFor, "to change the layout"))
                .or(this::progress)
                .or(this::notAdopted)
                .orElse(Reason.READY.because("It has its layout."));
        return new GpuReadiness(finding, settings, finding.is(Reason.IN_USE) ? waitsFor : List.of(), true);
    }

    private static boolean isCompletable(GpuDraft draft) {
        List<ServedType> missing = draft.missing();
        return missing.isEmpty() || draft.room().takes(missing);
    }

    /** A VM may take a vGPU on its way out, or the driver may place one where we did not expect it. */
    private void dropWhatCannotBeMade() {
        List<ServedType> coming = new ArrayList<>(draft.room().coming());
        List<PoolSlot> stuck =
                new ArrayList<>(draft.kept().filter(PoolSlot::isAwaited).toList());
        stuck.removeIf(slot -> coming.remove(slot.asked()));
        draft.remove(stuck);
    }

    /** Idle vGPUs of the layout itself go only if they lie in the way, and making them again completes it. */
    private void makeRoom() {
        // Surplus vGPUs go even if that is not enough yet, or new VMs could keep taking them.
        draft.remove(draft.clearedUntil(draft.movable(), FixedVgpuPlanner::isCompletable)
                .map(GpuDraft::removals)
                .orElse(draft.yielding()));
    }

    private List<PoolSlot> waitsFor() {
        boolean incomplete = !draft.missing().isEmpty();
        List<PoolSlot> held = draft.gpu.slots().stream()
                .filter(slot -> slot.isHeld() && !slot.isByHand())
                .toList();
        List<PoolSlot> surplus = held.stream()
                .filter(slot -> slot.asked() == null ? incomplete : isTooMuch(slot, incomplete))
                .toList();
        return surplus.isEmpty() && incomplete ? held : surplus;
    }

    private Optional<Finding> crowdedOut() {
        List<PoolSlot> byHand = draft.kept().filter(PoolSlot::isByHand).toList();
        List<ServedType> wanted = new ArrayList<>(TypeNames.listed(draft.layout.fixed()));
        byHand.forEach(slot -> wanted.remove(slot.asked()));
        if (draft.missing().isEmpty() || draft.roomBesideHandMade().takes(wanted)) {
            return Optional.empty();
        }
        return Optional.of(Reason.NO_ROOM.because("The GPU has no room for " + TypeNames.counted(draft.missing())
                + (byHand.isEmpty()
                        ? ", as too few of its slots can be used. See its VGPUDevices."
                        : " beside vGPUs that were enabled by hand, which no pool removes. Disable VGPUDevice "
                                + PoolSlot.namesOf(byHand) + ", ask for less, or " + pool.wayToAdopt())));
    }

    /** A pool that counts no vGPUs on this GPU has no layout that they could exceed. */
    private Optional<Finding> notAdopted() {
        List<PoolSlot> byHand = draft.kept().filter(PoolSlot::isByHand).toList();
        List<ServedType> surplus = new ArrayList<>();
        byHand.forEach(slot -> surplus.add(requireNonNull(slot.asked())));
        TypeNames.listed(draft.layout.fixed()).forEach(surplus::remove);
        TypeNames.listed(draft.layout.fixedReclaimed()).forEach(surplus::remove);
        if (surplus.isEmpty() || draft.layout.fixed().isEmpty() || !pool.reportsOtherVgpus()) {
            return Optional.empty();
        }
        return Optional.of(Reason.NOT_ADOPTED.because(
                "It has " + TypeNames.counted(surplus) + " more than the pool asks for, because the pool did not enable"
                        + " VGPUDevice " + PoolSlot.namesOf(byHand)
                        + ". To make them the pool's, so that surplus ones go once idle, " + pool.wayToAdopt()));
    }

    private Optional<Finding> cannotShrink() {
        boolean incomplete = !draft.missing().isEmpty();
        List<PoolSlot> surplus = draft.kept()
                .filter(slot -> slot.mark() != null && isTooMuch(slot, incomplete))
                .toList();
        if (!draft.gpu.onlyGrows() || surplus.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(Reason.ADDS_ONLY.because("pcidevices-controller manages its node and checks no holders, so"
                + " the pool removes nothing there. Disable what is too much of VGPUDevice " + PoolSlot.namesOf(surplus)
                + " yourself, or take the node over with kubectl vgpu take-over."));
    }

    /** On-demand vGPUs come and go without changing whether the GPU is ready. */
    private Optional<Finding> progress() {
        for (ServedType type : draft.layout.fixed().keySet()) {
            List<PoolSlot> slots = draft.kept().filter(slot -> slot.asks(type)).toList();
            Stream<PoolSlot> ready = slots.stream().filter(slot -> slot.isFilled() && slot.finding() == null);
            if (ready.count() < draft.layout.floorOf(type)) {
                return Optional.of(firstFault(slots).orElse(Reason.ENABLING.because("Making " + type + ".")));
            }
        }
        boolean draining = Stream.concat(
                        draft.removals().stream(), draft.gpu.slots().stream().filter(PoolSlot::isLeaving))
                .anyMatch(slot -> !slot.isHeld() && slot.vgpu() != null && !isOnDemand(slot.served()));
        return draining
                ? Optional.of(Reason.DISABLING.because("Removing the vGPUs that its layout does not have."))
                : firstFault(draft.kept().filter(PoolSlot::cannotBeMade).toList());
    }

    private Optional<Finding> firstFault(List<PoolSlot> slots) {
        for (PoolSlot slot : slots) {
            Finding finding = slot.finding();
            if (finding != null && (slot.hasFault() || !slot.usable())) {
                return Optional.of(finding.reason().because(slot.name() + ": " + finding.message()));
            }
        }
        return Optional.ofNullable(draft.gpu.finding()).filter(finding -> finding.is(Reason.LAYOUT_FAILED));
    }

    private boolean isTooMuch(PoolSlot slot, boolean incomplete) {
        ServedType type = requireNonNull(slot.asked());
        return draft.countOf(type) > draft.layout.floorOf(type) && (incomplete || !isOnDemand(type));
    }

    private boolean isOnDemand(@Nullable ServedType type) {
        return type != null && draft.layout.onDemand().contains(type);
    }
}

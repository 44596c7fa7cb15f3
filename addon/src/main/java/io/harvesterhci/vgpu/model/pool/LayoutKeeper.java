package io.harvesterhci.vgpu.model.pool;

import static java.util.Objects.requireNonNull;

import io.harvesterhci.vgpu.model.Finding;
import io.harvesterhci.vgpu.model.Reason;
import io.harvesterhci.vgpu.model.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps a card's fixed layout by changing only the difference. vGPUs that were enabled by hand count towards it. */
final class LayoutKeeper {
    private final Draft draft;
    private final Cut cut;

    LayoutKeeper(Draft draft) {
        this.draft = draft;
        this.cut = draft.cut;
    }

    Standing keep(PoolCard.Settings settings) {
        dropWhatCannotBeMade();
        draft.remove(draft.spare().stream()
                .filter(place -> !isOnDemand(place.asked()))
                .toList());
        if (!isCompletable(draft)) {
            makeRoom();
        }
        draft.room().admit(missingOn(draft)).forEach(type -> draft.add(type, null));

        List<Place> waitsFor = waitsFor();
        Finding finding = crowdedOut()
                .or(this::cannotShrink)
                .or(() -> Optional.of(Standing.waitingFor(waitsFor, "to change the layout"))
                        .filter(wait -> !waitsFor.isEmpty()))
                .or(this::progress)
                .orElse(Reason.READY.because("It has its layout."));
        return new Standing(finding, settings, finding.is(Reason.IN_USE) ? waitsFor : List.of(), true);
    }

    /** What the layout still lacks, one item for each vGPU. */
    static List<String> missingOn(Draft draft) {
        Map<String, Integer> missing = new LinkedHashMap<>(draft.cut.fixed());
        missing.replaceAll((type, count) -> Math.max(0, count - draft.countOf(type)));
        return TypeNames.listed(missing);
    }

    private static boolean isCompletable(Draft draft) {
        List<String> missing = missingOn(draft);
        return missing.isEmpty() || draft.room().takes(missing);
    }

    /** A VM may take a vGPU on its way out, or the driver may place one where we did not expect it. */
    private void dropWhatCannotBeMade() {
        List<String> coming = new ArrayList<>(draft.room().coming());
        List<Place> stuck = new ArrayList<>();
        for (Place place : draft.kept().filter(Place::isAwaited).toList()) {
            if (!coming.remove(place.asked())) {
                stuck.add(place);
            }
        }
        draft.remove(stuck);
    }

    /** Idle vGPUs of the layout itself go only if they lie in the way, and making them again completes it. */
    private void makeRoom() {
        // Where nothing helps yet the spare ones go all the same, or new VMs could hold the card up for ever.
        draft.remove(draft.clearedUntil(draft.movable(), LayoutKeeper::isCompletable)
                .map(Draft::removals)
                .orElse(draft.yielding()));
    }

    private List<Place> waitsFor() {
        boolean incomplete = !missingOn(draft).isEmpty();
        List<Place> held = draft.card.places().stream()
                .filter(place -> place.isHeld() && !place.isByHand())
                .toList();
        List<Place> surplus = held.stream()
                .filter(place -> place.asked() == null
                        ? incomplete
                        : isSurplus(place) && (incomplete || !isOnDemand(place.asked())))
                .toList();
        return surplus.isEmpty() && incomplete ? held : surplus;
    }

    private Optional<Finding> crowdedOut() {
        List<Place> byHand = draft.kept().filter(Place::isByHand).toList();
        List<String> wanted = new ArrayList<>(TypeNames.listed(cut.fixed()));
        byHand.forEach(place -> wanted.remove(place.asked()));
        if (missingOn(draft).isEmpty() || draft.roomBesideHandMade().takes(wanted)) {
            return Optional.empty();
        }
        return Optional.of(Reason.NO_ROOM.because("The card has no room for " + TypeNames.counted(missingOn(draft))
                + (byHand.isEmpty()
                        ? ", as too few of its slots can be used. See its VGPUDevices."
                        : " beside vGPUs that were enabled by hand, which no pool removes. Disable VGPUDevice "
                                + namesOf(byHand) + ", or ask for less.")));
    }

    private Optional<Finding> cannotShrink() {
        boolean incomplete = !missingOn(draft).isEmpty();
        List<Place> surplus = draft.kept()
                .filter(place -> place.mark() != null && isSurplus(place) && (incomplete || !isOnDemand(place.asked())))
                .toList();
        return Optional.of(Reason.ADDS_ONLY.because("pcidevices-controller manages its node and checks no holders, so"
                        + " the pool removes nothing there. Disable what is too much of VGPUDevice " + namesOf(surplus)
                        + " yourself, or select the node in the chart's ownedNodes."))
                .filter(finding -> draft.card.onlyGrows() && !surplus.isEmpty());
    }

    /** On-demand vGPUs come and go without a change of the card's standing. */
    private Optional<Finding> progress() {
        for (String type : cut.fixed().keySet()) {
            List<Place> places = draft.kept().filter(place -> place.asks(type)).toList();
            if (places.stream()
                            .filter(place -> place.isFilled() && place.problem() == null)
                            .count()
                    < cut.floorOf(type)) {
                return Optional.of(setback(places).orElse(Reason.ENABLING.because("Making " + type + ".")));
            }
        }
        boolean draining = Stream.concat(
                        draft.removals().stream(), draft.card.places().stream().filter(Place::isLeaving))
                .anyMatch(place -> !place.isHeld() && place.vgpu() != null && !isOnDemand(place.served()));
        return draining
                ? Optional.of(Reason.DISABLING.because("Removing the vGPUs that its layout does not have."))
                : setback(draft.kept().filter(Place::cannotBeMade).toList());
    }

    private Optional<Finding> setback(List<Place> places) {
        return places.stream()
                .filter(place -> place.problem() != null && (place.hasFault() || !place.usable()))
                .findFirst()
                .map(place -> requireNonNull(place.problem())
                        .reason()
                        .because(place.name() + ": "
                                + requireNonNull(place.problem()).message()))
                .or(() ->
                        Optional.ofNullable(draft.card.problem()).filter(problem -> problem.is(Reason.LAYOUT_FAILED)));
    }

    private boolean isSurplus(Place place) {
        String type = requireNonNull(place.asked());
        return draft.countOf(type) > cut.floorOf(type);
    }

    private boolean isOnDemand(@Nullable String type) {
        return type != null && cut.onDemand().contains(type);
    }

    private static String namesOf(List<Place> places) {
        return Text.some(places.stream().map(Place::name).toList());
    }
}

package io.harvesterhci.vgpu.model.pool;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.harvesterhci.vgpu.model.Reason;
import io.harvesterhci.vgpu.model.Vgpu;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One card's plan while it is being made. Removals and recalls go through here, which keeps them from regular VMs. */
final class Draft {
    /** The first to go: what has been spare longest, what is not made yet, what does not work, and the last slots. */
    private static final Comparator<Place> DISPENSABLE = comparing(
                    (Place place) -> requireNonNull(place.mark()).idleness())
            .thenComparing(Place::isFilled)
            .thenComparing(Place::usable)
            .thenComparing(place -> place.madeFor().isEmpty())
            .thenComparing(Place::name, Comparator.reverseOrder());

    /** A vGPU to make, for the layout or for a request, and whether some VM counts on it. */
    record Addition(String type, @Nullable String madeFor, boolean promised) {}

    final PoolCard card;
    final Cut cut;

    private final boolean pooled;
    private final Set<String> removed = new HashSet<>();
    private final Set<String> promised = new HashSet<>();
    private final Set<String> recalled = new HashSet<>();
    private final List<Addition> added = new ArrayList<>();

    /** Whether a VM that does not share is on its way here. */
    private boolean closing;

    Draft(PoolCard card, Cut cut, boolean pooled) {
        this.card = card;
        this.cut = cut;
        this.pooled = pooled;
    }

    Draft copy() {
        Draft copy = new Draft(card, cut, pooled);
        copy.removed.addAll(removed);
        copy.promised.addAll(promised);
        copy.added.addAll(added);
        copy.recalled.addAll(recalled);
        copy.closing = closing;
        return copy;
    }

    boolean isPooled() {
        return pooled;
    }

    List<Place> removals() {
        return card.places().stream().filter(this::isRemoved).toList();
    }

    /** The reclaimed vGPUs whose VMs have to stop. */
    List<Place> recalls() {
        return card.places().stream()
                .filter(place -> recalled.contains(place.name()))
                .toList();
    }

    /** The reclaimed vGPUs of pools that could be taken from their VMs. */
    Stream<Place> recallable() {
        return card.places().stream().filter(place -> !recalled.contains(place.name()) && isRecallable(place));
    }

    Draft recalling(Stream<Place> places) {
        Draft draft = copy();
        places.filter(this::isRecallable).map(Place::name).forEach(draft.recalled::add);
        return draft;
    }

    boolean takesReclaimedVms() {
        return card.site().shareable() && !closing;
    }

    void close() {
        closing = true;
    }

    List<Addition> additions() {
        return List.copyOf(added);
    }

    /** The slots that ask for a vGPU, and will go on doing so. */
    Stream<Place> kept() {
        return card.places().stream().filter(place -> place.asked() != null && !isGoing(place));
    }

    /** Nearly every step of a plan asks this, so it makes no stream. */
    int countOf(String type) {
        int count = 0;
        for (Place place : card.places()) {
            count += place.asks(type) && !isGoing(place) ? 1 : 0;
        }
        for (Addition addition : added) {
            count += addition.type().equals(type) ? 1 : 0;
        }
        return count;
    }

    /** The vGPUs of pools that no VM has or counts on, the most dispensable first. */
    List<Place> removable() {
        return kept().filter(this::isRemovable).sorted(DISPENSABLE).toList();
    }

    /** Those of them that the layout does not need. */
    List<Place> spare() {
        return spareAmong(removable());
    }

    private List<Place> spareAmong(List<Place> removable) {
        Map<String, Integer> surplus = new HashMap<>();
        List<Place> spare = new ArrayList<>();
        for (Place place : removable) {
            String type = requireNonNull(place.asked());
            surplus.computeIfAbsent(type, key -> countOf(type) - cut.floorOf(type));
            if (surplus.merge(type, -1, Integer::sum) >= 0) {
                spare.add(place);
            }
        }
        return spare;
    }

    /** The spare ones, and then the reclaimed ones that the pool keeps while there is room. */
    List<Place> yielding() {
        return yieldingAmong(removable());
    }

    private List<Place> yieldingAmong(List<Place> removable) {
        return followedBy(spareAmong(removable), removable.stream().filter(Place::asksReclaimed));
    }

    /** Those, and then the vGPUs of the layout, which would have to be made again. */
    List<Place> movable() {
        List<Place> removable = removable();
        return followedBy(yieldingAmong(removable), removable.stream());
    }

    private static List<Place> followedBy(List<Place> first, Stream<Place> others) {
        Set<String> taken = first.stream().map(Place::name).collect(toSet());
        return Stream.concat(first.stream(), others.filter(place -> !taken.contains(place.name())))
                .toList();
    }

    /** The card as it would be if no VM held or counted on any of its vGPUs. */
    Draft withoutVms() {
        Draft idle = new Draft(
                card.withPlaces(card.places().stream().map(Place::idle).toList()), cut, pooled);
        idle.removed.addAll(removed);
        added.stream()
                .filter(addition -> addition.madeFor() == null)
                .forEach(addition -> idle.add(addition.type(), null));
        return idle;
    }

    void remove(Collection<Place> places) {
        places.stream().filter(this::isRemovable).map(Place::name).forEach(removed::add);
    }

    void add(String type, @Nullable String madeFor) {
        added.add(new Addition(type, madeFor, madeFor != null));
    }

    /** The vGPUs of a type that a new VM could get, now or once they are made. */
    Stream<Place> free(String type) {
        return kept().filter(place -> place.asks(type)
                && place.isInService()
                && !place.isHeld()
                && !promised.contains(place.name())
                && (place.isFilled() || (!place.hasFault() && card.outage().isEmpty())));
    }

    /**
     * Those, and the ones that will be free soon: their VM is stopping, or their card is coming up, as after a reboot.
     */
    Stream<Place> freeSoon(String type) {
        boolean comingUp = card.outage()
                .filter(outage -> outage.reason().severity() != Reason.Severity.FAULT
                        || outage.waitsForDriver()
                        || outage.is(Reason.NO_TYPES_OFFERED))
                .isPresent();
        Stream<Place> due = kept().filter(place -> place.asks(type) && !promised.contains(place.name()))
                .filter(place -> place.isHeld()
                        ? place.isHeldBy(Place.Tenure.STOPPING) && place.usable()
                        : comingUp && place.isAwaited());
        return Stream.concat(free(type), due);
    }

    void promise(Place place) {
        promised.add(place.name());
    }

    /** Promises one of the vGPUs that the layout is about to get, if one is left. */
    boolean promiseAddition(String type) {
        int index = added.indexOf(new Addition(type, null, false));
        if (index >= 0) {
            added.set(index, new Addition(type, null, true));
        }
        return index >= 0;
    }

    boolean isEmpty() {
        return added.isEmpty()
                && kept().findAny().isEmpty()
                && card.places().stream().noneMatch(Place::isHeld);
    }

    /** Whether vGPUs are on their way out that nothing holds for long. */
    boolean isDraining() {
        return card.places().stream()
                .anyMatch(place -> place.vgpu() != null && canLeave(place) && (place.isLeaving() || isGoing(place)));
    }

    /** The room once the plan so far has been carried out. */
    Room room() {
        return room(this::isGoing, this::canLeave, added);
    }

    /** The room that there would be without a pool's vGPUs, held or not. */
    Room roomBesideHandMade() {
        return room(place -> !place.isByHand(), place -> true, List.of());
    }

    /** The room as it is now, before any vGPU has gone or been added. */
    Room roomNow() {
        return room(place -> isRemoved(place) && !place.isFilled(), place -> false, List.of());
    }

    /** The card without as few of the candidates as will pass the test. The last ones are the first to be spared. */
    Optional<Draft> clearedUntil(List<Place> candidates, Predicate<Draft> enough) {
        return Sparing.needed(candidates, going -> enough.test(without(going))).map(this::without);
    }

    Draft without(List<Place> places) {
        Draft draft = copy();
        draft.remove(places);
        return draft;
    }

    private Room room(Predicate<Place> disabled, Predicate<Place> canLeave, List<Addition> more) {
        List<Vgpu> staying = new ArrayList<>();
        List<String> awaited = new ArrayList<>();
        int vacancies = -more.size();
        for (Place place : card.places()) {
            boolean asks = place.asked() != null && !disabled.test(place);
            boolean stays = place.vgpu() != null && ((asks && place.isFilled()) || !canLeave.test(place));
            if (stays) {
                staying.add(place.vgpu());
            }
            if (asks && !place.isFilled()) {
                awaited.add(place.asked());
            }
            vacancies += !asks && !stays && place.usable() ? 1 : 0;
        }
        more.forEach(addition -> awaited.add(addition.type()));
        return new Room(requireNonNull(card.hardware()), staying, awaited, Math.max(0, vacancies), pooled);
    }

    private boolean isRemoved(Place place) {
        return removed.contains(place.name());
    }

    private boolean isGoing(Place place) {
        return isRemoved(place) || recalled.contains(place.name());
    }

    private boolean canLeave(Place place) {
        return !place.isHeld() || recalled.contains(place.name());
    }

    private boolean isRecallable(Place place) {
        return card.site().lends()
                && place.lent() != null
                && !place.isByHand()
                && (place.isHeldBy(Place.Tenure.EVICTABLE) || place.isHeldBy(Place.Tenure.STOPPING));
    }

    private boolean isRemovable(Place place) {
        return place.mark() != null && !place.isHeld() && !promised.contains(place.name()) && !card.onlyGrows();
    }
}

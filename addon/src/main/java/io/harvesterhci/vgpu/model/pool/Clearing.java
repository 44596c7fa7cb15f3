package io.harvesterhci.vgpu.model.pool;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Makes room on a card for one more vGPU, at the least cost to others. */
final class Clearing {
    /** Those that stop anyway, those that were chosen before, so that a choice holds, and then the largest. */
    private static final Comparator<List<Place>> FIRST_TO_GO = comparing(
                    (List<Place> held) -> !held.get(0).isHeldBy(Place.Tenure.STOPPING))
            .thenComparing(held -> held.stream().noneMatch(Place::isRecalled))
            .thenComparingInt(held -> -held.stream().mapToInt(Place::sizeMib).sum())
            .thenComparing(held -> held.get(0).name());

    private Clearing() {}

    /** Idle vGPUs go first. Reclaimed VMs are stopped only if that is not enough. */
    static Optional<Draft> forRegularVm(Draft card, Predicate<Draft> hasRoom) {
        return Optional.of(card.copy())
                .filter(hasRoom)
                .or(() -> card.clearedUntil(card.spare(), hasRoom))
                .or(() -> card.clearedUntil(card.movable(), hasRoom))
                .or(() -> fewestVictims(card, hasRoom)
                        .flatMap(victims -> recalling(card, victims).clearedUntil(card.movable(), hasRoom)));
    }

    /**
     * It gets a regular vGPU's room only once that has been idle for a while, so never what was just made for another.
     */
    static Optional<Draft> forReclaimedVm(Draft card, Predicate<Draft> hasRoom) {
        List<Place> idle = card.spare().stream()
                .filter(place -> place.asksReclaimed()
                        || requireNonNull(place.mark()).idleness().compareTo(Place.Idleness.A_WHILE) <= 0)
                .toList();
        return Optional.of(card.copy()).filter(hasRoom).or(() -> card.clearedUntil(idle, hasRoom));
    }

    /** How many of these vGPUs' VMs would otherwise go on running. */
    static int vmsLost(Stream<Place> places) {
        return (int) places.filter(place -> place.isHeldBy(Place.Tenure.EVICTABLE))
                .map(Place::use)
                .distinct()
                .count();
    }

    /** Where vGPUs have places, each stretch of the card has its own victims, so one after the other is ruled out. */
    private static Optional<List<List<Place>>> fewestVictims(Draft card, Predicate<Draft> hasRoom) {
        List<List<Place>> candidates = new ArrayList<>(card.recallable()
                .collect(groupingBy(place -> requireNonNull(place.use())))
                .values());
        if (candidates.isEmpty()) {
            return Optional.empty();
        }
        candidates.sort(FIRST_TO_GO);
        Draft bare = card.without(card.movable());
        Optional<List<List<Place>>> best = Optional.empty();
        while (!candidates.isEmpty()
                && best.filter(victims -> costOf(victims) <= 1).isEmpty()) {
            List<List<Place>> victims = Sparing.needed(candidates, going -> hasRoom.test(recalling(bare, going)))
                    .orElse(List.of());
            if (victims.isEmpty()) {
                break;
            }
            best = best.filter(earlier -> costOf(earlier) <= costOf(victims)).or(() -> Optional.of(victims));
            candidates.remove(victims.get(victims.size() - 1));
        }
        return best;
    }

    private static int costOf(List<List<Place>> victims) {
        return vmsLost(victims.stream().flatMap(List::stream));
    }

    private static Draft recalling(Draft card, List<List<Place>> victims) {
        return card.recalling(victims.stream().flatMap(List::stream));
    }
}

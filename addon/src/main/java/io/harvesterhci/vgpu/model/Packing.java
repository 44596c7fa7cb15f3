package io.harvesterhci.vgpu.model;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds the order in which vGPUs of mixed sizes all fit. The driver gives each the lowest free placement of its type, so
 * the order alone decides, and any arrangement that exists can be had by creating it from the bottom up.
 */
final class Packing {
    private final List<Span> taken;

    /** For what is still to be placed: the lowest offset from which that is known to be impossible. */
    private final Map<List<Placements>, Integer> hopelessFrom = new HashMap<>();

    Packing(List<Span> taken) {
        this.taken = taken;
    }

    /** The items from the bottom up, with large ones as early as they can be. Empty if they do not all fit. */
    Optional<List<Placements>> order(List<Placements> items) {
        return from(
                0,
                items.stream()
                        .sorted(Comparator.comparing(item -> -item.size()))
                        .toList());
    }

    private Optional<List<Placements>> from(int offset, List<Placements> items) {
        if (items.isEmpty()) {
            return Optional.of(List.of());
        }
        if (offset >= hopelessFrom.getOrDefault(items, Integer.MAX_VALUE)) {
            return Optional.empty();
        }
        for (Placements next : new LinkedHashSet<>(items)) {
            List<Placements> rest = new ArrayList<>(items);
            rest.remove(next);
            Optional<List<Placements>> after = next.freeOf(taken)
                    .filter(span -> span.start() >= offset)
                    .findFirst()
                    .flatMap(span -> from(span.end(), rest));
            if (after.isPresent()) {
                return Optional.of(
                        Stream.concat(Stream.of(next), after.get().stream()).toList());
            }
        }
        hopelessFrom.put(items, offset);
        return Optional.empty();
    }
}

package io.harvesterhci.vgpu.core.common;

import static java.util.Comparator.comparingInt;

import java.util.Collection;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds the name that a person has mistyped. */
public final class Nearest {
    /** No name of an object or a resource is longer. */
    private static final int LIMIT = 320;

    private Nearest() {}

    /** The first of those that take the fewest edits, whatever the case. Empty if that is more than so many. */
    public static Optional<String> to(String text, Collection<String> names, int mostEdits) {
        if (text.length() > LIMIT) {
            return Optional.empty();
        }
        return names.stream()
                .min(comparingInt(name -> edits(text, name)))
                .filter(name -> edits(text, name) <= mostEdits);
    }

    /** Levenshtein's distance, a row at a time. */
    private static int edits(String one, String other) {
        int[] row = IntStream.rangeClosed(0, other.length()).toArray();
        for (int index = 0; index < one.length(); index++) {
            int diagonal = row[0]++;
            for (int column = 0; column < other.length(); column++) {
                int replaced = diagonal + (one.regionMatches(true, index, other, column, 1) ? 0 : 1);
                diagonal = row[column + 1];
                row[column + 1] = Math.min(replaced, Math.min(row[column], diagonal) + 1);
            }
        }
        return row[other.length()];
    }
}

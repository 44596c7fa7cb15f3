package io.harvesterhci.vgpu.lab.faults;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** What one check has found to be other than it should be. */
final class Faults {
    private final List<String> found = new ArrayList<>();

    /** The words are put together only for a fault, since most looks find none. */
    void expect(boolean holds, String subject, String otherwise, Object... details) {
        if (!holds) {
            found.add(subject + " " + otherwise + (details.length == 0 ? "" : ": " + Arrays.toString(details)));
        }
    }

    Stream<String> stream() {
        return found.stream();
    }
}

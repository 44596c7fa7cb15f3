package io.harvesterhci.vgpu.lab.simulator;

import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** A directory, link or attribute in the simulated sysfs. */
public sealed interface Entry {
    /** Its entries by name. */
    record Directory(SortedMap<String, Entry> children) implements Entry {}

    /** A relative symbolic link. */
    record Link(String target) implements Entry {}

    /** A file; one without text is write-only, and one without a store is read-only. */
    record Attribute(@Nullable String text, @Nullable Store store) implements Entry {}

    /** What a write to an attribute does. */
    @FunctionalInterface
    interface Store {
        void accept(String text) throws Errno;
    }
}

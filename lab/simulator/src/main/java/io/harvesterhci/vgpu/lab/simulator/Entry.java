package io.harvesterhci.vgpu.lab.simulator;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A directory, link or attribute in the simulated sysfs. */
sealed interface Entry permits Directory, Entry.Link, Entry.Attribute {
    /** A symbolic link in one directory to another. Both paths are relative to {@code /sys}. */
    record Link(String from, String to) implements Entry {
        /** Like the kernel's it ends in the target's name, even if that is a directory above it. */
        String target() {
            int name = to.lastIndexOf('/') + 1;
            return Path.of(from)
                    .relativize(Path.of(to.substring(0, name)))
                    .resolve(to.substring(name))
                    .toString();
        }
    }

    /** A file; one without a show is write-only, and one without a store is read-only. */
    record Attribute(@Nullable Show show, @Nullable Store store) implements Entry {}

    /** What a read of an attribute gives. */
    @FunctionalInterface
    interface Show {
        String text() throws Errno;
    }

    /** What a write to an attribute does. */
    @FunctionalInterface
    interface Store {
        void accept(String text) throws Errno;
    }
}

package io.harvesterhci.vgpu.lab.simulator;

import io.harvesterhci.vgpu.lab.simulator.Entry.Attribute;
import io.harvesterhci.vgpu.lab.simulator.Entry.Link;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A directory that is filled when it is first looked into, so that a change costs only what is read after it. */
final class Directory implements Entry {
    private final String path;
    private final SortedMap<String, Entry> children = new TreeMap<>();
    private @Nullable Consumer<Directory> filler;

    Directory(String path, Consumer<Directory> filler) {
        this.path = path;
        this.filler = filler;
    }

    SortedMap<String, Entry> children() {
        if (filler != null) {
            filler.accept(this);
            filler = null;
        }
        return children;
    }

    void directory(String name, Consumer<Directory> contents) {
        children.put(name, new Directory(path.isEmpty() ? name : path + "/" + name, contents));
    }

    /** A directory with those that lead to it, each of which has nothing else. */
    void nested(String names, Consumer<Directory> contents) {
        String[] parts = names.split("/", 2);
        directory(parts[0], parts.length == 1 ? contents : next -> next.nested(parts[1], contents));
    }

    void text(String name, Object value) {
        attribute(name, () -> value + "\n", null);
    }

    void attribute(String name, @Nullable Show show, @Nullable Store store) {
        children.put(name, new Attribute(show, store));
    }

    void link(String name, String target) {
        children.put(name, new Link(path, target));
    }

    /** A link that is named as its target is. */
    void linkTo(String target) {
        link(target.substring(target.lastIndexOf('/') + 1), target);
    }
}

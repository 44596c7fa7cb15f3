package io.harvesterhci.vgpu.lab.simulator;

import io.harvesterhci.vgpu.lab.simulator.Errno.Code;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Optional;

/** File operations on a host's {@code /sys}, by paths relative to it. They fail as the kernel's do. */
public final class Sysfs {
    private final NvidiaHost host;

    public Sysfs(NvidiaHost host) {
        this.host = host;
    }

    public List<String> list(String path) throws Errno {
        if (find(path, true) instanceof Entry.Directory directory) {
            return List.copyOf(directory.children().keySet());
        }
        throw new Errno(Code.ENOTDIR);
    }

    public String readLink(String path) throws Errno {
        if (find(path, false) instanceof Entry.Link link) {
            return link.target();
        }
        throw new Errno(Code.EINVAL);
    }

    public String read(String path) throws Errno {
        return Optional.ofNullable(attribute(path).text()).orElseThrow(() -> new Errno(Code.EACCES));
    }

    public void write(String path, String text) throws Errno {
        Optional.ofNullable(attribute(path).store())
                .orElseThrow(() -> new Errno(Code.EACCES))
                .accept(text);
    }

    Entry find(String path, boolean followLastLink) throws Errno {
        Deque<Entry> walked = new ArrayDeque<>(List.of(host.tree()));
        Deque<String> names = new ArrayDeque<>(split(path));
        while (!names.isEmpty()) {
            String name = names.removeFirst();
            if (!(walked.getLast() instanceof Entry.Directory directory)) {
                throw new Errno(Code.ENOTDIR);
            }
            Entry next = directory.children().get(name);
            if (name.equals("..") && walked.size() > 1) {
                walked.removeLast();
            } else if (next == null) {
                throw new Errno(Code.ENOENT);
            } else if (next instanceof Entry.Link link && (followLastLink || !names.isEmpty())) {
                new ArrayDeque<>(split(link.target())).descendingIterator().forEachRemaining(names::addFirst);
            } else {
                walked.addLast(next);
            }
        }
        return walked.getLast();
    }

    private Entry.Attribute attribute(String path) throws Errno {
        if (find(path, true) instanceof Entry.Attribute attribute) {
            return attribute;
        }
        throw new Errno(Code.EISDIR);
    }

    private static List<String> split(String path) {
        return Arrays.stream(path.split("/", -1))
                .filter(name -> !name.isEmpty())
                .toList();
    }
}

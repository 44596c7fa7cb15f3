package io.harvesterhci.vgpu.lab.simulator;

import io.harvesterhci.vgpu.lab.simulator.Entry.Attribute;
import io.harvesterhci.vgpu.lab.simulator.Entry.Link;
import io.harvesterhci.vgpu.lab.simulator.Errno.Code;
import java.util.ArrayDeque;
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
        synchronized (host) {
            if (find(path, true) instanceof Directory directory) {
                return List.copyOf(directory.children().keySet());
            }
            throw new Errno(Code.ENOTDIR);
        }
    }

    public String readLink(String path) throws Errno {
        if (find(path, false) instanceof Link link) {
            return link.target();
        }
        throw new Errno(Code.EINVAL);
    }

    public String read(String path) throws Errno {
        synchronized (host) {
            return Optional.ofNullable(attribute(path).show())
                    .orElseThrow(() -> new Errno(Code.EACCES))
                    .text();
        }
    }

    public void write(String path, String text) throws Errno {
        synchronized (host) {
            if (host.machine.has(Fault.WRITES_BLOCK)) {
                host.machine.changed("blocked " + path);
                host.machine.waitWhile(() -> host.machine.has(Fault.WRITES_BLOCK));
            }
            Optional.ofNullable(attribute(path).store())
                    .orElseThrow(() -> new Errno(Code.EACCES))
                    .accept(text);
        }
    }

    Entry find(String path, boolean followLastLink) throws Errno {
        synchronized (host) {
            Deque<Entry> walked = new ArrayDeque<>(List.of(host.tree()));
            Deque<String> names = new ArrayDeque<>();
            prepend(names, path);
            while (!names.isEmpty()) {
                String name = names.removeFirst();
                if (!(walked.getLast() instanceof Directory directory)) {
                    throw new Errno(Code.ENOTDIR);
                }
                Entry next = directory.children().get(name);
                if (name.equals("..") && walked.size() > 1) {
                    walked.removeLast();
                } else if (next == null) {
                    throw new Errno(Code.ENOENT);
                } else if (next instanceof Link link && (followLastLink || !names.isEmpty())) {
                    walked = new ArrayDeque<>(List.of(walked.getFirst()));
                    prepend(names, link.to());
                } else {
                    walked.addLast(next);
                }
            }
            return walked.getLast();
        }
    }

    private Attribute attribute(String path) throws Errno {
        if (find(path, true) instanceof Attribute attribute) {
            return attribute;
        }
        throw new Errno(Code.EISDIR);
    }

    private static void prepend(Deque<String> names, String path) {
        String[] parts = path.split("/", -1);
        for (int i = parts.length - 1; i >= 0; i--) {
            if (!parts[i].isEmpty()) {
                names.addFirst(parts[i]);
            }
        }
    }
}

package io.harvesterhci.vgpu.lab.simulator;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** What a lab node shows outside sysfs: the kernel log, the processes, the mounts and routes, and the device nodes. */
final class NodeFiles {
    /** The container runtime needs a real character device for each node, and any will do. */
    private static final Path ANY_DEVICE = Path.of("/dev/null");

    private final Path kmsg;
    private final Path proc;
    private final Path root;
    private final Path dev;
    private Set<String> nodes = Set.of();
    private Map<String, String> texts = Map.of();
    private Set<Opener> openers = Set.of();
    private Set<Integer> scripts = Set.of();

    NodeFiles(Path root, Path dev) throws IOException {
        this.root = root;
        this.dev = dev;
        kmsg = Files.writeString(Files.createDirectories(root.resolve("dev")).resolve("kmsg"), "");
        proc = Files.createDirectories(root.resolve("proc"));
        Files.writeString(Files.createDirectories(proc.resolve("1/fd")).resolveSibling("comm"), "systemd\n");
        Files.write(Files.createDirectories(root.resolve("dev/vfio")).resolve("vfio"), new byte[0]);
        Files.createDirectories(dev.resolve("vfio/devices"));
    }

    void log(String record) {
        try {
            Files.writeString(kmsg, record + "\n", StandardOpenOption.APPEND);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Each is a plain file under the node's root, where it can change its owner, and a device for the runtime. */
    void showNodes(Set<String> next) throws IOException {
        for (String node : difference(nodes, next)) {
            Files.delete(root.resolve(node.substring(1)));
            for (Path device : devicesOf(node)) {
                Files.delete(device);
            }
        }
        for (String node : difference(next, nodes)) {
            Files.createFile(withParents(root.resolve(node.substring(1))));
            for (Path device : devicesOf(node)) {
                Files.createSymbolicLink(withParents(device), ANY_DEVICE);
            }
        }
        nodes = next;
    }

    /** A reader never sees half of one. */
    void showTexts(Map<String, String> next) throws IOException {
        for (Map.Entry<String, String> file : difference(next.entrySet(), texts.entrySet())) {
            Path draft = Files.writeString(root.resolve("draft"), file.getValue());
            Files.move(draft, withParents(root.resolve(file.getKey())), StandardCopyOption.ATOMIC_MOVE);
        }
        texts = next;
    }

    void showOpeners(Set<Opener> next) throws IOException {
        for (Opener opener : difference(openers, next)) {
            end(opener.pid());
        }
        for (Opener opener : difference(next, openers)) {
            start(opener);
        }
        openers = next;
    }

    void showScripts(Set<Integer> next) throws IOException {
        for (int pid : difference(scripts, next)) {
            end(pid);
        }
        for (int pid : difference(next, scripts)) {
            Path process = Files.createDirectories(proc.resolve(String.valueOf(pid)));
            Files.writeString(process.resolve("cmdline"), SriovManage.COMMAND_LINE);
            Files.writeString(process.resolve("comm"), SriovManage.COMMAND + "\n");
        }
        scripts = next;
    }

    private List<Path> devicesOf(String node) {
        Path device = dev.resolve(node.substring("/dev/".length()));
        return node.startsWith("/dev/vfio/")
                ? List.of(device, device.resolveSibling("devices/vfio" + device.getFileName()))
                : List.of(device);
    }

    private static Path withParents(Path file) throws IOException {
        Files.createDirectories(file.getParent());
        return file;
    }

    /** Like QEMU it has more than its device open. */
    private void start(Opener opener) throws IOException {
        Path descriptors = Files.createDirectories(proc.resolve(opener.pid() + "/fd"));
        Files.writeString(descriptors.resolveSibling("comm"), opener.command() + "\n");
        Files.createSymbolicLink(descriptors.resolve("0"), Path.of("/dev/null"));
        Files.createSymbolicLink(descriptors.resolve("23"), Path.of("/dev/vfio/vfio"));
        Files.createSymbolicLink(descriptors.resolve("24"), Path.of(opener.node()));
    }

    private void end(int pid) throws IOException {
        try (Stream<Path> files = Files.walk(proc.resolve(String.valueOf(pid)))) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }

    private static <T> List<T> difference(Set<T> these, Set<T> without) {
        return these.stream().filter(each -> !without.contains(each)).toList();
    }
}

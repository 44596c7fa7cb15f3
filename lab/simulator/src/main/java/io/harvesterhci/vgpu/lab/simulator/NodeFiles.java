package io.harvesterhci.vgpu.lab.simulator;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** What a lab node shows of its GPUs outside sysfs: the kernel log, the processes and the VFIO devices. */
final class NodeFiles {
    /** The container runtime needs a real character device for each group, and any will do. */
    private static final Path ANY_DEVICE = Path.of("/dev/null");

    private final Path kmsg;
    private final Path proc;
    private final Path vfio;
    private Set<Integer> groups = Set.of();
    private Set<Opener> openers = Set.of();
    private Set<Integer> scripts = Set.of();

    NodeFiles(Path root, Path vfio) throws IOException {
        this.vfio = vfio;
        kmsg = Files.writeString(Files.createDirectories(root.resolve("dev")).resolve("kmsg"), "");
        proc = Files.createDirectories(root.resolve("proc"));
        Files.writeString(Files.createDirectories(proc.resolve("1/fd")).resolveSibling("comm"), "systemd\n");
        Files.write(Files.createDirectories(root.resolve("dev/vfio")).resolve("vfio"), new byte[0]);
        Files.createDirectories(vfio.resolve("devices"));
    }

    void log(String record) {
        try {
            Files.writeString(kmsg, record + "\n", StandardOpenOption.APPEND);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void showGroups(Set<Integer> next) throws IOException {
        for (int group : difference(groups, next)) {
            for (Path device : devicesOf(group)) {
                Files.delete(device);
            }
        }
        for (int group : difference(next, groups)) {
            for (Path device : devicesOf(group)) {
                Files.createSymbolicLink(device, ANY_DEVICE);
            }
        }
        groups = next;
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

    private List<Path> devicesOf(int group) {
        return List.of(vfio.resolve(String.valueOf(group)), vfio.resolve("devices/vfio" + group));
    }

    /** Like QEMU it has more than its group open. */
    private void start(Opener opener) throws IOException {
        Path descriptors = Files.createDirectories(proc.resolve(opener.pid() + "/fd"));
        Files.writeString(descriptors.resolveSibling("comm"), opener.command() + "\n");
        Files.createSymbolicLink(descriptors.resolve("0"), Path.of("/dev/null"));
        Files.createSymbolicLink(descriptors.resolve("23"), Path.of("/dev/vfio/vfio"));
        Files.createSymbolicLink(descriptors.resolve("24"), Path.of("/dev/vfio/" + opener.iommuGroup()));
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

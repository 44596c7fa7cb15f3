package io.harvesterhci.vgpu.scenario;

import io.harvesterhci.vgpu.host.fs.HostFiles;
import io.harvesterhci.vgpu.lab.simulator.Errno;
import io.harvesterhci.vgpu.lab.simulator.HostDevices;
import io.harvesterhci.vgpu.lab.simulator.NvidiaHost;
import io.harvesterhci.vgpu.lab.simulator.Opener;
import io.harvesterhci.vgpu.lab.simulator.SriovManage;
import io.harvesterhci.vgpu.lab.simulator.Sysfs;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Gives the product the simulator's sysfs, its device nodes and its /proc, without FUSE. */
final class SimulatedFiles implements HostFiles {
    private interface Reading<T> {
        T from(Sysfs sysfs, String path) throws Errno;
    }

    private static final Pattern OF_GPU = Pattern.compile("proc/driver/nvidia/gpus/([^/]+)(/unbindLock)?");

    private final Supplier<NvidiaHost> host;

    /** The GPUs that a program of the host has open. NVIDIA's driver grants no unbindLock for those. */
    Set<String> openGpus = Set.of();

    /** The GPUs whose unbindLock has been granted, so that no program can open them. */
    final Set<String> lockedGpus = new HashSet<>();

    /** Paths that give an I/O error. */
    Predicate<String> broken = path -> false;

    /** Files and links that read as this text. */
    Map<String, String> replaced = Map.of();

    /** Paths that do not exist. */
    Set<String> missing = Set.of();

    /** These run around each write, to get in between or to end the agent there. */
    Runnable beforeWrite = () -> {};

    Runnable afterWrite = () -> {};

    /** The sysfs of a real server, to be read in place of the simulator's. */
    HostFiles capture;

    SimulatedFiles(Supplier<NvidiaHost> host) {
        this.host = host;
    }

    @Override
    public List<String> list(String directory) throws IOException {
        if (gpuOf(directory).isPresent()) {
            return List.of("unbindLock");
        }
        if (directory.startsWith("proc") || directory.startsWith("dev")) {
            return isThere(directory) ? outsideSysfs(directory) : List.of();
        }
        return capture != null
                ? capture.list(directory)
                : look(directory, Sysfs::list).orElse(List.of());
    }

    @Override
    public Optional<String> read(String file) throws IOException {
        if (replaced.containsKey(file)) {
            return Optional.of(replaced.get(file));
        }
        if (file.startsWith("sys/")) {
            return capture != null
                    ? capture.read(file)
                    : look(file, Sysfs::read).map(String::strip);
        }
        if (!isThere(file)) {
            return Optional.empty();
        }
        return gpuOf(file)
                .map(gpu -> lockedGpus.contains(gpu) ? "1" : "0")
                .or(() -> process(file).map(Opener::command))
                .or(() -> ofScript(file))
                .or(() -> ofNode(file));
    }

    @Override
    public Optional<String> linkTarget(String link) throws IOException {
        if (replaced.containsKey(link)) {
            return Optional.of(replaced.get(link));
        }
        if (link.startsWith("sys/")) {
            return capture != null ? capture.linkTarget(link) : look(link, Sysfs::readLink);
        }
        return isThere(link) ? process(link).map(Opener::node) : Optional.empty();
    }

    @Override
    public void write(String file, String text) throws IOException {
        beforeWrite.run();
        Optional<String> gpu = gpuOf(file);
        if (gpu.isEmpty()) {
            new Sysfs(host.get()).write(file.substring("sys/".length()), text);
            lockedGpus.removeIf(locked -> !isOnNvidia(locked));
        } else if (text.equals("1") && !openGpus.contains(gpu.get())) {
            lockedGpus.add(gpu.get());
        } else {
            lockedGpus.remove(gpu.get());
        }
        afterWrite.run();
    }

    private Optional<String> gpuOf(String path) {
        Matcher parts = OF_GPU.matcher(path);
        return parts.matches() ? Optional.of(parts.group(1)).filter(this::isOnNvidia) : Optional.empty();
    }

    private boolean isOnNvidia(String address) {
        try {
            return new Sysfs(host.get())
                    .readLink("bus/pci/devices/" + address + "/driver")
                    .endsWith("/nvidia");
        } catch (Errno noDriver) {
            return false;
        }
    }

    private Optional<Opener> process(String path) {
        return host.get().openers().stream()
                .filter(opener -> path.startsWith("proc/" + opener.pid() + "/"))
                .findFirst();
    }

    private Optional<String> ofScript(String file) {
        return host.get().scripts().stream()
                .filter(pid -> file.startsWith("proc/" + pid + "/"))
                .findFirst()
                .map(pid -> file.endsWith("/comm") ? SriovManage.COMMAND : SriovManage.COMMAND_LINE);
    }

    private Optional<String> ofNode(String file) {
        return file.endsWith("/comm")
                ? Optional.empty()
                : Optional.ofNullable(new HostDevices(host.get()).procFiles().get(file))
                        .map(String::strip);
    }

    private List<String> namesIn(String directory) {
        String prefix = "/" + directory + "/";
        return Stream.concat(Stream.of("/dev/kmsg", "/dev/vfio/vfio"), new HostDevices(host.get()).nodes().stream())
                .filter(node -> node.startsWith(prefix))
                .map(node -> node.substring(prefix.length()).split("/")[0])
                .distinct()
                .sorted()
                .toList();
    }

    private List<String> outsideSysfs(String directory) {
        return switch (directory) {
            case "proc" ->
                Stream.of(Stream.of(1), host.get().openers().stream().map(Opener::pid), host.get().scripts().stream())
                        .flatMap(ids -> ids)
                        .map(String::valueOf)
                        .toList();
            default -> directory.startsWith("dev") ? namesIn(directory) : List.of("7");
        };
    }

    private boolean isThere(String path) throws IOException {
        if (broken.test(path)) {
            throw new IOException("/" + path + ": Input/output error");
        }
        return !missing.contains(path);
    }

    private <T> Optional<T> look(String path, Reading<T> reading) throws IOException {
        if (!isThere(path)) {
            return Optional.empty();
        }
        try {
            return Optional.of(reading.from(new Sysfs(host.get()), path.substring("sys/".length())));
        } catch (Errno e) {
            if (e.code() == Errno.Code.ENOENT) {
                return Optional.empty();
            }
            throw e;
        }
    }
}

package io.harvesterhci.vgpu.host.devices;

import static java.util.Objects.requireNonNull;

import io.harvesterhci.vgpu.host.fs.HostFiles;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** The host's block devices by name, and what each is made of. */
final class BlockDevices {
    static final String CLASS = "sys/class/block";

    private static final Pattern NVME_CONTROLLER = Pattern.compile("nvme[0-9]+");
    private static final Pattern DEVICE_FILE = Pattern.compile("/dev(/(?!\\.)[^/\\p{Cc}]+)++");
    private static final int MAX_LINKS = 8;

    private final HostFiles files;
    private final Map<String, DevicePath> paths = new TreeMap<>();
    private final Map<String, List<String>> parts = new HashMap<>();
    private final Map<String, Optional<String>> byNumber = new HashMap<>();

    private BlockDevices(HostFiles files) {
        this.files = files;
    }

    static BlockDevices read(HostFiles files) throws IOException {
        BlockDevices devices = new BlockDevices(files);
        for (String name : files.list(CLASS)) {
            DevicePath.follow(files, CLASS + "/" + name).ifPresent(path -> devices.paths.put(name, path));
        }
        return devices;
    }

    Set<String> names() {
        return paths.keySet();
    }

    /** Those that are hardware of this node, and not partitions, volumes or disks on the network. */
    List<String> disks() {
        return names().stream().filter(this::isDisk).toList();
    }

    private boolean isDisk(String name) {
        return !isPartition(name) && (path(name).isPluggedIn() || isInNvmeSubsystem(name));
    }

    List<String> partitionsOf(String disk) {
        return names().stream()
                .filter(name -> path(name).parent().name().equals(disk))
                .toList();
    }

    /** The name that the partition table gives it. */
    Optional<String> partitionName(String partition) throws IOException {
        return files.read(path(partition) + "/uevent").stream()
                .flatMap(String::lines)
                .filter(line -> line.startsWith("PARTNAME="))
                .map(line -> line.substring(line.indexOf('=') + 1))
                .findFirst();
    }

    /** Where a disk is plugged in. Under NVMe's own multipath it is virtual, beside links to its controllers. */
    List<DevicePath> attachmentsOf(String disk) throws IOException {
        if (!isInNvmeSubsystem(disk)) {
            return List.of(path(disk));
        }
        String subsystem = path(disk).parent().toString();
        List<DevicePath> controllers = new ArrayList<>();
        for (String entry : files.list(subsystem)) {
            if (NVME_CONTROLLER.matcher(entry).matches()) {
                DevicePath.follow(files, subsystem + "/" + entry).ifPresent(controllers::add);
            }
        }
        return controllers;
    }

    /** The disks at the bottom of a device, through partitions, device mapper, RAID and loop devices. */
    Set<String> disksUnder(String name) throws IOException {
        Set<String> seen = new TreeSet<>();
        Deque<String> next = new ArrayDeque<>(List.of(name));
        while (!next.isEmpty()) {
            String device = next.remove();
            if (paths.containsKey(device) && seen.add(device)) {
                next.addAll(partsOf(device));
            }
        }
        seen.removeIf(device -> !isDisk(device));
        return seen;
    }

    /** Whether it is built on other block devices. */
    boolean isVolume(String name) throws IOException {
        return !isPartition(name) && !partsOf(name).isEmpty();
    }

    private List<String> partsOf(String name) throws IOException {
        List<String> found = parts.get(name);
        if (found != null) {
            return found;
        }
        if (isPartition(name)) {
            found = List.of(path(name).parent().name());
        } else if (name.startsWith("loop")) {
            found = backingFile(name).flatMap(this::at).stream().toList();
        } else {
            found = path(name).names().contains("virtual") ? files.list(path(name) + "/slaves") : List.of();
        }
        parts.put(name, found);
        return found;
    }

    /** Of a loop device, or of the one that a partition is on. */
    Optional<String> backingFile(String name) throws IOException {
        if (!name.startsWith("loop") || !paths.containsKey(name)) {
            return Optional.empty();
        }
        return files.read((isPartition(name) ? path(name).parent() : path(name)) + "/loop/backing_file");
    }

    /** The device that is mounted there. */
    Optional<String> of(Mount mount) throws IOException {
        if (mount.isOfDeviceFile()) {
            return Optional.of(mount.root().substring(1)).filter(paths::containsKey);
        }
        if (mount.isAnonymous()) {
            return at(mount.source());
        }
        Optional<String> name = byNumber.get(mount.number());
        if (name == null) {
            name = files.linkName("sys/dev/block/" + mount.number()).or(() -> at(mount.source()));
            byNumber.put(mount.number(), name);
        }
        return name;
    }

    /** The device of a file such as {@code /dev/sdb}, or of one of udev's links to it. */
    Optional<String> at(String file) {
        String path = file;
        for (int links = 0; links < MAX_LINKS && DEVICE_FILE.matcher(path).matches(); links++) {
            // Sysfs has cciss!c0d0 for /dev/cciss/c0d0.
            String name = path.substring("/dev/".length()).replace('/', '!');
            if (paths.containsKey(name)) {
                return Optional.of(name);
            }
            try {
                path = DevicePath.follow(files, path.substring(1))
                        .map(target -> "/" + target)
                        .orElse("");
            } catch (IOException notALink) {
                break;
            }
        }
        return Optional.empty();
    }

    private boolean isPartition(String name) {
        return paths.containsKey(path(name).parent().name());
    }

    private boolean isInNvmeSubsystem(String name) {
        return path(name).parent().name().startsWith("nvme-subsys");
    }

    private DevicePath path(String name) {
        return requireNonNull(paths.get(name));
    }
}

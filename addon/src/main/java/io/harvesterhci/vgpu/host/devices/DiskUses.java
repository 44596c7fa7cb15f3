package io.harvesterhci.vgpu.host.devices;

import static java.util.Comparator.comparing;

import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.core.device.PciAddress;
import io.harvesterhci.vgpu.core.passthrough.state.HostUse;
import io.harvesterhci.vgpu.host.fs.DriverText;
import io.harvesterhci.vgpu.host.fs.HostFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BinaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the disks that the host or Longhorn needs. The steps are in the order in which they best explain a refusal. */
final class DiskUses {
    private static final String BY_LABEL = "/dev/disk/by-label/";
    private static final List<String> HARVESTER_LABELS =
            List.of("COS_STATE", "COS_PERSISTENT", "COS_OEM", "COS_RECOVERY", "HARV_LH_DEFAULT");
    private static final Set<String> HARVESTER_PARTITIONS = Set.of("state", "persistent");
    private static final Pattern ADDRESS_IN_LINK = Pattern.compile("^/dev/disk/by-path/pci-([^-]+)-");
    private static final Comparator<Mount> BEST_KNOWN = comparing(
                    (Mount mount) -> !mount.root().equals("/"))
            .thenComparingInt(mount -> mount.point().length())
            .thenComparing(Mount::point);
    private static final int USB_MASS_STORAGE = 8;

    private final HostFiles files;
    private final BlockDevices devices;
    private final Map<String, HostUse> byDisk = new LinkedHashMap<>();

    private DiskUses(HostFiles files) throws IOException {
        this.files = files;
        this.devices = BlockDevices.read(files);
    }

    static void find(HostFiles files, List<String> longhornDisks, Uses uses) {
        try {
            try {
                new DiskUses(files).addTo(uses, longhornDisks, false);
            } catch (IOException e) {
                // A pod's volume that is detached in the middle of a reading fails it, and is gone by the next.
                new DiskUses(files).addTo(uses, longhornDisks, true);
            }
        } catch (IOException e) {
            uses.addToEach(
                    function -> function.classId().startsWith("01")
                            || function.classId().equals("0c04"),
                    device -> device.classCode() == USB_MASS_STORAGE,
                    Uses.unknown("its disks", e));
        }
        // Longhorn's V2 engine drives an NVMe disk itself, which then has no block device.
        for (String disk : longhornDisks) {
            Matcher link = ADDRESS_IN_LINK.matcher(disk);
            PciAddress.parse(link.find() ? link.group(1) : disk)
                    .ifPresent(address -> uses.add(address, Uses.host("It is one of Longhorn's disks.")));
        }
    }

    private void addTo(Uses uses, List<String> longhornDisks, boolean lastTry) throws IOException {
        try {
            Optional<List<Mount>> mounts = Mount.readAll(files);
            findMounted(mounts.orElse(List.of()));
            findSwap();
            findLonghorn(longhornDisks, mounts.orElse(List.of()));
            findMountedElsewhere();
            findByPartitions(mounts.isPresent());
            findVolumes();
        } catch (IOException e) {
            if (!lastTry) {
                throw e;
            }
            devices.disks()
                    .forEach(disk -> byDisk.merge(disk, Uses.unknown("its disk " + disk, e), HostUse::orStronger));
        }
        for (Map.Entry<String, HostUse> disk : byDisk.entrySet()) {
            devices.attachmentsOf(disk.getKey()).forEach(path -> uses.add(path, disk.getValue()));
        }
    }

    /** Names one mount of each file system and none of a pod, so that the sentence stays as pods come and go. */
    private void findMounted(List<Mount> mounts) throws IOException {
        Map<String, Mount> ofHost = new TreeMap<>();
        Set<String> ofPods = new TreeSet<>();
        for (Mount mount : mounts) {
            Optional<String> device = devices.of(mount);
            if (mount.isForPod() || mount.isOfDeviceFile()) {
                device.ifPresent(ofPods::add);
            } else {
                device.ifPresent(name -> ofHost.merge(name, mount, BinaryOperator.minBy(BEST_KNOWN)));
            }
        }
        Map<String, Set<String>> points = new TreeMap<>();
        for (Map.Entry<String, Mount> mounted : ofHost.entrySet()) {
            String point = mounted.getValue().point();
            Set<String> disks = devices.disksUnder(mounted.getKey());
            Optional<String> image = point.equals("/") ? devices.backingFile(mounted.getKey()) : Optional.empty();
            if (image.isPresent()) {
                disks.addAll(disksWith(image.get(), mounts));
            }
            disks.forEach(disk ->
                    points.computeIfAbsent(disk, unused -> new TreeSet<>()).add(point));
        }
        points.forEach((disk, all) ->
                note(disk, "of which " + Text.some(all) + (all.size() == 1 ? " is" : " are") + " mounted"));
        for (String device : ofPods) {
            noteUnder(device, "on which a pod has a volume");
        }
    }

    /** A swap file is on a mounted disk. A partition is listed without {@code /dev} if an initrd switched it on. */
    private void findSwap() throws IOException {
        for (String line : DriverText.lines(files.read("proc/swaps").orElse(""))) {
            String[] fields = line.split(" ", -1);
            if (List.of(fields).contains("partition")) {
                String file = Mount.unescape(fields[0]);
                noteUnder(
                        devices.at(file).orElse(file.substring(file.lastIndexOf('/') + 1)), "which the host swaps to");
            }
        }
    }

    private void findLonghorn(List<String> paths, List<Mount> mounts) throws IOException {
        Set<String> disks = new TreeSet<>();
        for (String path : paths) {
            Optional<String> device = devices.at(path);
            if (device.isPresent()) {
                disks.addAll(devices.disksUnder(device.get()));
            } else if (path.startsWith("/") && !path.startsWith("/dev/")) {
                disks.addAll(disksWith(path, mounts));
            }
        }
        for (String disk : disks) {
            byDisk.computeIfPresent(
                    disk, (unused, use) -> Uses.host(use.description() + " Longhorn keeps volumes on it."));
            note(disk, "on which Longhorn keeps volumes");
        }
    }

    /** These lists have the further disks of a btrfs, and what is mounted only in another namespace. */
    private void findMountedElsewhere() throws IOException {
        List<String> mounted = new ArrayList<>(files.list("sys/fs/ext4"));
        mounted.addAll(files.list("sys/fs/xfs"));
        for (String fileSystem : files.list("sys/fs/btrfs")) {
            if (fileSystem.contains("-")) {
                mounted.addAll(files.list("sys/fs/btrfs/" + fileSystem + "/devices"));
            }
        }
        for (String device : mounted) {
            noteUnder(device, "which has a mounted file system");
        }
    }

    private void findByPartitions(boolean mountsAreKnown) throws IOException {
        for (String label : HARVESTER_LABELS) {
            Optional<String> device = devices.at(BY_LABEL + label);
            if (device.isPresent()) {
                noteUnder(device.get(), "which has Harvester's partition " + label);
            }
        }
        // Where udev's labels are known, a disk that has only the names is a guest's.
        boolean labelsAreKnown = devices.at(BY_LABEL + "COS_STATE").isPresent();
        for (String disk : devices.disks()) {
            List<String> partitions = byDisk.containsKey(disk) ? List.of() : devices.partitionsOf(disk);
            Set<String> names = new HashSet<>();
            for (String partition : partitions) {
                devices.partitionName(partition).ifPresent(names::add);
            }
            if (!labelsAreKnown && names.containsAll(HARVESTER_PARTITIONS)) {
                note(disk, "which has Harvester's system partitions");
            } else if (!mountsAreKnown && !partitions.isEmpty()) {
                note(disk, "whose partitions may be mounted: there is no /" + Mount.TABLE + " to tell");
            }
        }
    }

    private void findVolumes() throws IOException {
        for (String device : devices.names()) {
            for (String disk : devices.isVolume(device) ? devices.disksUnder(device) : Set.<String>of()) {
                String description = "It has the disk " + disk + ", which is part of the active volume " + device + ".";
                byDisk.putIfAbsent(disk, new HostUse(HostUse.Kind.VOLUME, description));
            }
        }
    }

    private Set<String> disksWith(String file, List<Mount> mounts) throws IOException {
        Optional<Mount> mount = Mount.holding(file, mounts);
        Optional<String> device = mount.isEmpty() ? Optional.empty() : devices.of(mount.get());
        return device.isEmpty() ? Set.of() : devices.disksUnder(device.get());
    }

    private void noteUnder(String device, String clause) throws IOException {
        devices.disksUnder(device).forEach(disk -> note(disk, clause));
    }

    private void note(String disk, String clause) {
        byDisk.putIfAbsent(disk, Uses.host("It has the disk " + disk + ", " + clause + "."));
    }
}

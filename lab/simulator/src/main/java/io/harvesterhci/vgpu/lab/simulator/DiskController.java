package io.harvesterhci.vgpu.lab.simulator;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A PCI function with one disk, which is there while the host's driver has it. */
abstract class DiskController extends PciDevice {
    final BlockDevice disk;

    /** By mount point. A mount outlives its disk, as a real one does. */
    final Map<String, BlockDevice> mounts = new LinkedHashMap<>();

    private final List<BlockDevice> partitions;

    DiskController(PciFunction function, PciIds ids, int numaNode, String driver, BlockDevice disk, int partitions) {
        super(function, ids, numaNode, driver);
        this.disk = disk;
        this.partitions =
                IntStream.rangeClosed(1, partitions).mapToObj(disk::part).toList();
    }

    final Stream<BlockDevice> blockDevices() {
        return isOnHostDriver() ? Stream.concat(Stream.of(disk), partitions.stream()) : Stream.empty();
    }

    @Override
    final Optional<String> hostUse() {
        return mounts.keySet().stream().findFirst().map(point -> "mount " + point);
    }

    @Override
    final void start(Machine machine) {
        blockDevices().forEach(device -> device.announce(machine, "add"));
    }

    @Override
    final void stop(Machine machine) {
        partitions.forEach(partition -> partition.announce(machine, "remove"));
        disk.announce(machine, "remove");
    }

    /** Adds the disk's directory to its parent. The owner is the SCSI device or the NVMe controller. */
    final void fillDisk(Directory parent, String owner) {
        parent.directory(disk.name(), directory -> {
            disk.fill(directory);
            directory.link("device", owner);
            partitions.forEach(partition -> directory.directory(partition.name(), partition::fill));
        });
    }
}

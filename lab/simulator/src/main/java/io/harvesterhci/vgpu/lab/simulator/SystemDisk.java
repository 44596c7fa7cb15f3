package io.harvesterhci.vgpu.lab.simulator;

/** The RAID controller that the node boots from, with Harvester's partitions. The root is an image on one of them. */
final class SystemDisk extends DiskController {
    static final BlockDevice ROOT = new BlockDevice("devices/virtual/block", "loop0", 7, 0, 0);

    private static final String STATE = "/run/initramfs/cos-state";
    private static final String SCSI_DEVICE = "host0/target0:1:0/0:1:0:0";

    SystemDisk(PciFunction function) {
        super(
                function,
                new PciIds("103c", "3239", "010400", "21c0"),
                0,
                "hpsa",
                new BlockDevice(function.path() + "/" + SCSI_DEVICE + "/block", "sda", 8, 0, 0),
                6);
        mounts.put(STATE, disk.part(4));
        mounts.put("/oem", disk.part(2));
        mounts.put("/usr/local", disk.part(5));
        mounts.put("/var/lib/harvester/defaultdisk", disk.part(6));
    }

    static void fillRoot(Directory directory) {
        ROOT.fill(directory);
        directory.directory("loop", loop -> loop.text("backing_file", STATE + "/cOS/active.img"));
    }

    @Override
    void fillOwn(Directory directory, Machine machine) {
        if (isOnHostDriver()) {
            directory.nested(SCSI_DEVICE, device -> {
                device.text("model", "LOGICAL VOLUME  ");
                device.text("wwid", "naa.60000000000000000000000000000001");
                device.directory("block", block -> fillDisk(block, path() + "/" + SCSI_DEVICE));
            });
        }
    }
}

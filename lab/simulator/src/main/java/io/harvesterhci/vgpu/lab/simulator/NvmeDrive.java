package io.harvesterhci.vgpu.lab.simulator;

/** An NVMe drive with no partitions. All are alike but for their serial numbers. */
final class NvmeDrive extends DiskController {
    private final int index;

    NvmeDrive(PciFunction function, int index) {
        super(
                function,
                new PciIds("144d", "a808", "010802", "a801"),
                index % 2,
                "nvme",
                new BlockDevice(function.path() + "/nvme/nvme" + index, "nvme" + index + "n1", 259, index, 0),
                0);
        this.index = index;
    }

    @Override
    void fillOwn(Directory directory, Machine machine) {
        if (isOnHostDriver()) {
            directory.nested("nvme/nvme" + index, controller -> {
                controller.text("model", "Samsung SSD 970 EVO Plus 2TB            ");
                controller.text("serial", "S4J4NX0R%07d     ".formatted(index + 1));
                controller.text("address", id());
                controller.text("transport", "pcie");
                controller.text("state", "live");
                controller.link("device", path());
                controller.link("subsystem", "class/nvme");
                fillDisk(controller, disk.parent());
            });
        }
    }
}

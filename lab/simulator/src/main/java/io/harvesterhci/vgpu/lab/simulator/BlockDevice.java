package io.harvesterhci.vgpu.lab.simulator;

import java.util.List;

/** A disk, or with a partition's number one of its parts. The parent is the directory that it is in. */
record BlockDevice(String parent, String name, int major, int minor, int partition) {
    String path() {
        return parent + "/" + name;
    }

    String number() {
        return major + ":" + minor;
    }

    BlockDevice part(int number) {
        return new BlockDevice(path(), name + number, major, minor + number, number);
    }

    void announce(Machine machine, String action) {
        machine.uevents.post(action, path(), "block", properties());
    }

    void fill(Directory directory) {
        directory.text("dev", number());
        directory.text("size", partition == 0 ? 3_907_029_168L : 104_857_600L);
        directory.text("ro", 0);
        directory.text("uevent", String.join("\n", properties()));
        directory.link("subsystem", "class/block");
        directory.directory("holders", none -> {});
        if (partition == 0) {
            directory.text("hidden", 0);
            directory.text("removable", 0);
            directory.directory("slaves", none -> {});
        } else {
            directory.text("partition", partition);
        }
    }

    private List<String> properties() {
        return List.of(
                "MAJOR=" + major,
                "MINOR=" + minor,
                "DEVNAME=" + name,
                "DEVTYPE=" + (partition == 0 ? "disk" : "partition"));
    }
}

package io.harvesterhci.vgpu.lab.simulator;

import java.util.ArrayList;
import java.util.List;

/** What the driver logs in one boot, as {@code /dev/kmsg} gives it. Its clock ticks with each record. */
final class KernelLog {
    static final String DRIVER_VERSION = "580.65.05";

    private static final long MICROSECONDS_PER_RECORD = 1_000_003;

    final Feed feed = new Feed();
    private final List<String> records = new ArrayList<>();

    List<String> records() {
        return List.copyOf(records);
    }

    void driverLoaded() {
        log("NVRM: loading NVIDIA UNIX x86_64 Kernel Module  " + DRIVER_VERSION);
    }

    void noInstance(PciFunction vf) {
        log("[nvidia-vgpu-vfio] " + vf.address() + ": Failed to add vgpu create request: 0x38");
    }

    void xid(Card card, int code) {
        String slot = card.address().substring(0, card.address().indexOf('.'));
        String text = code == 79 ? "GPU has fallen off the bus" : "pid=2817, name=nvidia-vgpu-mgr, Ch 00000008";
        log("NVRM: Xid (PCI:" + slot + "): " + code + ", " + text);
    }

    void fallenWithoutXid(Card card, boolean inOneRecord) {
        List<String> lines = List.of(
                "NVRM: The NVIDIA GPU " + card.address(),
                "NVRM: (PCI ID: 10de:" + card.model.identity().deviceId() + ") installed in this system has",
                "NVRM: fallen off the bus and is not responding to commands.");
        (inOneRecord ? List.of(String.join("\\x0a", lines)) : lines).forEach(this::log);
    }

    private void log(String text) {
        int sequence = records.size() + 1;
        String record = "4," + sequence + "," + sequence * MICROSECONDS_PER_RECORD + ",-;" + text;
        records.add(record);
        feed.post(record);
    }
}

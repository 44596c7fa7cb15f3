package io.harvesterhci.vgpu.lab.simulator;

import java.util.ArrayList;
import java.util.List;

/** The kernel's announcements of devices, as a netlink socket gives them. Every field ends in a NUL. */
final class Uevents {
    final Feed feed = new Feed();
    private int sequence;

    /** A configured VF is no new device, so only an mdev is announced. */
    void vgpu(String action, Vgpu vgpu) {
        if (vgpu.isMdev()) {
            post(action, vgpu.path(), "mdev", List.of());
        }
    }

    void post(String action, String path, String subsystem, List<String> details) {
        List<String> fields = new ArrayList<>(
                List.of(action + "@/" + path, "ACTION=" + action, "DEVPATH=/" + path, "SUBSYSTEM=" + subsystem));
        fields.addAll(details);
        sequence++;
        fields.add("SEQNUM=" + sequence);
        feed.post(String.join("\0", fields) + "\0");
    }
}

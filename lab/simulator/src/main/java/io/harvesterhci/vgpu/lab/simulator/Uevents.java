package io.harvesterhci.vgpu.lab.simulator;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The kernel's announcements of devices, as a netlink socket gives them. Every field ends in a NUL. */
final class Uevents {
    final Feed feed = new Feed();
    private int sequence;

    void pci(String action, Card card, PciFunction function) {
        List<String> fields = new ArrayList<>();
        if (action.equals("bind")) {
            fields.add("DRIVER=" + card.driver);
        }
        fields.add("PCI_CLASS=" + card.model.pciClass().substring(1));
        fields.add("PCI_ID=10DE:" + card.model.identity().deviceId().toUpperCase(Locale.ROOT));
        fields.add("PCI_SUBSYS_ID=10DE:" + card.subsystemOf(function).toUpperCase(Locale.ROOT));
        fields.add("PCI_SLOT_NAME=" + function.address());
        post(action, function.path(), "pci", fields);
    }

    /** A configured VF is no new device, so only an mdev is announced. */
    void vgpu(String action, Vgpu vgpu) {
        if (vgpu.isMdev()) {
            post(action, vgpu.path(), "mdev", List.of());
        }
    }

    private void post(String action, String path, String subsystem, List<String> details) {
        List<String> fields = new ArrayList<>(
                List.of(action + "@/" + path, "ACTION=" + action, "DEVPATH=/" + path, "SUBSYSTEM=" + subsystem));
        fields.addAll(details);
        sequence++;
        fields.add("SEQNUM=" + sequence);
        feed.post(String.join("\0", fields) + "\0");
    }
}

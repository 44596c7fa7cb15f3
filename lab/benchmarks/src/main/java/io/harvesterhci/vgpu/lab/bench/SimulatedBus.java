package io.harvesterhci.vgpu.lab.bench;

import io.harvesterhci.vgpu.lab.faults.live.LabNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** A lab node's PCI functions in sysfs, for the baselines that do the agent's work by hand. */
final class SimulatedBus {
    private SimulatedBus() {}

    static Path function(LabNode node, String address) {
        return node.inside("run/gpu-host/sys/bus/pci/devices/" + address);
    }

    static void write(Path attribute, String text) {
        try {
            Files.writeString(attribute, text, StandardOpenOption.WRITE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static void expect(Path attribute, String text) {
        String found = LabNode.read(attribute);
        if (!found.equals(text)) {
            throw new IllegalStateException(attribute + " has " + found + ", and not " + text);
        }
    }
}

package io.harvesterhci.vgpu.lab.simulator;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.harvesterhci.vgpu.lab.simulator.NvidiaHost.Kernel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Keeps on a node's disk what outlives a boot, one fact a line. */
final class StateFile {
    private final Path file;
    private Persistent saved = Persistent.FACTORY;

    StateFile(Path file) {
        this.file = file;
    }

    Persistent load() throws IOException {
        if (Files.exists(file)) {
            List<String> lines = Files.readAllLines(file);
            saved = new Persistent(
                    values(lines, "kernel ").map(Kernel::valueOf).findFirst().orElse(Kernel.DEFAULT),
                    values(lines, "quirk ").map(Quirk::valueOf).collect(toSet()),
                    values(lines, "mig ").map(Integer::valueOf).collect(toSet()),
                    values(lines, "pulled ").collect(toSet()),
                    new Fittings(
                            values(lines, "boots ")
                                    .map(Integer::valueOf)
                                    .findFirst()
                                    .orElse(0),
                            values(lines, "added ").toList(),
                            values(lines, "merged ").toList(),
                            values(lines, "usb ")
                                    .map(value -> value.split(" ", 2))
                                    .collect(toMap(usb -> usb[0], usb -> usb[1]))));
        }
        return saved;
    }

    /** The power can go at any moment, so the file is replaced whole. */
    void save(Persistent state) throws IOException {
        if (state.equals(saved)) {
            return;
        }
        List<String> lines = new ArrayList<>(List.of("kernel " + state.kernel()));
        state.quirks().forEach(quirk -> lines.add("quirk " + quirk));
        state.migCards().forEach(card -> lines.add("mig " + card));
        state.pulled().forEach(address -> lines.add("pulled " + address));
        lines.add("boots " + state.fittings().boots());
        state.fittings().addedCards().forEach(card -> lines.add("added " + card));
        state.fittings().mergedGroups().forEach(pair -> lines.add("merged " + pair));
        state.fittings().usb().forEach((port, serial) -> lines.add("usb " + port + " " + serial));
        Path draft = Files.write(file.resolveSibling(file.getFileName() + ".new"), lines);
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        saved = state;
    }

    private static Stream<String> values(List<String> lines, String key) {
        return lines.stream().filter(line -> line.startsWith(key)).map(line -> line.substring(key.length()));
    }
}

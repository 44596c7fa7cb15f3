package io.harvesterhci.vgpu.cli;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An inspection for people: a table of the cards, one of each card's slots, and the problems in full. */
final class InspectionTable {
    private InspectionTable() {}

    static String of(Inspection inspection) {
        if (inspection.gpus().isEmpty()) {
            return "No NVIDIA GPU found.\n";
        }
        List<String> sections = new ArrayList<>(List.of(cards(inspection.gpus())));
        List<String> problems = new ArrayList<>();
        for (Inspection.Card card : inspection.gpus()) {
            if (!card.slots().isEmpty()) {
                sections.add(slots(card));
            }
            note(problems, card.address(), card.problem());
            card.slots().forEach(slot -> note(problems, slot.label(), slot.problem()));
        }
        if (!problems.isEmpty()) {
            sections.add(String.join("", problems));
        }
        return String.join("\n", sections);
    }

    private static String cards(List<Inspection.Card> cards) {
        return Table.align(
                List.of("GPU", "PCI ID", "NUMA", "DRIVER", "INTERFACE", "SLOTS", "VGPUS", "PROBLEM"),
                cards.stream()
                        .map(card -> Table.row(
                                card.address(),
                                card.pciId(),
                                card.numaNode(),
                                card.driver(),
                                card.hostInterface(),
                                card.slots().size(),
                                card.slots().stream()
                                        .filter(slot -> slot.deviceId() != null)
                                        .count(),
                                card.reason())));
    }

    private static String slots(Inspection.Card card) {
        return Table.align(
                List.of("SLOT", "TYPE", "DEVICE ID", "PROBLEM", "CREATABLE"),
                card.slots().stream()
                        .map(slot -> Table.row(
                                slot.label(),
                                slot.type(),
                                slot.deviceId(),
                                slot.reason(),
                                slot.creatable().isEmpty() ? null : String.join(", ", slot.creatable()))));
    }

    private static void note(List<String> problems, String address, @Nullable String problem) {
        if (problem != null) {
            problems.add(address + ": " + problem + "\n");
        }
    }
}

package io.harvesterhci.vgpu.lab.simulator;

import java.util.function.Supplier;
import java.util.stream.Stream;

/** A card as nvidia-smi sees it. Its number counts only the cards that the driver has. */
record SmiGpu(int number, Card card) {
    boolean isCalled(String name) {
        return Stream.of(card.address(), card.busId(), String.valueOf(number)).anyMatch(name::equalsIgnoreCase);
    }

    /** Runs a {@code mig} command, which needs the card in MIG mode. */
    Reply inMigMode(Supplier<Reply> command) {
        if (card.mig.on) {
            return command.get();
        }
        String lack = card.model.supportsMig() ? "enabled" : "supported";
        return new Reply(Nvml.NOT_FOUND.exitCode, "No MIG-" + lack + " devices found.\n");
    }
}

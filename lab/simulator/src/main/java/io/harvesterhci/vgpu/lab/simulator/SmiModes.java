package io.harvesterhci.vgpu.lab.simulator;

import io.harvesterhci.vgpu.lab.simulator.CardModel.Trait;
import java.util.List;

/** {@code nvidia-smi -mig} and {@code nvidia-smi vgpu -shm}. */
final class SmiModes {
    private final Machine machine;
    private final VgpuManager manager;
    private final String command;

    SmiModes(Machine machine, VgpuManager manager, String command) {
        this.machine = machine;
        this.manager = manager;
        this.command = command;
    }

    Reply setMixedSizes(Card card, boolean on) {
        String subject = " vGPU heterogeneous mode for GPU " + card.busId();
        if (!card.model.has(Trait.MIXED_SIZES) || card.mig.on) {
            return Nvml.NOT_SUPPORTED.reply("Unable to " + verb(on) + subject);
        }
        if (!card.vgpus.isEmpty() || machine.has(Fault.MIXED_SIZE_SWITCH_FAILS)) {
            return Nvml.IN_USE.reply("Unable to " + verb(on) + subject);
        }
        card.mixedSizes = on;
        return new Reply(0, done(on) + subject + "\n");
    }

    Reply setMig(Card card, boolean on) {
        String subject = " MIG Mode for GPU " + card.busId();
        if (!card.model.supportsMig()) {
            return Nvml.NOT_SUPPORTED.reply("Unable to " + verb(on) + subject);
        }
        boolean changes = on != card.mig.on;
        if (card.vfsOn) {
            manager.checkIdle(changes ? card.vgpus : List.of(), command);
            return Nvml.IN_USE.reply("Unable to " + verb(on) + subject);
        }
        card.mig.pending = on;
        if (changes && machine.has(Quirk.MIG_MODE_NEEDS_RESET)) {
            return new Reply(
                    0,
                    "Warning: MIG mode is in pending " + verb(on) + " state for GPU " + card.busId()
                            + ":Not Supported\nReboot the system or try nvidia-smi --gpu-reset to make MIG mode "
                            + "effective on GPU " + card.busId() + "\nAll done.\n");
        }
        if (changes) {
            card.mig.on = on;
            card.mig.instancesById.clear();
            card.mixedSizes = false;
        }
        return new Reply(0, done(on) + subject + "\nAll done.\n");
    }

    private static String verb(boolean on) {
        return on ? "enable" : "disable";
    }

    private static String done(boolean on) {
        return on ? "Enabled" : "Disabled";
    }
}

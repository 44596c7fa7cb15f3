package io.harvesterhci.vgpu.cli;

import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.view.Picks;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;

@Command(
        name = "disable",
        description =
                "Disables GPUs, or removes idle vGPUs of a type, and waits until they are gone. No VM loses its vGPU.",
        footerHeading = "%nExamples:%n",
        footer = {"  kubectl vgpu disable node1-000008000", "  kubectl vgpu disable --type A2-4Q --count 2 --node node1"
        })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class DisableCommand extends SwitchCommand {
    @Override
    boolean enables() {
        return false;
    }

    @Override
    Edit editOf(SRIOVGPUDevice gpu) {
        return editOf(gpu, Optional.empty());
    }

    @Override
    List<Edit> editsOf(Picks picks, int number) throws IOException {
        return picks.toDisable(number).stream().map(slot -> editOf(slot, null)).toList();
    }
}

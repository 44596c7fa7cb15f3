package io.harvesterhci.vgpu.cli;

import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.kube.Metadata;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.model.Reason;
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
    List<Edit> editsOf(Fleet fleet, List<SRIOVGPUDevice> gpus) throws IOException {
        for (SRIOVGPUDevice gpu : gpus) {
            Optional<VGPUPool> pool = gpu.poolName().flatMap(fleet.pooling().pools()::get);
            if (pool.isPresent() && !isMissing(fleet, gpu)) {
                throw new IOException(Metadata.nameOf(gpu) + " belongs to VGPUPool " + Metadata.nameOf(pool.get())
                        + ", which would enable it again; leave it out of the pool first");
            }
        }
        return gpus.stream().map(gpu -> editOf(gpu, Optional.empty())).toList();
    }

    /** A pool lets go of a card that is not there. */
    private static boolean isMissing(Fleet fleet, SRIOVGPUDevice object) {
        return fleet.reportedGpus()
                .anyMatch(gpu -> Metadata.nameOf(object).equals(gpu.name())
                        && Reason.GPU_MISSING.code().equals(gpu.reason()));
    }

    @Override
    List<Edit> editsOf(Picks picks, int number) throws IOException {
        return picks.toDisable(number).stream().map(slot -> editOf(slot, null)).toList();
    }
}

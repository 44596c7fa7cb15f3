package io.harvesterhci.vgpu.cli.command;

import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.core.gpu.type.GpuMode;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "enable",
        description = "Enables GPUs, or adds vGPUs of a type, and waits until they are ready.",
        footer = {
            "  kubectl vgpu enable node1-000008000",
            "  kubectl vgpu enable --node node1 --mode MixedSize",
            "  kubectl vgpu enable --type A2-4Q --count 4"
        })
public final class EnableCommand extends SwitchCommand {
    @Option(names = "--mode", paramLabel = "MODE", description = "For GPUs: EqualSize, MixedSize or MIG.")
    @Nullable
    String mode;

    EnableCommand() {
        super(true);
    }

    @Override
    protected void checkUsage() {
        super.checkUsage();
        if (mode != null && (type != null || GpuMode.parse(mode).isEmpty())) {
            throw misuse("--mode is EqualSize, MixedSize or MIG, and is for GPUs, without --type");
        }
    }

    @Override
    ObjectEdit editOf(SRIOVGPUDevice gpu, ClusterCache cluster) {
        return ObjectEdit.of(gpu, true, Optional.ofNullable(mode).flatMap(GpuMode::parse));
    }
}

package io.harvesterhci.vgpu.cli.command;

import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.VGPUCapacity;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.cli.client.Connection;
import io.harvesterhci.vgpu.cli.client.SnapshotLoader;
import io.harvesterhci.vgpu.cli.output.StatusText;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.capacity.TypeCapacity;
import io.kubevirt.v1.KubeVirt;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "types",
        description =
                "Lists the enabled GPUs' vGPU types, the resource by which a VM asks for each, and how many more fit.",
        footer = {"  kubectl vgpu types", "  kubectl vgpu types --available -o yaml"})
public final class TypesCommand extends ClusterCommand {
    @Option(names = "--available", description = "Only those that are free or can be made now.")
    boolean available;

    record Types(List<TypeCapacity> types) {}

    @Override
    protected int run(Connection connection) throws IOException {
        ClusterCache cluster = new SnapshotLoader(connection)
                .require(List.of(VGPUNode.class, VGPUCapacity.class))
                .want(List.of(Node.class, KubeVirt.class))
                .wantInstallation()
                .cluster();
        List<TypeCapacity> types = TypeCapacity.all(cluster).stream()
                .filter(type -> !available || type.free() + type.creatable() > 0)
                .toList();
        String none = "No type is on offer. A GPU lists its types once it is enabled; see kubectl vgpu status.\n";
        output.print(new Types(types), () -> types.isEmpty() ? none : StatusText.types(types));
        return 0;
    }
}

package io.harvesterhci.vgpu.cli;

import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.client.Connection;
import io.harvesterhci.vgpu.client.Lookup;
import io.harvesterhci.vgpu.model.Text;
import io.harvesterhci.vgpu.view.Blocker;
import io.harvesterhci.vgpu.view.Sight;
import io.kubevirt.v1.VirtualMachineInstance;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "blockers",
        description = "Lists the VMs that hold a node's vGPUs. They cannot migrate, so stop them before maintenance.",
        footerHeading = "%nExamples:%n",
        footer = {"  kubectl vgpu blockers node1", "  kubectl vgpu blockers node1 -o json"})
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class BlockersCommand extends ClusterCommand {
    @Parameters(paramLabel = "NODE", description = "Its name.")
    String node;

    @Mixin
    Output output;

    record Blockers(String node, List<Blocker> blockers) {}

    @Override
    int run(Connection connection) throws IOException {
        Sight sight = new Lookup(connection)
                .require(List.of(VGPUNode.class))
                .want(List.of(Node.class, VirtualMachineInstance.class))
                .sight();
        String name = node.replaceFirst("^nodes?/", "");
        List<Blocker> blockers = Blocker.on(reportOf(sight.fleet(), name), sight);
        output.print(
                new Blockers(name, blockers),
                () -> blockers.isEmpty()
                        ? "Nothing holds a vGPU of node " + name + ".\n"
                        : Table.align(
                                List.of("HOLDER", "CLASS", "TYPES", "VGPUS"),
                                blockers.stream()
                                        .map(each -> Table.row(
                                                each.holder(),
                                                each.reclaimed() ? "reclaimed" : "regular",
                                                Text.some(each.types()),
                                                Text.some(each.vgpus())))));
        return 0;
    }
}

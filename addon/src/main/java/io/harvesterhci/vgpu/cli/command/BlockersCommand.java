package io.harvesterhci.vgpu.cli.command;

import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.cli.client.Connection;
import io.harvesterhci.vgpu.cli.client.SnapshotLoader;
import io.harvesterhci.vgpu.cli.output.Table;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.ClusterSnapshot;
import io.harvesterhci.vgpu.cluster.status.DrainBlocker;
import io.kubevirt.v1.VirtualMachine;
import io.kubevirt.v1.VirtualMachineInstance;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "blockers",
        description = "Lists the VMs that hold a node's vGPUs or devices. They cannot migrate, so stop them before"
                + " maintenance.",
        footer = {"  kubectl vgpu blockers node1", "  kubectl vgpu blockers node1 -o json"})
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class BlockersCommand extends ClusterCommand {
    @Parameters(paramLabel = "NODE", description = "Its name.")
    String node;

    record Blockers(String node, List<DrainBlocker> blockers) {}

    @Override
    protected int run(Connection connection) throws IOException {
        ClusterSnapshot snapshot = new SnapshotLoader(connection)
                .require(List.of(VGPUNode.class))
                .want(List.of(Node.class, VirtualMachine.class, VirtualMachineInstance.class))
                .wantDevices()
                .snapshot();
        String name = node.replaceFirst("^nodes?/", "");
        List<DrainBlocker> blockers = DrainBlocker.on(reportOf(snapshot.cluster(), name), snapshot);
        output.print(new Blockers(name, blockers), () -> textOf(name, blockers));
        return 0;
    }

    private static String textOf(String node, List<DrainBlocker> blockers) {
        if (blockers.isEmpty()) {
            return "Nothing holds a vGPU or device of node " + node + ".\n";
        }
        return new Table<>(blockers)
                .column("HOLDER", DrainBlocker::holder)
                .column("CLASS", each -> each.reclaimed() ? "reclaimed" : "regular")
                .column("TYPES", each -> Table.listed(each.types()))
                .column("VGPUS", each -> Table.listed(each.vgpus()))
                .column("DEVICES", each -> Table.listed(each.devices()))
                .text();
    }
}

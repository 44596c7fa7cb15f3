package io.harvesterhci.vgpu.cli.command;

import io.harvesterhci.vgpu.cli.client.Connection;
import io.harvesterhci.vgpu.cli.client.SnapshotLoader;
import io.harvesterhci.vgpu.cli.output.StatusText;
import io.harvesterhci.vgpu.cluster.doctor.check.Findings;
import io.harvesterhci.vgpu.cluster.doctor.finding.Audience;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.ClusterSnapshot;
import io.harvesterhci.vgpu.cluster.doctor.vm.WaitingVm;
import io.harvesterhci.vgpu.cluster.status.Overview;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "status",
        description = "Shows every GPU with its vGPUs, what is left, who waits, and what is wrong.",
        footer = {"  kubectl vgpu status", "  kubectl vgpu status node1 -o json"})
public final class StatusCommand extends ClusterCommand {
    @Parameters(paramLabel = "NODE", arity = "0..*", description = "Draws only these nodes.")
    List<String> nodes = new ArrayList<>();

    @Override
    protected int run(Connection connection) throws IOException {
        ClusterSnapshot snapshot = new SnapshotLoader(connection)
                .require(SnapshotLoader.OVERVIEW)
                .wantDiagnosis()
                .snapshot();
        for (String node : nodes) {
            reportOf(snapshot.cluster(), node);
        }
        Overview all = Overview.of(new Findings(snapshot, Audience.COMMAND_LINE, Instant.now()));
        List<Overview.NodeOverview> named = new ArrayList<>(all.nodes());
        named.removeIf(node -> !nodes.isEmpty() && !nodes.contains(node.name()));
        List<WaitingVm> waiting = new ArrayList<>(all.waiting());
        cluster.namespace().ifPresent(only -> waiting.removeIf(vm -> !only.equals(vm.namespace())));
        Overview shown =
                new Overview(named, all.types(), all.pools(), waiting, all.problems(), all.notes(), all.unchecked());
        output.print(shown, () -> new StatusText(colours()).of(shown));
        return 0;
    }
}

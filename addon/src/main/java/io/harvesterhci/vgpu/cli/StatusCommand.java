package io.harvesterhci.vgpu.cli;

import io.harvesterhci.vgpu.client.Connection;
import io.harvesterhci.vgpu.client.Lookup;
import io.harvesterhci.vgpu.view.Findings;
import io.harvesterhci.vgpu.view.Overview;
import io.harvesterhci.vgpu.view.Reader;
import io.harvesterhci.vgpu.view.Sight;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "status",
        description = "Shows every GPU with its vGPUs, what is left, who waits, and what is wrong.",
        footerHeading = "%nExamples:%n",
        footer = {"  kubectl vgpu status", "  kubectl vgpu status node1 -o json"})
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class StatusCommand extends ClusterCommand {
    @Parameters(paramLabel = "NODE", arity = "0..*", description = "Draws only these nodes.")
    List<String> nodes = new ArrayList<>();

    @Mixin
    Output output;

    @Override
    int run(Connection connection) throws IOException {
        Sight sight =
                new Lookup(connection).require(Lookup.OVERVIEW).wantDiagnosis().sight();
        for (String node : nodes) {
            reportOf(sight.fleet(), node);
        }
        Overview all = Overview.of(Findings.of(sight, Reader.COMMAND_LINE, Instant.now()));
        Overview shown = new Overview(
                all.nodes().stream()
                        .filter(node -> nodes.isEmpty() || nodes.contains(node.name()))
                        .toList(),
                all.types(),
                all.pools(),
                all.waiting().stream()
                        .filter(vm ->
                                cluster.namespace().map(vm.namespace()::equals).orElse(true))
                        .toList(),
                all.problems(),
                all.notes(),
                all.unchecked());
        output.print(shown, () -> new StatusText(ink()).of(shown));
        return 0;
    }
}

package io.harvesterhci.vgpu.cli;

import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.client.Connection;
import io.harvesterhci.vgpu.client.Lookup;
import io.harvesterhci.vgpu.view.PlanReport;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "plan",
        description = "Shows what pools would create, keep, remove and wait for if they were applied. Changes nothing.",
        footerHeading = "%nExamples:%n",
        footer = {"  kubectl vgpu plan -f pool.yaml"})
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class PlanCommand extends ClusterCommand {
    @Option(
            names = {"-f", "--filename"},
            paramLabel = "FILE",
            required = true,
            description = "VGPUPools, as for kubectl apply. - is standard input.")
    String file;

    @Mixin
    Output output;

    private List<VGPUPool> pools = List.of();

    @Override
    void checkUsage() throws IOException {
        pools = PoolFile.read(file);
    }

    @Override
    int run(Connection connection) throws IOException {
        PlanReport report = PlanReport.preview(
                Lookup.forPlan(connection, warning -> tell("vgpu: " + warning)), pools, Instant.now());
        output.print(report, () -> PlanTable.of(report));
        return 0;
    }
}

package io.harvesterhci.vgpu.cli.command;

import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.cli.client.Connection;
import io.harvesterhci.vgpu.cli.client.SnapshotLoader;
import io.harvesterhci.vgpu.cli.output.PlanTable;
import io.harvesterhci.vgpu.cli.poolfile.PoolFile;
import io.harvesterhci.vgpu.cluster.pool.PlanReport;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "plan",
        description = "Shows what pools would create, keep, remove and wait for if they were applied. Changes nothing.",
        footer = {"  kubectl vgpu plan -f pool.yaml"})
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class PlanCommand extends ClusterCommand {
    @Option(
            names = {"-f", "--filename"},
            paramLabel = "FILE",
            required = true,
            description = "VGPUPools, as for kubectl apply. - is standard input.")
    String file;

    private List<VGPUPool> pools = List.of();

    @Override
    protected void checkUsage() throws IOException {
        pools = PoolFile.read(file);
    }

    @Override
    protected int run(Connection connection) throws IOException {
        PlanReport report = PlanReport.preview(
                SnapshotLoader.forPlan(connection, warning -> tell("vgpu: " + warning)), pools, Instant.now());
        output.print(report, () -> PlanTable.of(report));
        return 0;
    }
}

package io.harvesterhci.vgpu.cli.command;

import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.cli.client.Connection;
import io.harvesterhci.vgpu.cli.client.SnapshotLoader;
import io.harvesterhci.vgpu.cli.output.PlanTable;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.pool.PlanReport;
import io.harvesterhci.vgpu.kube.convert.PoolSpecs;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "adopt",
        description = "Makes the vGPUs that were enabled by hand on a pool's GPUs the pool's own, and shows"
                + " the plan. No VM loses its vGPU, and surplus ones go once idle.",
        footer = {"  kubectl vgpu adopt desktops --dry-run", "  kubectl vgpu adopt desktops"})
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class AdoptCommand extends ClusterCommand {
    private static final String ADOPT = "{\"spec\":{\"otherVgpus\":\"Adopt\"}}";

    @Parameters(paramLabel = "POOL", description = "The pool, whose spec.otherVgpus becomes Adopt.")
    String name;

    @Option(names = "--dry-run", description = "Only shows the plan.")
    boolean dryRun;

    @Override
    protected int run(Connection connection) throws IOException {
        ClusterCache cluster = SnapshotLoader.forPlan(connection, warning -> tell("vgpu: " + warning));
        VGPUPool pool = cluster.pools()
                .pools()
                .get(name)
                .orElseThrow(() -> new IOException("there is no pool \"" + name + "\"; see kubectl get vgpupools"));
        VGPUPool adopting = new VGPUPool();
        adopting.setMetadata(pool.getMetadata());
        adopting.setSpec(pool.getSpec().adopting());
        PlanReport report = PlanReport.preview(cluster, List.of(adopting), Instant.now());
        output.print(report, () -> PlanTable.of(report));
        if (!dryRun) {
            VGPUPool written = connection
                    .write(client -> client.resource(pool).patch(PatchContext.of(PatchType.JSON_MERGE), ADOPT))
                    .result();
            if (!PoolSpecs.of(written).adopts()) {
                throw new IOException("the cluster's pools have no field otherVgpus; upgrade the add-on first");
            }
        }
        return 0;
    }
}

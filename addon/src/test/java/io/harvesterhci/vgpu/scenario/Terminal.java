package io.harvesterhci.vgpu.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.harvesterhci.vgpu.app.Run;
import io.harvesterhci.vgpu.cli.client.Connection;
import io.harvesterhci.vgpu.cli.client.SnapshotLoader;
import io.harvesterhci.vgpu.cluster.doctor.check.Findings;
import io.harvesterhci.vgpu.cluster.doctor.finding.Audience;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;

/** Runs the real command line against a {@link World} that has the add-on installed, as a user of some rights. */
final class Terminal implements AutoCloseable {
    private static final String PART = "namespace: harvester-system, labels: {app.kubernetes.io/name: harvester-vgpu,"
            + " app.kubernetes.io/component: %s}";
    private static final String READY = "status: {conditions: [{type: Ready, status: 'True'}]}";
    final WorldApi api;

    private final World world;
    private final Path kubeconfig;

    Terminal(World world, Path directory) throws IOException {
        this.world = world;
        api = new WorldApi(world);
        api.chart.edit(DaemonSet.class, "agent", "metadata: {%s}".formatted(PART.formatted("agent")));
        setManagerFlags("");
        api.chart.edit(
                Pod.class, "manager", "{metadata: {%s}, spec: {}, %s}".formatted(PART.formatted("manager"), READY));
        world.api.edit(
                Pod.class,
                "agent",
                "{metadata: {%s}, spec: {nodeName: node1}, %s}".formatted(PART.formatted("agent"), READY));
        kubeconfig = Files.writeString(directory.resolve("config"), api.kubeconfig());
    }

    void setManagerFlags(String flags) {
        api.chart.edit(
                Deployment.class,
                "manager",
                "{metadata: {%s}, spec: {template: {spec: {containers: [{args: [--passthrough=false, %s]}]}}}}"
                        .formatted(PART.formatted("manager"), flags));
    }

    /** The words of a command. {@code --context=tenant} or {@code viewer} chooses another user. */
    Run vgpu(String words) {
        api.reportAllocatable();
        return Run.of(Stream.concat(Arrays.stream(words.split(" ")), Stream.of("--kubeconfig=" + kubeconfig))
                .toArray(String[]::new));
    }

    JsonNode json(String words) {
        Run run = vgpu(words + " -o json");
        assertThat(run.output()).as(run.errors()).isNotEmpty();
        return FakeApiServer.yaml(run.output());
    }

    /** As the console of this user has them. */
    Findings inConsole(String user) throws IOException {
        api.reportAllocatable();
        try (Connection connection = Connection.open(kubeconfig, user, null)) {
            return new Findings(
                    new SnapshotLoader(connection)
                            .want(SnapshotLoader.OVERVIEW)
                            .wantDiagnosis()
                            .snapshot(),
                    Audience.CONSOLE,
                    world.harvester.clock.instant());
        }
    }

    @Override
    public void close() {
        api.close();
    }
}

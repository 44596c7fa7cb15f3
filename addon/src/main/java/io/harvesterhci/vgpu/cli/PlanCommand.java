package io.harvesterhci.vgpu.cli;

import static java.util.stream.Collectors.toSet;

import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.kube.Metadata;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.manager.pool.Survey;
import io.harvesterhci.vgpu.runtime.FleetReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "plan",
        description = "Shows what pools would create, keep, remove and wait for if they were applied. Changes nothing.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class PlanCommand implements Callable<Integer> {
    @Spec
    CommandSpec command;

    @Option(
            names = {"-f", "--filename"},
            paramLabel = "FILE",
            required = true,
            description = "VGPUPools, as for kubectl apply. - is standard input.")
    String file;

    @Option(names = "--kubeconfig", paramLabel = "FILE", description = "In place of $KUBECONFIG or ~/.kube/config.")
    @Nullable
    Path kubeconfig;

    @Option(names = "--context", paramLabel = "NAME", description = "In place of the current one.")
    @Nullable
    String context;

    @Mixin
    Output output;

    @Override
    public Integer call() throws IOException {
        List<VGPUPool> pools = PoolFile.read(file);
        Fleet fleet = FleetReader.read(
                kubeconfig, context, warning -> command.commandLine().getErr().println("vgpu: " + warning));
        Instant now = Instant.now();
        PlanReport report = PlanReport.of(
                Survey.preview(fleet, pools, time -> !time.isAfter(now)),
                pools.stream().map(Metadata::nameOf).collect(toSet()));
        output.print(report, report::toTable);
        return 0;
    }
}

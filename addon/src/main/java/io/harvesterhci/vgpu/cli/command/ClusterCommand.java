package io.harvesterhci.vgpu.cli.command;

import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.cli.client.Connection;
import io.harvesterhci.vgpu.cli.output.OutputFormat;
import io.harvesterhci.vgpu.cli.output.Subcommand;
import io.harvesterhci.vgpu.cli.output.TerminalColours;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.kube.object.Metadata;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** A command that works on the user's cluster, and prints a result. */
@Command(footerHeading = "%nExamples:%n")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public abstract class ClusterCommand extends Subcommand {

    @Mixin
    ClusterOptions cluster;

    @Mixin
    protected OutputFormat output;

    /** Returns the exit code. */
    protected abstract int run(Connection connection) throws IOException, InterruptedException;

    @Override
    public Integer call() throws IOException, InterruptedException {
        checkUsage();
        try (Connection connection = cluster.connect()) {
            return run(connection);
        }
    }

    /** Refuses what is wrong whatever the cluster, before one is looked for. */
    protected void checkUsage() throws IOException {}

    protected final TerminalColours colours() {
        return new TerminalColours(command.commandLine().getColorScheme().ansi().enabled());
    }

    static VGPUNode reportOf(ClusterCache cluster, String node) throws IOException {
        List<String> known =
                cluster.reports().list().stream().map(Metadata::nameOf).sorted().toList();
        return cluster.reports()
                .get(node)
                .orElseThrow(() -> new IOException("no agent has reported on a node \"" + node + "\""
                        + (known.isEmpty() ? "" : "; there are: " + Text.some(known))));
    }
}

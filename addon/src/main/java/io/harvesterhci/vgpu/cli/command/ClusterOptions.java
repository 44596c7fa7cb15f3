package io.harvesterhci.vgpu.cli.command;

import static java.util.Objects.requireNonNull;

import io.harvesterhci.vgpu.cli.client.Connection;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** kubectl's flags for choosing a cluster. They may stand before the command or after it. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class ClusterOptions {
    /** The name under which the root command has them. */
    public static final String MIXIN = "cluster";

    @Spec(Spec.Target.MIXEE)
    CommandSpec command;

    @Option(names = "--kubeconfig", paramLabel = "FILE", description = "In place of $KUBECONFIG or ~/.kube/config.")
    @Nullable
    Path kubeconfig;

    @Option(names = "--context", paramLabel = "NAME", description = "In place of the current one.")
    @Nullable
    String context;

    @Option(
            names = {"-n", "--namespace"},
            paramLabel = "NAME",
            description = "That of VMs. GPUs and pools have none.")
    @Nullable
    String namespace;

    public Connection connect() throws IOException {
        ClusterOptions outer = beforeTheCommand();
        return Connection.open(
                kubeconfig == null ? outer.kubeconfig : kubeconfig,
                context == null ? outer.context : context,
                namespace().orElse(null));
    }

    /** Only if it was given. */
    Optional<String> namespace() {
        return Optional.ofNullable(namespace == null ? beforeTheCommand().namespace : namespace);
    }

    private ClusterOptions beforeTheCommand() {
        return (ClusterOptions)
                requireNonNull(command.root().mixins().get(MIXIN)).userObject();
    }
}

package io.harvesterhci.vgpu.cli.command;

import io.harvesterhci.vgpu.cli.client.Connection;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** kubectl's flags for choosing a cluster. They may stand before the command or after it. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class ClusterOptions {
    /** The name under which every command has them. */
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
        return Connection.open(
                given(options -> options.kubeconfig).orElse(null),
                given(options -> options.context).orElse(null),
                namespace().orElse(null));
    }

    /** Only if it was given. */
    Optional<String> namespace() {
        return given(options -> options.namespace);
    }

    /** The one that stands last. */
    private <T> Optional<T> given(Function<ClusterOptions, @Nullable T> flag) {
        return Stream.iterate(command, Objects::nonNull, CommandSpec::parent)
                .flatMap(each -> Stream.ofNullable(each.mixins().get(MIXIN)))
                .flatMap(mixin -> Stream.ofNullable(flag.apply((ClusterOptions) mixin.userObject())))
                .findFirst();
    }
}

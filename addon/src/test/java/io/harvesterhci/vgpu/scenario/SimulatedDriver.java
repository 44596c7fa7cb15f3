package io.harvesterhci.vgpu.scenario;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.host.command.CommandResult;
import io.harvesterhci.vgpu.host.command.Shell;
import io.harvesterhci.vgpu.host.fs.HostException;
import io.harvesterhci.vgpu.host.nvidia.tools.DriverHealth;
import io.harvesterhci.vgpu.host.nvidia.tools.DriverLocator;
import io.harvesterhci.vgpu.lab.simulator.NvidiaHost;
import io.harvesterhci.vgpu.lab.simulator.NvidiaHost.DriverState;
import io.harvesterhci.vgpu.lab.simulator.NvidiaSmi;
import io.harvesterhci.vgpu.lab.simulator.Reply;
import io.harvesterhci.vgpu.lab.simulator.SriovManage;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Gives the product the simulator's tools, as a driver pod would. */
final class SimulatedDriver implements DriverLocator, DriverHealth {
    private static final Pattern ALLOWED =
            Pattern.compile(contentOf(new File("../deploy/chart/harvester-vgpu/files/driver-commands.txt"))
                    .strip()
                    .replace("ADDRESS", "[0-9a-f:.]{12}")
                    .replace('\n', '|'));

    private final Supplier<NvidiaHost> host;
    private final Consumer<Duration> wait;

    /** The arguments of each run of sriov-manage. */
    final List<String> scripts = new ArrayList<>();

    /** The arguments of each run of nvidia-smi. */
    final List<String> queries = new ArrayList<>();

    /** Runs each time that the driver is looked for. */
    Runnable beforeLookup = () -> {};

    /** Runs after each command, before the product learns how it ended. */
    Runnable afterCommand = () -> {};

    /** Its pod can go while the modules, and so sysfs, stay as they are. */
    boolean daemonRuns = true;

    /** Whether the driver's tools can be reached at all. */
    boolean reachable = true;

    /** The commands that never arrive, as when the API server is away. */
    Predicate<List<String>> cutsOff = arguments -> false;

    SimulatedDriver(Supplier<NvidiaHost> host, Consumer<Duration> wait) {
        this.host = host;
        this.wait = wait;
    }

    @Override
    public Optional<Shell> locate() throws HostException {
        beforeLookup.run();
        if (host.get().driver() == DriverState.STARTING) {
            throw new HostException(Reason.DRIVER_NOT_READY, "The driver is starting.");
        }
        return host.get().driver() == DriverState.STOPPED || !reachable ? Optional.empty() : Optional.of(this::run);
    }

    @Override
    public Optional<Finding> outage() {
        return daemonRuns && host.get().driver() == DriverState.READY
                ? Optional.empty()
                : Optional.of(Reason.DRIVER_NOT_READY.because("The driver pod is down."));
    }

    /** Takes {@code timeout -s KILL SECONDS PROGRAM ARGUMENT...}. */
    private CommandResult run(List<String> command, Duration limit) throws IOException {
        assertThat(String.join(" ", command.subList(4, command.size())))
                .as("a command that the chart's policy allows")
                .matches(ALLOWED);
        List<String> arguments = command.subList(5, command.size());
        if (cutsOff.test(arguments)) {
            throw new IOException("connection refused");
        }
        boolean script = command.get(4).endsWith("sriov-manage");
        (script ? scripts : queries).add(String.join(" ", arguments));
        Reply reply =
                script ? new SriovManage(host.get(), wait).run(arguments) : new NvidiaSmi(host.get()).run(arguments);
        afterCommand.run();
        if (reply.equals(Reply.HANGS)) {
            wait.accept(Duration.ofSeconds(Long.parseLong(command.get(3))));
            return new CommandResult(128 + 9, "");
        }
        return new CommandResult(reply.exitCode(), reply.output());
    }
}

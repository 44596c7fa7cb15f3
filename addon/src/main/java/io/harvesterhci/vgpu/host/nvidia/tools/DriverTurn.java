package io.harvesterhci.vgpu.host.nvidia.tools;

import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.device.PciAddress;
import io.harvesterhci.vgpu.host.command.CommandResult;
import io.harvesterhci.vgpu.host.command.Shell;
import io.harvesterhci.vgpu.host.fs.HostException;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The sole use of the driver's tools on a node, until it is closed. Each command has a time limit. */
public final class DriverTurn implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(DriverTurn.class);
    private static final String NVIDIA_SMI = "nvidia-smi";
    private static final Duration GRACE = Duration.ofSeconds(10);

    /** Questions come round again by themselves, so one that hangs must not keep the tools for long. */
    private static final Duration QUERY_LIMIT = Duration.ofSeconds(30);

    private static final int KILLED = 128 + 9;

    private final DriverLocator locator;
    private final Duration limit;
    private final Runnable onClose;

    private @Nullable Shell unusedShell;

    /** Fails if the driver's tools cannot be used now. */
    DriverTurn(DriverLocator locator, Duration limit, Runnable onClose) throws HostException, InterruptedException {
        this.locator = locator;
        this.limit = limit;
        this.onClose = onClose;
        unusedShell = locate();
    }

    /** The script can exit with 0 and do nothing, so the caller judges by sysfs and uses the result only to explain. */
    public CommandResult switchVfs(PciAddress gpu, boolean on) throws HostException, InterruptedException {
        List<String> arguments = List.of(on ? "-e" : "-d", gpu.toString());
        LOG.info("Running {} {}", DriverCommands.SRIOV_MANAGE, String.join(" ", arguments));
        return run(DriverCommands.SRIOV_MANAGE, arguments, limit, Reason.SCRIPT_FAILED);
    }

    CommandResult change(Reason onFailure, List<String> arguments) throws HostException, InterruptedException {
        LOG.info("Running {} {}", NVIDIA_SMI, String.join(" ", arguments));
        return run(NVIDIA_SMI, arguments, limit, onFailure);
    }

    CommandResult query(List<String> arguments) throws HostException, InterruptedException {
        LOG.debug("Running {} {}", NVIDIA_SMI, String.join(" ", arguments));
        return run(NVIDIA_SMI, arguments, Collections.min(List.of(limit, QUERY_LIMIT)), Reason.QUERY_FAILED);
    }

    @Override
    public void close() {
        onClose.run();
    }

    /** A driver pod can begin to stop between two commands, and then runs a sriov-manage of its own. */
    private Shell nextShell() throws HostException, InterruptedException {
        Shell shell = unusedShell == null ? locate() : unusedShell;
        unusedShell = null;
        return shell;
    }

    private Shell locate() throws HostException, InterruptedException {
        return locator.locate()
                .orElseThrow(() -> new HostException(
                        Reason.NO_DRIVER,
                        "No driver pod runs on this node, and the node has no " + DriverCommands.SRIOV_MANAGE
                                + ". Enable the nvidia-driver-toolkit add-on, or install NVIDIA's vGPU host driver."));
    }

    /** Hanging up on an exec does not end its process, so the limit has to be enforced where the command runs. */
    private CommandResult run(String program, List<String> arguments, Duration time, Reason onFailure)
            throws HostException, InterruptedException {
        List<String> command = Stream.concat(
                        Stream.of("timeout", "-s", "KILL", String.valueOf(time.toSeconds()), program),
                        arguments.stream())
                .toList();
        try {
            CommandResult result = nextShell().run(command, time.plus(GRACE));
            if (result.exitCode() == KILLED) {
                throw new IOException("killed, as happens after " + time.toSeconds() + " s; it " + result.describe());
            }
            return result;
        } catch (IOException e) {
            throw new HostException(
                    onFailure,
                    program.substring(program.lastIndexOf('/') + 1) + " did not finish: " + e.getMessage()
                            + ". Trying again; if it goes on hanging, see the kernel log and restart the driver.");
        }
    }
}

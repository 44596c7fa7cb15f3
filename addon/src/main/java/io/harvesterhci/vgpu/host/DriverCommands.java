package io.harvesterhci.vgpu.host;

import io.harvesterhci.vgpu.model.PciAddress;
import io.harvesterhci.vgpu.model.Reason;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The driver's tools. They lock the driver against each other, so they run one at a time on a node. */
public final class DriverCommands {
    static final String SRIOV_MANAGE = "/usr/lib/nvidia/sriov-manage";

    private static final Logger LOG = LoggerFactory.getLogger(DriverCommands.class);
    private static final Duration GRACE = Duration.ofSeconds(10);
    private static final int KILLED = 128 + 9;

    private final Lock turn = new ReentrantLock(true);
    private final DriverLocator locator;
    private final Duration limit;

    public DriverCommands(DriverLocator locator, Duration limit) {
        this.locator = locator;
        this.limit = limit;
    }

    /**
     * The script can exit with 0 and do nothing, so the caller judges by sysfs and uses the result only to explain.
     * The wait for its turn can be long, so it runs only if it is {@code stillRight} then; otherwise this is empty.
     */
    public Optional<CommandResult> switchVfs(PciAddress gpu, boolean on, BooleanSupplier stillRight)
            throws HostException, InterruptedException {
        List<String> command = List.of(SRIOV_MANAGE, on ? "-e" : "-d", gpu.toString());
        turn.lockInterruptibly();
        try {
            DriverShell shell = locator.locate()
                    .orElseThrow(() -> new HostException(
                            Reason.NO_DRIVER,
                            "No driver pod runs on this node, and the node has no " + SRIOV_MANAGE + ". Enable the"
                                    + " nvidia-driver-toolkit add-on, or install NVIDIA's vGPU host driver."));
            if (!stillRight.getAsBoolean()) {
                return Optional.empty();
            }
            LOG.info("Running {}", String.join(" ", command));
            CommandResult result = shell.run(limited(command), limit.plus(GRACE));
            if (result.exitCode() == KILLED) {
                throw new IOException("killed, as happens after " + limit.toSeconds() + " s; it " + result.describe());
            }
            return Optional.of(result);
        } catch (IOException e) {
            throw new HostException(Reason.SCRIPT_FAILED, "sriov-manage did not finish: " + e.getMessage() + ".");
        } finally {
            turn.unlock();
        }
    }

    /** Hanging up on an exec does not end its process, so the limit has to be enforced where the command runs. */
    private List<String> limited(List<String> command) {
        return Stream.concat(Stream.of("timeout", "-s", "KILL", String.valueOf(limit.toSeconds())), command.stream())
                .toList();
    }
}

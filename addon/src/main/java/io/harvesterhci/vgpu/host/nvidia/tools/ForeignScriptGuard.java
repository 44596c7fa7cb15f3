package io.harvesterhci.vgpu.host.nvidia.tools;

import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.host.command.Shell;
import io.harvesterhci.vgpu.host.fs.HostException;
import io.harvesterhci.vgpu.host.fs.HostFiles;
import io.harvesterhci.vgpu.host.kernel.Processes;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Keeps the driver's tools from us while a sriov-manage runs that no turn covers. An exec outlives the pod that asked
 * for it, so Harvester's controller or our own predecessor can leave one behind.
 */
public final class ForeignScriptGuard implements DriverLocator {
    private static final String SCRIPT = "sriov-manage";

    private final DriverLocator driver;
    private final Processes processes;
    private final Duration limit;
    private final InstantSource clock;
    private final Map<String, Instant> firstSeen = new TreeMap<>();

    /** A script that outlasts the limit is taken to hang, and its GPU must not stall the others for good. */
    public ForeignScriptGuard(DriverLocator driver, HostFiles files, Duration limit, InstantSource clock) {
        this.driver = driver;
        this.processes = new Processes(files);
        this.limit = limit;
        this.clock = clock;
    }

    @Override
    public Optional<Shell> locate() throws HostException, InterruptedException {
        Optional<Shell> shell = driver.locate();
        Optional<String> running = shell.flatMap(found -> oneWorthWaitingFor());
        if (running.isPresent()) {
            throw new HostException(
                    Reason.DRIVER_NOT_READY,
                    running.get() + ". Waiting for it to end, for " + limit.toSeconds() + " s at most.");
        }
        return shell;
    }

    private synchronized Optional<String> oneWorthWaitingFor() {
        Instant now = clock.instant();
        List<String> scripts = scripts();
        firstSeen.keySet().retainAll(scripts);
        scripts.forEach(script -> firstSeen.putIfAbsent(script, now));
        return firstSeen.entrySet().stream()
                .filter(seen -> now.isBefore(seen.getValue().plus(limit)))
                .map(Map.Entry::getKey)
                .findFirst();
    }

    /** Each in words. One that cannot be ruled out counts. */
    private List<String> scripts() {
        try {
            return processes.running(SCRIPT).stream()
                    .map(pid -> "Something else is running sriov-manage on this node, as process " + pid)
                    .toList();
        } catch (IOException e) {
            return List.of("Something else may be running sriov-manage on this node, whose /proc cannot be read");
        }
    }
}

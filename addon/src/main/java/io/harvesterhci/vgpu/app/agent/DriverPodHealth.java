package io.harvesterhci.vgpu.app.agent;

import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.host.command.Shell;
import io.harvesterhci.vgpu.host.nvidia.tools.DriverHealth;
import io.harvesterhci.vgpu.host.nvidia.tools.HostInstalledDriver;
import io.harvesterhci.vgpu.kube.reconcile.Store;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** Follows the node's driver pod on a thread of its own, so that no pass waits for an exec to learn how it is. */
final class DriverPodHealth implements DriverHealth {
    /** How often to look for the ready file, whose creation sends no event. */
    private static final Duration WHILE_LOADING = Duration.ofSeconds(1);

    /** How often to look for nvidia-vgpu-mgr, whose end sends none either. */
    private static final Duration OTHERWISE = Duration.ofSeconds(30);

    private final DriverPodSettings settings;
    private final Function<Pod, Shell> shells;
    private final HostInstalledDriver host;
    private final Semaphore changes = new Semaphore(0);

    /** The container in which the ready file was last seen. It is not asked for again. */
    private String loaded = "";

    /** The container beside which the daemon was last seen. Only there does its absence prove anything. */
    private String hadDaemon = "";

    private volatile Optional<Finding> outage = Optional.empty();

    DriverPodHealth(DriverPodSettings settings, Function<Pod, Shell> shells, HostInstalledDriver host) {
        this.settings = settings;
        this.shells = shells;
        this.host = host;
    }

    @Override
    public Optional<Finding> outage() {
        return outage;
    }

    void podChanged() {
        changes.release();
    }

    /** Returns only when the thread is interrupted. The store must be filled. */
    void follow(Store<Pod> pods, Runnable onChange) {
        try {
            while (true) {
                Optional<Finding> before = outage;
                Duration wait = check(pods.list());
                if (!outage.equals(before)) {
                    onChange.run();
                }
                if (changes.tryAcquire(wait.toMillis(), TimeUnit.MILLISECONDS)) {
                    changes.drainPermits();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Returns how long the next check may wait. */
    Duration check(List<Pod> pods) throws InterruptedException {
        Pod pod = DriverPods.choose(pods).orElse(null);
        Optional<Boolean> daemon = host.daemonRuns();
        if (pod == null) {
            outage = !daemon.orElse(true) && !host.isInstalled()
                    ? Optional.of(Reason.DRIVER_NOT_READY.because("No driver pod runs on this node, so no VM can open"
                            + " its vGPUs. Enable the nvidia-driver-toolkit add-on, or see why its pod is not here."))
                    : Optional.empty();
            return OTHERWISE;
        }
        return check(pod, daemon);
    }

    private Duration check(Pod pod, Optional<Boolean> daemon) throws InterruptedException {
        Optional<String> cause = DriverPods.whyNotRunning(pod, settings.container());
        if (daemon.orElse(false)) {
            hadDaemon = containersOf(pod);
        } else if (cause.isEmpty() && daemon.isPresent() && containersOf(pod).equals(hadDaemon)) {
            // The ready file outlives it.
            cause = Optional.of("its nvidia-vgpu-mgr has ended, and starts again only with the pod");
        }
        boolean probes =
                cause.isEmpty() && !daemon.orElse(false) && !containersOf(pod).equals(loaded);
        if (probes) {
            try {
                cause = DriverPods.whyNotLoaded(shells.apply(pod), settings);
            } catch (IOException e) {
                // A pod that cannot be entered, as while the API server is away, is no outage.
                outage = Optional.empty();
                return OTHERWISE;
            }
            loaded = cause.isEmpty() ? containersOf(pod) : "";
        }
        outage = cause.map(text -> DriverPods.waitingFor(pod, text));
        return probes && cause.isPresent() ? WHILE_LOADING : OTHERWISE;
    }

    private static String containersOf(Pod pod) {
        return pod.getMetadata().getUid()
                + pod.getStatus().getContainerStatuses().stream()
                        .map(ContainerStatus::getContainerID)
                        .toList();
    }
}

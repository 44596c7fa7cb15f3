package io.harvesterhci.vgpu.app.agent;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.ExecWatch;
import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.host.command.CommandOutput;
import io.harvesterhci.vgpu.host.command.CommandResult;
import io.harvesterhci.vgpu.host.command.Shell;
import io.harvesterhci.vgpu.host.fs.HostException;
import io.harvesterhci.vgpu.host.nvidia.tools.DriverLocator;
import io.harvesterhci.vgpu.kube.object.ObjectName;
import io.harvesterhci.vgpu.kube.reconcile.ReconcilePass;
import io.harvesterhci.vgpu.kube.runtime.ExecResultListener;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Finds the node's driver pod, and runs commands in it by exec. */
record DriverPods(KubernetesClient client, String nodeName, DriverPodSettings settings) implements DriverLocator {
    private static final Duration PROBE_LIMIT = Duration.ofSeconds(10);

    @Override
    public Optional<Shell> locate() throws HostException, InterruptedException {
        Pod pod = choose(list()).orElse(null);
        if (pod == null) {
            return Optional.empty();
        }
        Optional<String> cause = whyNotRunning(pod, settings.container());
        try {
            cause = cause.isPresent() ? cause : whyNotLoaded(shellOf(pod), settings);
        } catch (IOException e) {
            cause = Optional.of("it cannot be entered (" + e.getMessage() + ")");
        }
        if (cause.isPresent()) {
            throw new HostException(
                    Reason.DRIVER_NOT_READY, waitingFor(pod, cause.get()).message());
        }
        return Optional.of(shellOf(pod));
    }

    /** A pod that is being replaced gives way to its successor. */
    static Optional<Pod> choose(List<Pod> pods) {
        return pods.stream()
                .max(Comparator.comparing((Pod pod) -> !pod.isMarkedForDeletion())
                        .thenComparing(pod -> pod.getMetadata().getCreationTimestamp()));
    }

    static Optional<String> whyNotRunning(Pod pod, String container) {
        if (pod.isMarkedForDeletion()) {
            return Optional.of("it is stopping");
        }
        if (pod.getSpec().getContainers().stream()
                .noneMatch(each -> each.getName().equals(container))) {
            return Optional.of("it has no container " + container + "; check the chart's driver.container");
        }
        boolean ready = pod.getStatus().getContainerStatuses().stream()
                .anyMatch(status -> status.getName().equals(container) && Boolean.TRUE.equals(status.getReady()));
        return ready ? Optional.empty() : Optional.of("its container " + container + " is not ready");
    }

    /** Harvester's driver pod has no readiness probe, so Kubernetes calls it ready while the driver still builds. */
    static Optional<String> whyNotLoaded(Shell shell, DriverPodSettings settings)
            throws IOException, InterruptedException {
        if (settings.readyFile().isEmpty()) {
            return Optional.empty();
        }
        CommandResult probe = shell.run(List.of("test", "-e", settings.readyFile()), PROBE_LIMIT);
        return probe.exitCode() == 0
                ? Optional.empty()
                : Optional.of("it has not written " + settings.readyFile() + " yet");
    }

    static Finding waitingFor(Pod pod, String cause) {
        return Reason.DRIVER_NOT_READY.because(
                "Waiting for driver pod " + ObjectName.of(pod) + ": " + cause + ". If this lasts, see that pod's log.");
    }

    Shell shellOf(Pod pod) {
        return (command, limit) -> exec(pod, command, limit);
    }

    private List<Pod> list() throws HostException {
        try {
            return client.pods()
                    .inNamespace(settings.namespace())
                    .withLabelSelector(settings.selector())
                    .withField("spec.nodeName", nodeName)
                    .list()
                    .getItems();
        } catch (KubernetesClientException e) {
            throw new HostException(
                    Reason.DRIVER_NOT_READY, "Cannot look for the driver pod: " + ReconcilePass.describe(e));
        }
    }

    private CommandResult exec(Pod pod, List<String> command, Duration limit) throws IOException, InterruptedException {
        CommandOutput output = new CommandOutput();
        ExecResultListener end = new ExecResultListener();
        try (ExecWatch session = client.pods()
                .resource(pod)
                .inContainer(settings.container())
                .writingOutput(output)
                .writingError(output)
                .usingListener(end)
                .withReadyWaitTimeout(0)
                .exec(command.toArray(String[]::new))) {
            return output.endedWith(end.await(session, limit));
        } catch (KubernetesClientException e) {
            throw new IOException(ReconcilePass.describe(e), e);
        }
    }
}

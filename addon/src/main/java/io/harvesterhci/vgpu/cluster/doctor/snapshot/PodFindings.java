package io.harvesterhci.vgpu.cluster.doctor.snapshot;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.client.readiness.Readiness;
import io.harvesterhci.vgpu.cluster.doctor.finding.ChainLink;
import io.harvesterhci.vgpu.cluster.doctor.finding.ClusterFinding;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.object.ObjectName;
import java.util.Optional;

/** Says why a pod of the manager or of an agent is missing or not ready. */
public final class PodFindings {
    private static final String ENDED = "it has ended";

    private PodFindings() {}

    /** An agent that runs and is not ready still reports. */
    static Optional<ClusterFinding> whyNoAgentRunsOn(String node, ChartObjects chart) {
        Pod agent = chart.agentOn(node).orElse(null);
        if (agent == null) {
            return Optional.of(noAgentOn(node));
        }
        return whyNotRunning(agent).isPresent() ? unready(ChainLink.AGENTS, "AgentNotReady", agent) : Optional.empty();
    }

    public static ClusterFinding noAgentOn(String node) {
        return ChainLink.AGENTS.fault(
                "Node " + node,
                "NoAgent",
                "It has no agent, so nothing serves its vGPUs and devices, and its report is out of date.",
                "Let the add-on's agent.nodeSelector, affinity and tolerations include the node.");
    }

    public static Optional<ClusterFinding> unready(ChainLink link, String reason, Pod pod) {
        if (Readiness.isPodReady(pod)) {
            return Optional.empty();
        }
        Optional<String> stuck = whyNotRunning(pod);
        boolean hasLog = stuck.map(cause -> cause.startsWith("CrashLoop") || cause.startsWith(ENDED))
                .orElse(true);
        String command = hasLog ? " logs " : " describe pod ";
        String node = pod.getSpec().getNodeName();
        return Optional.of(link.fault(
                "Pod " + ObjectName.of(pod) + (node == null ? "" : " on " + node),
                reason,
                stuck.map(cause -> "It does not run: " + cause).orElse("It runs, and is not ready."),
                stuck.filter(cause -> cause.contains("Image")).isPresent()
                        ? "Correct the add-on's image values, or import the image on the node."
                        : "See kubectl -n " + pod.getMetadata().getNamespace() + command + Metadata.nameOf(pod)));
    }

    private static Optional<String> whyNotRunning(Pod pod) {
        PodStatus status = requireNonNullElse(pod.getStatus(), new PodStatus());
        for (ContainerStatus container : status.getContainerStatuses()) {
            ContainerState state = requireNonNullElse(container.getState(), new ContainerState());
            if (state.getTerminated() != null) {
                return Optional.of(ENDED + " with code " + state.getTerminated().getExitCode());
            }
            if (state.getWaiting() != null) {
                String message = state.getWaiting().getMessage();
                return Optional.of(state.getWaiting().getReason() + (message == null ? "" : ": " + message));
            }
        }
        return status.getConditions().stream()
                .filter(each -> "PodScheduled".equals(each.getType()) && each.getMessage() != null)
                .map(each -> each.getMessage())
                .findFirst();
    }
}

package io.harvesterhci.vgpu.cluster.doctor.snapshot;

import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.doctor.finding.Audience;
import io.harvesterhci.vgpu.cluster.doctor.finding.ChainLink;
import io.harvesterhci.vgpu.cluster.doctor.finding.ClusterFinding;
import io.harvesterhci.vgpu.kube.convert.Reports;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The cluster as one user can see it. A kind that could not be read has no objects in the cluster.
 *
 * @param installed empty if the add-on's own parts were not asked for
 * @param events the manager's
 * @param onlyNamespace the one to which the user's rights confine the VMs
 */
public record ClusterSnapshot(
        ClusterCache cluster,
        Map<Class<?>, Gap> gaps,
        Optional<ChartObjects> installed,
        List<Event> events,
        Optional<String> onlyNamespace) {
    /** Why a kind could not be read. */
    public enum Gap {
        FORBIDDEN,
        NO_SUCH_KIND;

        public String explain(Class<?> kind) {
            String plural = HasMetadata.getPlural(kind);
            boolean ours = kind.getPackage().equals(VGPUNode.class.getPackage());
            return this == FORBIDDEN
                    ? "you may not list " + plural + (ours ? "; ask for the ClusterRole harvester-vgpu-viewer" : "")
                    : "the cluster has no " + plural + (ours ? "; switch the add-on on first" : "");
        }
    }

    /** Why a node's report cannot be relied on, and an edit of its GPUs has no effect for now. */
    public Optional<ClusterFinding> whyStale(String node) {
        return outageOf(node)
                .or(() -> gaps.containsKey(Pod.class)
                        ? Optional.empty()
                        : installed.flatMap(chart -> PodFindings.whyNoAgentRunsOn(node, chart)));
    }

    /** Whether Helm is applying the Addon's spec, or has refused it. */
    public List<ClusterFinding> addonFindings(Audience reader, Instant now) {
        return installed.stream()
                .flatMap(chart -> chart.addon().stream())
                .flatMap(addon -> addon.helmFinding(reader, now).stream())
                .toList();
    }

    /** Why the node itself is out of service. Empty for a reader who may not see Nodes. */
    public Optional<ClusterFinding> outageOf(String node) {
        String subject = "Node " + node;
        if (cluster.nodes().get(node).isEmpty()) {
            Optional<Instant> until = cluster.reports().get(node).flatMap(Reports::keptUntil);
            return until.isEmpty() && cluster.nodes().list().isEmpty()
                    ? Optional.empty()
                    : Optional.of(ChainLink.KUBELET.fault(
                            subject,
                            "NodeGone",
                            "The Node was deleted. The settings of its GPUs are kept"
                                    + until.map(time -> " until " + time).orElse("") + ".",
                            "Let it join again under its name. If it is gone for good: kubectl annotate vgpunode "
                                    + node + " " + Keys.RETIRE_ANNOTATION + "=true"));
        }
        if (!cluster.isReady(node)) {
            return Optional.of(ChainLink.KUBELET.fault(
                    subject,
                    "NodeNotReady",
                    "The node is not ready, so no VM can start there, and its last report may be out of date.",
                    "Bring the node or its kubelet back. Its vGPUs return by themselves."));
        }
        if (cluster.reports().get(node).isPresent() && !cluster.isCurrent(node)) {
            return Optional.of(ChainLink.AGENTS.finding(
                    ClusterFinding.Severity.WAITING,
                    subject,
                    "NodeRebooted",
                    "The node has rebooted, and its agent has not reported since.",
                    "Wait a moment: its vGPUs return by themselves. If this lasts, check the node's agent."));
        }
        return Optional.empty();
    }

    public boolean has(Class<?> kind, Gap gap) {
        return gaps.get(kind) == gap;
    }

    /** Why the first of these kinds that could not be read is missing. */
    public Optional<String> gapAmong(Collection<? extends Class<?>> kinds) {
        return kinds.stream()
                .flatMap(kind -> Stream.ofNullable(gaps.get(kind)).map(gap -> gap.explain(kind)))
                .findFirst();
    }
}

package io.harvesterhci.vgpu.agent;

import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.VGPUNode.GpuEntry;
import io.harvesterhci.vgpu.features.NodeLabels;
import io.harvesterhci.vgpu.host.GpuHost;
import io.harvesterhci.vgpu.host.LabelSink;
import io.harvesterhci.vgpu.kube.Events;
import io.harvesterhci.vgpu.kube.Pass;
import io.harvesterhci.vgpu.model.Finding;
import io.harvesterhci.vgpu.model.Reason;
import io.harvesterhci.vgpu.model.Role;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Puts together what the node's report says beyond its cards, and hands the labels that follow from it on. */
final class NodeFacts {
    private static final Duration LABEL_CHECK = Duration.ofMinutes(1);

    private final AgentSettings.Features features;
    private final GpuHost host;
    private final Topology topology;
    private final LabelSink labels;
    private final LossLog losses;
    private final Events events;
    private Optional<String> lastFailure = Optional.empty();

    NodeFacts(
            AgentSettings.Features features,
            GpuHost host,
            Topology topology,
            LabelSink labels,
            LossLog losses,
            Events events) {
        this.losses = losses;
        this.features = features;
        this.host = host;
        this.topology = topology;
        this.labels = labels;
        this.events = events;
    }

    /** All of the status but its conditions. */
    VGPUNode.Status statusOf(List<GpuEntry> cards, Role role, List<String> warnings, @Nullable String bootId) {
        List<GpuEntry> gpus = topology.survey(cards);
        VGPUNode.Status status = new VGPUNode.Status(
                gpus.size(),
                Totals.count(gpus),
                Totals.types(gpus),
                gpus,
                List.of(),
                role.code(),
                warnings,
                featuresAs(role),
                host.driverVersion().orElse(null),
                topology.entries(),
                List.of(),
                bootId,
                losses.reportedWith(gpus),
                List.of());
        return status.with(List.of(), features.resources().byNumaNode(status), List.of());
    }

    /** It needs no API server, so the labels do not expire while that is away. Returns why it failed. */
    Optional<Finding> keepLabels(Pass pass, Node node, VGPUNode.Status status) {
        pass.comeBackIn(LABEL_CHECK);
        try {
            labels.keep(NodeLabels.of(status), pass.now());
            lastFailure = Optional.empty();
        } catch (IOException e) {
            String failure = "Cannot write the feature file for Node Feature Discovery (" + e
                    + "). Check the chart's nodeLabels.featureDir.";
            if (!lastFailure.equals(Optional.of(failure))) {
                events.warning(node, Reason.LABELS_NOT_WRITTEN.code(), failure);
            }
            lastFailure = Optional.of(failure);
        }
        return lastFailure.map(Reason.LABELS_NOT_WRITTEN::because);
    }

    private List<String> featuresAs(Role role) {
        List<String> names = new ArrayList<>();
        if (features.topology()) {
            names.add(VGPUNode.TOPOLOGY);
        }
        if (features.reclaim() && role == Role.OWNER) {
            names.add(VGPUNode.RECLAIM);
        }
        return names;
    }
}

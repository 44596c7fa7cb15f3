package io.harvesterhci.vgpu.cluster.doctor.check;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.ValidatingWebhook;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.doctor.finding.ChainLink;
import io.harvesterhci.vgpu.cluster.doctor.finding.ClusterFinding;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.ChartObjects;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.PodFindings;
import io.harvesterhci.vgpu.kube.convert.Reports;
import io.harvesterhci.vgpu.kube.object.Metadata;
import java.util.List;
import java.util.stream.Stream;

/** Checks that the add-on's manager, webhooks and agents are there and ready. */
final class ChartCheck {

    private ChartCheck() {}

    static Stream<ClusterFinding> ofAddon(ChartObjects chart) {
        return chart.isAbsent()
                ? Stream.of(ChainLink.ADDON.fault(
                        "harvester-vgpu",
                        "NotInstalled",
                        "The cluster has neither its manager nor its agents, so no VM can start on a vGPU.",
                        "Switch the harvester-vgpu add-on on, or install its chart."))
                : Stream.empty();
    }

    static Stream<ClusterFinding> ofManager(ChartObjects chart) {
        List<Pod> replicas = chart.managerPods();
        return replicas.isEmpty()
                ? Stream.of(ChainLink.MANAGER.fault(
                        "Deployment harvester-vgpu-manager",
                        "ManagerDown",
                        "It has no pod, so no new type is permitted, and pools stand still.",
                        "Scale it to one replica or more. If it has those, its Events say why no pod is made."))
                : replicas.stream()
                        .flatMap(pod -> PodFindings.unready(ChainLink.MANAGER, "ManagerNotReady", pod).stream());
    }

    static Stream<ClusterFinding> ofWebhooks(ChartObjects chart) {
        return chart.webhooks().stream()
                .filter(configuration -> configuration.getWebhooks().stream().anyMatch(ChartCheck::isUnreachable))
                .map(configuration -> ChainLink.WEBHOOKS.fault(
                        "ValidatingWebhookConfiguration " + Metadata.nameOf(configuration),
                        "NoCertificate",
                        "It lacks its certificate or its path, so every edit is admitted unchecked.",
                        "The manager sets both. Read its log, and let no other tool own clientConfig."));
    }

    /** The pods on a node that is down tell nothing. */
    static Stream<ClusterFinding> ofAgents(ChartObjects chart, ClusterCache cluster) {
        Stream<ClusterFinding> missing = cluster.nodes()
                .sortedByName()
                .filter(node -> needsAgent(cluster, node))
                .map(Metadata::nameOf)
                .filter(node -> chart.agentOn(node).isEmpty())
                .map(PodFindings::noAgentOn);
        Stream<ClusterFinding> unready = chart.agentPods().stream()
                .filter(pod -> !cluster.isDown(requireNonNullElse(pod.getSpec().getNodeName(), "")))
                .flatMap(pod -> PodFindings.unready(ChainLink.AGENTS, "AgentNotReady", pod).stream());
        return Stream.concat(missing, unready);
    }

    private static boolean isUnreachable(ValidatingWebhook webhook) {
        var client = webhook.getClientConfig();
        return requireNonNullElse(client.getCaBundle(), "").isEmpty()
                || (client.getService() != null && client.getService().getPath() == null);
    }

    private static boolean needsAgent(ClusterCache cluster, Node node) {
        return node.getMetadata().getLabels().containsKey(Keys.DRIVER_NEEDED_LABEL)
                || !cluster.gpusOn(Metadata.nameOf(node)).isEmpty()
                || cluster.reports()
                        .get(Metadata.nameOf(node))
                        .filter(Reports::hasPassthrough)
                        .isPresent();
    }
}

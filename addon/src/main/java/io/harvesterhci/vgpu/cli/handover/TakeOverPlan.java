package io.harvesterhci.vgpu.cli.handover;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.harvesterhci.vgpu.cli.client.Connection;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.doctor.finding.ChainLink;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.PodFindings;
import io.harvesterhci.vgpu.cluster.handover.HandBackHazards;
import io.harvesterhci.vgpu.cluster.handover.NodeDevices;
import io.harvesterhci.vgpu.cluster.handover.OwnedNodes;
import io.harvesterhci.vgpu.cluster.pcidevices.NodeOwnership;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.pcidevices.TakeOverStage;
import io.harvesterhci.vgpu.kube.scheduling.NodeRules;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Takes nodes over from pcidevices.
 *
 * @param nodes those that are waited for
 */
public record TakeOverPlan(List<String> nodes, OwnedNodesEdit edit, Outline outline) implements Handover {
    /** Without names, it is for every node, also those that join later. */
    public static TakeOverPlan of(Connection connection, Installation now, List<String> names) throws IOException {
        ClusterCache cluster = now.cluster();
        OwnedNodes wanted = names.isEmpty() ? OwnedNodes.ALL : now.chart().ownedNodes();
        for (Node node : now.nodes(names)) {
            wanted = wanted.with(cluster, node);
        }
        OwnedNodesEdit edit = OwnedNodesEdit.of(connection, now, wanted);
        Outline outline = edit.outline(connection);
        List<String> nodes = new ArrayList<>();
        for (Node node : now.nodes(names)) {
            String name = Metadata.nameOf(node);
            Optional<String> obstacle = whyNoAgentCanRunOn(node, now);
            if (obstacle.isEmpty()) {
                nodes.add(name);
                describe(name, now, outline);
            } else if (names.isEmpty()) {
                outline.notes().add(obstacle.get() + " It stays as it is until then.");
            } else {
                outline.refusals().add(obstacle.get());
            }
        }
        if (nodes.isEmpty() && names.isEmpty()) {
            outline.refusals().add("The agent can run on no node.");
        }
        if (names.isEmpty() && edit.isNeeded()) {
            outline.changes().add("A node that joins later is taken over as soon as its agent is ready.");
        }
        describeOtherNodes(nodes, cluster, outline);
        return new TakeOverPlan(nodes, edit, outline);
    }

    @Override
    public List<String> awaitedIn(Installation now) {
        return nodes.stream()
                .flatMap(node -> now.cluster().nodes().get(node).stream())
                .flatMap(node -> new ServingProgress(now.cluster(), node).awaited().stream())
                .toList();
    }

    /** What the agents of these nodes cannot serve for a cause of its own, which no wait would mend. */
    public List<String> faultsIn(Installation now) {
        return nodes.stream()
                .flatMap(node -> now.cluster().nodes().get(node).stream())
                .flatMap(node -> new ServingProgress(now.cluster(), node).faults().stream())
                .toList();
    }

    private static void describe(String node, Installation now, Outline outline) {
        ClusterCache cluster = now.cluster();
        NodeOwnership ownership = cluster.ownershipOf(node);
        if (ownership.isOwner() && ownership.stage() == TakeOverStage.TAKEN) {
            outline.notes().add("The add-on has " + node + " already.");
            return;
        }
        whyAgentIsNotReadyOn(node, now).ifPresent(outline.refusals()::add);
        List<String> unserved = new NodeDevices(cluster, node).needingPciDevices();
        if (!unserved.isEmpty() && !ownership.stage().keepsPciDevicesOff()) {
            outline.refusals()
                    .add("The agent on " + node + " has no passthrough, so nothing would serve " + Text.some(unserved)
                            + ". Set the add-on's passthrough.enabled to true.");
        }
        outline.changes()
                .add(
                        ownership.isOwner()
                                ? "pcidevices-controller is kept off " + node + ", which the add-on manages already."
                                : "pcidevices-controller leaves " + node
                                        + ", and the add-on adopts its devices as they are.");
        outline.notes().addAll(now.whatVmsKeepOn(node));
    }

    /** The first take-over edits pcidevices' DaemonSet. */
    private static void describeOtherNodes(List<String> taken, ClusterCache cluster, Outline outline) {
        List<Node> staying = cluster.nodes()
                .sortedByName()
                .filter(node -> !taken.contains(Metadata.nameOf(node)))
                .filter(node -> cluster.coexistence().ownershipOf(node).isDueToPciDevices())
                .toList();
        if (staying.isEmpty() || cluster.coexistence().avoidsTakenNodes()) {
            return;
        }
        outline.changes()
                .add("pcidevices-controller restarts once on "
                        + Text.some(staying.stream().map(Metadata::nameOf).toList()) + ".");
        HandBackHazards.ofRestartOn(cluster, staying.stream())
                .ifPresent(hazard -> outline.refusals().add("pcidevices-controller would " + hazard.inWords()));
    }

    private static Optional<String> whyNoAgentCanRunOn(Node node, Installation now) {
        String name = Metadata.nameOf(node);
        String start = "The agent cannot run on " + name + ": ";
        if (!now.cluster().isReady(name)) {
            return Optional.of(start + "the node is not ready. Bring it back.");
        }
        Optional<PodSpec> agent = now.chart().agents().stream()
                .filter(any -> now.chart().agentOn(name).isEmpty())
                .map(daemonSet -> daemonSet.getSpec().getTemplate().getSpec())
                .findFirst();
        if (agent.filter(pod -> !NodeRules.selects(pod, node)).isPresent()) {
            return Optional.of(start + "the add-on's agent.nodeSelector or agent.affinity leaves it out. Widen that.");
        }
        return agent.flatMap(pod -> NodeRules.repelling(pod, node).findFirst())
                .map(taint -> start + "it has the taint " + taint.getKey() + ". Add that to agent.tolerations.");
    }

    private static Optional<String> whyAgentIsNotReadyOn(String node, Installation now) {
        Pod agent = now.chart().agentOn(node).orElse(null);
        if (agent == null) {
            return Optional.of(node + " has no agent yet. If this lasts, see the Events of the agents' DaemonSet.");
        }
        return PodFindings.unready(ChainLink.AGENTS, "AgentNotReady", agent)
                .map(Installation::inWords)
                .or(() -> now.cluster().ownershipOf(node).reportedRole().isEmpty()
                        ? Optional.of("The agent on " + node + " has not reported yet. Try again in a moment.")
                        : Optional.empty());
    }
}

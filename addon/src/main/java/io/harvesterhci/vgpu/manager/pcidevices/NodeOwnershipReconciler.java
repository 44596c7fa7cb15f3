package io.harvesterhci.vgpu.manager.pcidevices;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.client.readiness.Readiness;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.handover.HandBackHazards;
import io.harvesterhci.vgpu.cluster.handover.Hazard;
import io.harvesterhci.vgpu.cluster.handover.NodeDevices;
import io.harvesterhci.vgpu.cluster.handover.OwnedNodes;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.object.ObjectName;
import io.harvesterhci.vgpu.kube.object.Patches;
import io.harvesterhci.vgpu.kube.pcidevices.PciDevicesDaemonSet;
import io.harvesterhci.vgpu.kube.pcidevices.TakeOverStage;
import io.harvesterhci.vgpu.kube.reconcile.ConditionTimer;
import io.harvesterhci.vgpu.kubevirt.Launchers;
import io.harvesterhci.vgpu.manager.pass.ManagerPass;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Moves each node to the {@link TakeOverStage} that {@code ownedNodes} asks for, as soon as that harms no VM. */
public final class NodeOwnershipReconciler {
    /** Long enough for an agent to start or to be replaced. */
    private static final Duration AGENT_GRACE = Duration.ofMinutes(1);

    /** A hazard may end with the edit of a VM, which starts no such pass. */
    private static final Duration RECHECK = Duration.ofSeconds(10);

    private final ConditionTimer obstacles = new ConditionTimer();

    public void reconcile(ManagerPass pass, OwnedNodes ownedNodes) {
        ClusterCache cluster = pass.cluster();
        Set<String> withAgent = cluster.nodesWithAgent(pod -> !Launchers.isFinished(pod));
        Set<String> withReadyAgent = cluster.nodesWithAgent(Readiness::isPodReady);
        for (Node node : cluster.nodes().list()) {
            String name = Metadata.nameOf(node);
            if (ownedNodes.selects(cluster, node)) {
                label(pass, node, whileChosen(pass, node, withReadyAgent.contains(name)));
            } else {
                label(pass, node, whileNotChosen(pass, node, withAgent.contains(name)));
            }
        }
        // The edit restarts every pod of the DaemonSet, so it waits until there is a node to keep them off.
        if (!cluster.coexistence().takenNodes().isEmpty()) {
            cluster.pciDevices().daemonSets().list().forEach(daemonSet -> keepOffTakenNodes(pass, daemonSet));
        }
        obstacles.endPass();
    }

    /** Not through the Addon's values: an upgrade resets those, while Helm leaves added fields alone. */
    private void keepOffTakenNodes(ManagerPass pass, DaemonSet daemonSet) {
        new PciDevicesDaemonSet(daemonSet).affinityOffOurNodes().ifPresent(affinity -> {
            ClusterCache cluster = pass.cluster();
            List<Node> staying = new ArrayList<>(cluster.nodes().list());
            staying.removeIf(node -> TakeOverStage.of(node).keepsPciDevicesOff());
            Optional<Hazard> hazard = HandBackHazards.ofRestartOn(cluster, staying.stream());
            if (hazard.isPresent()) {
                String cause = "pcidevices-controller stays on this node, because its other pods must restart"
                        + " first, and it would "
                        + hazard.get().inWords();
                cluster.nodes().list().stream()
                        .filter(node -> TakeOverStage.of(node).keepsPciDevicesOff())
                        .forEach(node -> warn(pass, node, "PassthroughInUse", cause));
                return;
            }

            ObjectNode patch = Patches.against(daemonSet);
            patch.withObject("/spec/template/spec").set("affinity", Patches.json(affinity));
            String message = "Added a node affinity that leaves out the nodes labelled " + Keys.OWNED_LABEL + ".";
            pass.patch("edit DaemonSet " + ObjectName.of(daemonSet), daemonSet, patch)
                    .ifPresent(written -> pass.events().normal(written, "KeptOffOwnedNodes", message));
        });
    }

    /** pcidevices stays where nobody would take its place, also for passthrough. */
    private TakeOverStage whileChosen(ManagerPass pass, Node node, boolean hasReadyAgent) {
        String name = Metadata.nameOf(node);
        if (!hasReadyAgent && pass.cluster().isReady(name) && obstacles.hasLasted(pass, name, AGENT_GRACE)) {
            String message = "ownedNodes selects this node, but no agent is ready on it."
                    + " Check its pod, and the chart's agent.nodeSelector.";
            warn(pass, node, "NoAgent", message);
        }
        if (TakeOverStage.of(node).keepsPciDevicesOff()) {
            return TakeOverStage.TAKEN;
        }
        List<String> passthrough = new NodeDevices(pass.cluster(), name).needingPciDevices();
        if (!passthrough.isEmpty()) {
            String message = "ownedNodes selects this node, but pcidevices-controller stays on it for "
                    + Text.some(passthrough)
                    + ", since the agent has no passthrough. Set the add-on's passthrough.enabled to true,"
                    + " or run kubectl vgpu hand-back " + name;
            warn(pass, node, "PassthroughInUse", message);
        }
        return hasReadyAgent && passthrough.isEmpty() ? TakeOverStage.TAKEN : TakeOverStage.NOT_TAKEN;
    }

    /** pcidevices is let in once it would do no harm. The label also holds off one that is installed later. */
    private TakeOverStage whileNotChosen(ManagerPass pass, Node node, boolean hasAgent) {
        String name = Metadata.nameOf(node);
        TakeOverStage stage = TakeOverStage.of(node);
        if (stage == TakeOverStage.NOT_TAKEN) {
            return stage;
        }
        TakeOverStage kept = stage == TakeOverStage.RETURNED ? stage : TakeOverStage.TAKEN;
        List<Hazard> hazards = HandBackHazards.on(pass.cluster(), name);
        if (!hazards.isEmpty()) {
            String message = "pcidevices-controller is still kept off this node, because it would "
                    + hazards.get(0).inWords();
            warn(pass, node, "HandBackBlocked", message);
            pass.comeBackIn(RECHECK);
            return kept;
        }
        Map<PCIDevice, ObjectNode> pins = HandBackHazards.pinsOn(pass.cluster(), name);
        if (!pins.isEmpty()) {
            pins.forEach((device, patch) ->
                    pass.patch("pin the name of PCIDevice " + Metadata.nameOf(device), device, patch));
            return kept;
        }
        boolean mayLetIn = !pass.cluster().coexistence().isPciDevicesInstalled() || agentHasLetGo(pass, node, hasAgent);
        return mayLetIn ? TakeOverStage.NOT_TAKEN : TakeOverStage.HANDING_BACK;
    }

    /** An agent that is not ready may still be writing, so only its word or its absence will do. */
    private boolean agentHasLetGo(ManagerPass pass, Node node, boolean hasAgent) {
        String name = Metadata.nameOf(node);
        if (!pass.cluster().ownershipOf(name).isReportedAsOwner()) {
            return true;
        }
        if (!hasAgent) {
            return obstacles.hasLasted(pass, name + " has no agent", AGENT_GRACE);
        }
        if (obstacles.hasLasted(pass, name + " is handed back", AGENT_GRACE)) {
            String message = "pcidevices-controller is still kept off this node, because the agent has not said that"
                    + " it has stopped. VMs may find no vGPU here meanwhile. Check its pod; if that cannot run,"
                    + " remove the node's label " + Keys.OWNED_LABEL + ".";
            warn(pass, node, "HandBackWaiting", message);
        }
        return false;
    }

    private void label(ManagerPass pass, Node node, TakeOverStage stage) {
        if (Objects.equals(stage.labelValue(), node.getMetadata().getLabels().get(Keys.OWNED_LABEL))) {
            return;
        }
        ObjectNode patch = Patches.against(node);
        Patches.labels(patch).put(Keys.OWNED_LABEL, stage.labelValue());
        Optional<Node> written = pass.patch("label Node " + Metadata.nameOf(node), node, patch);
        if (written.isEmpty()
                || stage.keepsPciDevicesOff() == TakeOverStage.of(node).keepsPciDevicesOff()) {
            return;
        }
        String reason = stage.keepsPciDevicesOff() ? "Owned" : "Released";
        String message = stage.keepsPciDevicesOff()
                ? "ownedNodes selects this node, so pcidevices-controller is kept off it."
                : "ownedNodes no longer selects this node, so pcidevices-controller may run on it.";
        pass.events().normal(written.get(), reason, message);
    }

    private void warn(ManagerPass pass, Node node, String reason, String message) {
        if (obstacles.isNew(pass, Metadata.nameOf(node) + " " + message)) {
            pass.events().warning(node, reason, message);
        }
    }
}

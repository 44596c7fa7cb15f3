package io.harvesterhci.vgpu.manager;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.client.readiness.Readiness;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.kube.ApiWriter;
import io.harvesterhci.vgpu.kube.Events;
import io.harvesterhci.vgpu.kube.Metadata;
import io.harvesterhci.vgpu.kube.ObjectName;
import io.harvesterhci.vgpu.kube.Pass;
import io.harvesterhci.vgpu.kube.Patches;
import io.harvesterhci.vgpu.kube.Patience;
import io.harvesterhci.vgpu.kube.Stock;
import io.harvesterhci.vgpu.kubevirt.Launchers;
import io.harvesterhci.vgpu.model.Reason;
import io.harvesterhci.vgpu.model.Role;
import io.harvesterhci.vgpu.model.Selector;
import io.harvesterhci.vgpu.model.Text;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Takes the chosen nodes from Harvester's own controller: labels them, and keeps its DaemonSet off that label. The
 * DaemonSet is edited and not the Addon's values, because an upgrade resets those and Helm leaves added fields alone.
 */
final class Handover {
    private static final String TRUE = "true";
    /** Long enough for an agent to start or to be replaced. */
    private static final Duration AGENT_GRACE = Duration.ofMinutes(1);

    private static final Set<String> LAYOUT_WAITS =
            Set.of(Reason.IN_USE.code(), Reason.LAYOUT_BLOCKED.code(), Reason.CHANGING_LAYOUT.code());

    private final Fleet fleet;
    private final Optional<Selector> ownedNodes;
    private final ApiWriter writer;
    private final Events events;
    private final Patience obstacles = new Patience();

    Handover(Fleet fleet, Optional<Selector> ownedNodes, ApiWriter writer, Events events) {
        this.fleet = fleet;
        this.ownedNodes = ownedNodes;
        this.writer = writer;
        this.events = events;
    }

    void reconcile(Pass pass) {
        List<Node> nodes = fleet.nodes().list();
        Set<String> withAgent = fleet.nodesWithAgent(pod -> !Launchers.isFinished(pod));
        Set<String> withReadyAgent = fleet.nodesWithAgent(Readiness::isPodReady);
        for (Node node : nodes) {
            String name = Metadata.nameOf(node);
            boolean chosen = ownedNodes
                    .filter(selector -> selector.matches(labelsOnceOurs(node)))
                    .isPresent();
            label(
                    pass,
                    node,
                    chosen
                            ? whileChosen(pass, node, withReadyAgent.contains(name))
                            : whileNotChosen(pass, node, withAgent.contains(name)));
        }
        obstacles.endPass();
        // The edit restarts every pod of the DaemonSet, so it waits until there is a node to keep them off.
        if (nodes.stream().anyMatch(Stock::isKeptOff)) {
            fleet.stock().daemonSets().list().forEach(daemonSet -> keepOff(pass, daemonSet));
        }
    }

    /** Stock stays where nobody would take its place, or where VMs need it for passthrough. */
    private @Nullable String whileChosen(Pass pass, Node node, boolean hasReadyAgent) {
        String name = Metadata.nameOf(node);
        if (!hasReadyAgent && fleet.isReady(name) && obstacles.hasLasted(pass, name, AGENT_GRACE)) {
            warn(
                    pass,
                    node,
                    "NoAgent",
                    "ownedNodes selects this node, but no agent is ready on it."
                            + " Check its pod, and the chart's agent.nodeSelector.");
        }
        if (Stock.isKeptOff(node)) {
            return TRUE;
        }
        List<String> passthrough = fleet.stock().needingControllerOn(name);
        if (!passthrough.isEmpty()) {
            warn(
                    pass,
                    node,
                    "PassthroughInUse",
                    "ownedNodes selects this node, but pcidevices-controller stays on it for "
                            + Text.some(passthrough)
                            + ". Delete such a claim, and set such a NIC's numVFs to 0; or leave the node out"
                            + " of ownedNodes.");
        }
        return hasReadyAgent && passthrough.isEmpty() ? TRUE : null;
    }

    /** Stock is let in once it would take no VM's vGPU. The label also holds off one that is installed later. */
    private @Nullable String whileNotChosen(Pass pass, Node node, boolean hasAgent) {
        if (!Stock.isKeptOff(node)) {
            return null;
        }
        if (Stock.RETURNED.equals(node.getMetadata().getLabels().get(Keys.OWNED_LABEL))
                && fleet.gpusOn(Metadata.nameOf(node)).stream()
                        .flatMap(VGPUNode.GpuEntry::vgpus)
                        .anyMatch(VGPUNode.VgpuEntry::used)) {
            warn(
                    pass,
                    node,
                    "HandBackBlocked",
                    "This node has registered again, and ownedNodes does not select it now. Put its labels back, or"
                            + " it goes to pcidevices-controller once none of its vGPUs is in use.");
            return Stock.RETURNED;
        }
        Optional<String> harm = PendingDisables.on(fleet, Set.of(Metadata.nameOf(node)))
                .map(slots -> "remove " + slots + ". Stop the VMs, or undo the disable.")
                .or(() -> harmToReclaimedOn(Metadata.nameOf(node)))
                .or(() -> harmToLayoutsOn(Metadata.nameOf(node)));
        if (harm.isPresent()) {
            warn(
                    pass,
                    node,
                    "HandBackBlocked",
                    "pcidevices-controller is still kept off this node, because it would " + harm.get());
            return TRUE;
        }
        return fleet.stock().controller().isEmpty() || agentHasLetGo(pass, node, hasAgent) ? null : Stock.HANDING_BACK;
    }

    /** The kubelet counts each name apart, so it would give a held one to a second VM. */
    private Optional<String> harmToReclaimedOn(String node) {
        List<String> slots = ReportedVgpu.on(fleet, List.of(node)).stream()
                .filter(vgpu -> vgpu.entry().reclaimed())
                .map(ReportedVgpu::name)
                .toList();
        return Optional.of("serve the reclaimed vGPUs " + Text.some(slots)
                        + " as regular ones. Stop their VMs, and have no pool lend any here.")
                .filter(harm -> !slots.isEmpty());
    }

    /** Stock recuts a card without asking who uses its instances. */
    private Optional<String> harmToLayoutsOn(String node) {
        List<String> waiting = fleet.gpusOn(node).stream()
                .filter(gpu -> gpu.mig() != null && gpu.vgpus().findAny().isPresent())
                .filter(gpu -> requireNonNull(gpu.mig())
                        .ready()
                        .map(Condition::getReason)
                        .filter(LAYOUT_WAITS::contains)
                        .isPresent())
                .map(gpu -> String.valueOf(gpu.name()))
                .toList();
        return waiting.isEmpty()
                ? Optional.empty()
                : Optional.of("change the MIG layout of " + Text.some(waiting)
                        + " under its vGPUs. Disable those, or undo the change.");
    }

    /** An agent that is not ready may still be writing, so only its word or its absence will do. */
    private boolean agentHasLetGo(Pass pass, Node node, boolean hasAgent) {
        String name = Metadata.nameOf(node);
        if (fleet.reportedRoleOf(name).filter(Role.OWNER::equals).isEmpty()) {
            return true;
        }
        if (!hasAgent) {
            return obstacles.hasLasted(pass, name + " has no agent", AGENT_GRACE);
        }
        if (obstacles.hasLasted(pass, name + " is handed back", AGENT_GRACE)) {
            warn(
                    pass,
                    node,
                    "HandBackWaiting",
                    "pcidevices-controller is still kept off this node, because the agent has not said that it has"
                            + " stopped. VMs may find no vGPU here meanwhile. Check its pod; if that cannot run,"
                            + " remove the node's label " + Keys.OWNED_LABEL + ".");
        }
        return false;
    }

    private void label(Pass pass, Node node, @Nullable String value) {
        if (Objects.equals(value, node.getMetadata().getLabels().get(Keys.OWNED_LABEL))) {
            return;
        }
        ObjectNode patch = Patches.against(node);
        Patches.labels(patch).put(Keys.OWNED_LABEL, value);
        pass.attempt("label Node " + Metadata.nameOf(node), () -> writer.patch(node, patch))
                .filter(written -> Stock.isKeptOff(written) != Stock.isKeptOff(node))
                .ifPresent(written -> {
                    if (Stock.isKeptOff(written)) {
                        events.normal(
                                written,
                                "Owned",
                                "ownedNodes selects this node, so pcidevices-controller is kept off it.");
                    } else {
                        events.normal(
                                written,
                                "Released",
                                "ownedNodes no longer selects this node, so pcidevices-controller may run on it.");
                    }
                });
    }

    private void warn(Pass pass, Node node, String reason, String message) {
        if (obstacles.isNew(pass, Metadata.nameOf(node) + " " + message)) {
            events.warning(node, reason, message);
        }
    }

    /** Harvester's controller sets the driver label only for the cards that it knows, which a T4 is not. */
    private Map<String, String> labelsOnceOurs(Node node) {
        Map<String, String> labels = new HashMap<>(node.getMetadata().getLabels());
        fleet.reports()
                .get(Metadata.nameOf(node))
                .map(VGPUNode::getStatus)
                .filter(DriverLabelReconciler::hasSharedGpu)
                .ifPresent(report -> labels.put(Keys.DRIVER_NEEDED_LABEL, TRUE));
        return labels;
    }

    private void keepOff(Pass pass, DaemonSet daemonSet) {
        new Stock(daemonSet).affinityOffOurNodes().ifPresent(affinity -> {
            ObjectNode patch = Patches.against(daemonSet);
            patch.withObject("/spec/template/spec").set("affinity", Patches.json(affinity));
            pass.attempt("edit DaemonSet " + ObjectName.of(daemonSet), () -> writer.patch(daemonSet, patch))
                    .ifPresent(written -> events.normal(
                            written,
                            "KeptOffOwnedNodes",
                            "Added a node affinity that leaves out the nodes labelled " + Keys.OWNED_LABEL + "."));
        });
    }
}

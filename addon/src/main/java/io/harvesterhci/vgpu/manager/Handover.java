package io.harvesterhci.vgpu.manager;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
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
import io.harvesterhci.vgpu.model.Selector;
import io.harvesterhci.vgpu.model.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Takes the chosen nodes from Harvester's own controller: labels them, and keeps its DaemonSet off that label. The
 * DaemonSet is edited and not the Addon's values, because an upgrade resets those and Helm leaves added fields alone.
 */
final class Handover {
    private static final String TRUE = "true";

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
        nodes.forEach(node -> label(pass, node));
        obstacles.endPass();
        // The edit restarts every pod of the DaemonSet, so it waits until there is a node to keep them off.
        if (ownedNodes.isPresent() && nodes.stream().anyMatch(Handover::isLabelled)) {
            fleet.stock().daemonSets().list().forEach(daemonSet -> keepOff(pass, daemonSet));
        }
    }

    private void label(Pass pass, Node node) {
        boolean chosen = ownedNodes
                .filter(selector -> selector.matches(labelsOnceOurs(node)))
                .isPresent();
        if (chosen == isLabelled(node) || (chosen && isNeededForPassthrough(pass, node))) {
            return;
        }
        ObjectNode patch = Patches.against(node);
        Patches.labels(patch).put(Keys.OWNED_LABEL, chosen ? TRUE : null);
        pass.attempt("label Node " + Metadata.nameOf(node), () -> writer.patch(node, patch))
                .ifPresent(written -> events.normal(
                        written,
                        chosen ? "Owned" : "Released",
                        chosen
                                ? "ownedNodes selects this node, so pcidevices-controller is kept off it."
                                : "ownedNodes no longer selects this node, so pcidevices-controller may run on it."));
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

    /** We pass nothing through, so the VMs of these claims would not start again. */
    private boolean isNeededForPassthrough(Pass pass, Node node) {
        List<String> claims = fleet.stock().passthroughOn(Metadata.nameOf(node)).stream()
                .map(Metadata::nameOf)
                .toList();
        if (!claims.isEmpty() && obstacles.isNew(pass, claims.toString())) {
            events.warning(
                    node,
                    "PassthroughInUse",
                    "ownedNodes selects this node, but pcidevices-controller stays on it for PCIDeviceClaim "
                            + Text.some(claims) + ". End that passthrough, or leave the node out of ownedNodes.");
        }
        return !claims.isEmpty();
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

    private static boolean isLabelled(Node node) {
        return node.getMetadata().getLabels().containsKey(Keys.OWNED_LABEL);
    }
}

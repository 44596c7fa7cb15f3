package io.harvesterhci.vgpu.manager;

import static java.util.stream.Collectors.groupingBy;

import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.kube.Events;
import io.harvesterhci.vgpu.kube.Metadata;
import io.harvesterhci.vgpu.kube.NodeChoice;
import io.harvesterhci.vgpu.kube.Pass;
import io.harvesterhci.vgpu.kube.Patience;
import java.util.List;
import java.util.Map;

/**
 * A VM with a vGPU cannot migrate, so it holds up a drain or an upgrade. A cordoned node is told which VMs those are.
 */
final class DrainWatch {
    private final Fleet fleet;
    private final Events events;
    private final Patience cordons = new Patience();

    DrainWatch(Fleet fleet, Events events) {
        this.fleet = fleet;
        this.events = events;
    }

    void reconcile(Pass pass) {
        List<Node> cordoned =
                fleet.nodes().list().stream().filter(NodeChoice::isCordoned).toList();
        Map<String, List<Holding>> byNode =
                cordoned.isEmpty() ? Map.of() : Holding.allIn(fleet).stream().collect(groupingBy(Holding::node));
        for (Node node : cordoned) {
            List<Holding> pins = byNode.get(Metadata.nameOf(node));
            if (pins != null && cordons.isNew(pass, Metadata.nameOf(node))) {
                events.warning(
                        node,
                        "PinnedByVMs",
                        "The node is cordoned, and these hold its vGPUs and cannot be moved: " + Holding.holdersOf(pins)
                                + ". Stop them before it is drained or upgraded.");
            }
        }
        cordons.endPass();
    }
}

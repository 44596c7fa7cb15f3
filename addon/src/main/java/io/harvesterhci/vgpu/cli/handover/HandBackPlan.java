package io.harvesterhci.vgpu.cli.handover;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.readiness.Readiness;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.cli.client.Connection;
import io.harvesterhci.vgpu.cluster.handover.HandBackHazards;
import io.harvesterhci.vgpu.cluster.handover.NodeDevices;
import io.harvesterhci.vgpu.cluster.handover.OwnedNodes;
import io.harvesterhci.vgpu.cluster.handover.UnservedDevices;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.pcidevices.TakeOverStage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Gives nodes back to pcidevices.
 *
 * @param nodes those that are waited for
 */
public record HandBackPlan(List<String> nodes, OwnedNodesEdit edit, Outline outline) implements Handover {
    /** Without names, it is for every node. */
    public static HandBackPlan of(Connection connection, Installation now, List<String> names) throws IOException {
        OwnedNodes wanted = names.isEmpty() ? OwnedNodes.NONE : now.chart().ownedNodes();
        for (Node node : now.nodes(names)) {
            wanted = wanted.without(now.cluster(), node);
        }
        HandBackPlan plan = of(connection, now, now.nodes(names), wanted);
        for (Node node : now.nodes(names)) {
            if (now.cluster().coexistence().successorOn(node).isPresent()) {
                UnservedDevices.on(now.cluster(), node)
                        .forEach(cause -> plan.outline().notes().add(cause + " Such a VM may not start again."));
                new NodeDevices(now.cluster(), Metadata.nameOf(node))
                        .nics()
                        .filter(nic -> Metadata.annotation(nic, Keys.VF_SETTINGS_ANNOTATION)
                                .isPresent())
                        .forEach(nic -> plan.outline()
                                .notes()
                                .add("The virtual functions of " + Metadata.nameOf(nic)
                                        + " lose their MAC addresses and trust with the next reboot."));
            }
        }
        return plan;
    }

    /** For a caller that has chosen the nodes, and a value that selects none of them. */
    public static HandBackPlan of(Connection connection, Installation now, List<Node> nodes, OwnedNodes wanted)
            throws IOException {
        OwnedNodesEdit edit = OwnedNodesEdit.of(connection, now, wanted);
        Outline outline = edit.outline(connection);
        List<String> awaited = new ArrayList<>();
        for (Node node : nodes) {
            String name = Metadata.nameOf(node);
            boolean isTaken = TakeOverStage.of(node).keepsPciDevicesOff();
            boolean isUp = now.cluster().isReady(name);
            if (isTaken || isUp) {
                awaited.add(name);
            }
            if (!isTaken) {
                outline.notes().add(name + " is not taken over.");
                continue;
            }
            if (!isUp && now.chart().agentOn(name).isPresent()) {
                outline.refusals()
                        .add(name + " is not ready, so its agent cannot let go. Bring it back, or delete the Node.");
            }
            outline.addAll(outlineFor(node, now));
        }
        return new HandBackPlan(awaited, edit, outline);
    }

    /** What it means for a node that is taken over to lose its label. */
    public static Outline outlineFor(Node node, Installation now) {
        String name = Metadata.nameOf(node);
        Outline outline = Outline.empty();
        outline.refusals().addAll(hazardsOn(name, now));
        if (now.cluster().coexistence().successorOn(node).isEmpty()) {
            outline.changes()
                    .add("pcidevices-controller is no longer kept off " + name
                            + ". None would run there, so the add-on goes on serving it.");
            return outline;
        }
        outline.changes().add("pcidevices-controller returns to " + name + ", and gets its devices as they are.");
        HandBackHazards.pinsOn(now.cluster(), name)
                .keySet()
                .forEach(device -> outline.changes()
                        .add("PCIDevice " + Metadata.nameOf(device) + " gets an override that keeps its name, "
                                + device.getStatus().resourceName() + "."));
        outline.notes().addAll(now.whatVmsKeepOn(name));
        return outline;
    }

    @Override
    public List<String> awaitedIn(Installation now) {
        return nodes.stream()
                .flatMap(node -> now.cluster().nodes().get(node).stream())
                .flatMap(node -> awaitedOn(node, now).stream())
                .toList();
    }

    private static List<String> awaitedOn(Node node, Installation now) {
        String name = Metadata.nameOf(node);
        TakeOverStage stage = TakeOverStage.of(node);
        if (stage == TakeOverStage.HANDING_BACK) {
            return List.of("The agent on " + name + " has yet to let go.");
        }
        if (stage.keepsPciDevicesOff()) {
            List<String> hazards = hazardsOn(name, now);
            return hazards.isEmpty() ? List.of("The manager has yet to hand " + name + " back.") : hazards;
        }
        boolean isDue = now.cluster().isReady(name)
                && now.cluster().coexistence().successorOn(node).isPresent();
        boolean runs = now.pciDevicesPods().stream()
                .anyMatch(pod -> name.equals(pod.getSpec().getNodeName())
                        && !pod.isMarkedForDeletion()
                        && Readiness.isPodReady(pod));
        return isDue && !runs ? List.of("pcidevices-controller has no ready pod on " + name + " yet.") : List.of();
    }

    private static List<String> hazardsOn(String node, Installation now) {
        return HandBackHazards.on(now.cluster(), node).stream()
                .map(hazard -> "On " + node + ", pcidevices-controller would " + hazard.inWords())
                .toList();
    }
}

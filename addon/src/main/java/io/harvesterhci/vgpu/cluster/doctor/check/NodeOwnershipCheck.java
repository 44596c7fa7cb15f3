package io.harvesterhci.vgpu.cluster.doctor.check;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.doctor.device.ClusterDevices;
import io.harvesterhci.vgpu.cluster.doctor.finding.Audience;
import io.harvesterhci.vgpu.cluster.doctor.finding.ChainLink;
import io.harvesterhci.vgpu.cluster.doctor.finding.ClusterFinding;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.ChartObjects;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.ClusterSnapshot;
import io.harvesterhci.vgpu.cluster.handover.HandBackHazards;
import io.harvesterhci.vgpu.cluster.handover.Hazard;
import io.harvesterhci.vgpu.cluster.handover.OwnedNodes;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.pcidevices.TakeOverStage;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The nodes that are not with the controller that {@code ownedNodes} chooses for them. */
final class NodeOwnershipCheck {
    private NodeOwnershipCheck() {}

    static Stream<ClusterFinding> in(ClusterSnapshot snapshot, Audience reader) {
        return snapshot.cluster().nodes().sortedByName().flatMap(node -> of(node, snapshot, reader).stream());
    }

    private static Optional<ClusterFinding> of(Node node, ClusterSnapshot snapshot, Audience reader) {
        String name = Metadata.nameOf(node);
        TakeOverStage stage = snapshot.cluster().coexistence().ownershipOf(node).stage();
        if (stage == TakeOverStage.HANDING_BACK) {
            return Optional.of(ChainLink.PCIDEVICES.fault(
                    "Node " + name,
                    "HandingBack",
                    "It is on its way back to pcidevices-controller, and neither that nor the add-on serves it.",
                    "If this lasts, check the node's agent. The Node's Events say what is waited for."));
        }
        ChartObjects installed = snapshot.installed().orElse(null);
        if (installed == null || installed.managers().isEmpty()) {
            return Optional.empty();
        }
        ClusterCache cluster = snapshot.cluster();
        if (installed.ownedNodes().selects(cluster, node)) {
            boolean isKeptOff =
                    stage.keepsPciDevicesOff() && !cluster.ownershipOf(name).isDueToPciDevices();
            return isKeptOff ? Optional.empty() : Optional.of(notTakenOver(name, snapshot, reader));
        }
        if (stage.keepsPciDevicesOff()) {
            return Optional.of(handBackBlocked(name, snapshot, reader));
        }
        if (installed.ownedNodes().equals(OwnedNodes.NONE)
                && cluster.ownershipOf(name).isCompanion()) {
            return Optional.of(ChainLink.PCIDEVICES.note(
                    "Node " + name,
                    "OnlyReporting",
                    "pcidevices-controller manages the devices there, and the add-on only reports. The next step is "
                            + reader.choose("kubectl vgpu take-over --all", "to take the nodes over."),
                    "Do that. It checks first and asks, and running VMs keep their devices."));
        }
        return Optional.empty();
    }

    private static ClusterFinding notTakenOver(String node, ClusterSnapshot snapshot, Audience reader) {
        return ChainLink.PCIDEVICES.fault(
                "Node " + node,
                "NotTakenOver",
                lastEventMessage(node, Set.of("PassthroughInUse", "NoAgent"), snapshot)
                        .orElse("ownedNodes selects it, and the add-on has not taken it over."),
                reader.choose(
                        "kubectl vgpu take-over " + node + " says what it needs, and kubectl vgpu hand-back " + node
                                + " leaves it out.",
                        "It needs a ready agent, with passthrough on if it has claims. See to that,"
                                + " or leave it out under Settings."));
    }

    /** A reader who may not see the objects would take them for missing, and so gets the manager's last word. */
    private static ClusterFinding handBackBlocked(String node, ClusterSnapshot snapshot, Audience reader) {
        boolean seesObjects = Stream.concat(
                        Stream.of(SRIOVGPUDevice.class, VGPUDevice.class), ClusterDevices.KINDS.stream())
                .noneMatch(kind -> snapshot.has(kind, ClusterSnapshot.Gap.FORBIDDEN));
        List<Hazard> hazards = seesObjects ? HandBackHazards.on(snapshot.cluster(), node) : List.of();
        String otherwise = "To keep the node, "
                + reader.choose("run kubectl vgpu take-over " + node, "select it again under Settings.");
        if (hazards.isEmpty()) {
            return ChainLink.PCIDEVICES.fault(
                    "Node " + node,
                    "HandBackBlocked",
                    lastEventMessage(node, Set.of("HandBackBlocked"), snapshot)
                            .orElse("ownedNodes no longer selects it, and the add-on still has it."),
                    reader.choose("kubectl vgpu hand-back " + node + " says", "The Node's Events say")
                            + " what is in the way. " + otherwise);
        }
        return ChainLink.PCIDEVICES.fault(
                "Node " + node,
                "HandBackBlocked",
                hazards.stream()
                        .map(Hazard::harm)
                        .collect(joining(
                                "; and ", "pcidevices-controller is still kept off it, because it would ", ".")),
                hazards.stream().map(Hazard::wayOut).distinct().collect(joining(" ", "", " " + otherwise)));
    }

    private static Optional<String> lastEventMessage(String node, Set<String> reasons, ClusterSnapshot snapshot) {
        return snapshot.events().stream()
                .filter(event -> "Node".equals(event.getInvolvedObject().getKind())
                        && node.equals(event.getInvolvedObject().getName())
                        && reasons.contains(String.valueOf(event.getReason())))
                .max(comparing(event -> String.valueOf(event.getMetadata().getCreationTimestamp())))
                .map(Event::getMessage);
    }
}

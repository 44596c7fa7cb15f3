package io.harvesterhci.vgpu.cli.handover;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.DeviceEntry;
import io.harvesterhci.vgpu.api.HasConditions;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.handover.NodeDevices;
import io.harvesterhci.vgpu.cluster.pcidevices.NodeOwnership;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.pcidevices.TakeOverStage;
import io.harvesterhci.vgpu.kube.scheduling.ResourceAmounts;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** How far the add-on is from serving a node that it is to have. */
record ServingProgress(ClusterCache cluster, Node node) {
    /** A vGPU or a device that is asked for, and the resource under which the kubelet should have it. */
    private record Served(String name, HasConditions state, Optional<String> resource) {
        boolean isOnItsWay() {
            return reason().map(found -> found.severity() == Reason.Severity.WAITING || found == Reason.NOT_REGISTERED)
                    .orElse(false);
        }

        Optional<Reason> reason() {
            return state.ready().map(Condition::getReason).flatMap(Reason::ofCode);
        }

        String inWords() {
            return name
                    + state.ready()
                            .map(ready -> ": " + ready.getReason() + ": " + ready.getMessage())
                            .orElse("");
        }
    }

    /** An agent says Owner only once pcidevices' pod has gone. */
    List<String> awaited() {
        String name = Metadata.nameOf(node);
        NodeOwnership ownership = cluster.coexistence().ownershipOf(node);
        if (ownership.stage() != TakeOverStage.TAKEN) {
            return List.of("The manager has yet to take " + name + ".");
        }
        if (!ownership.isOwner() || !cluster.isCurrent(name)) {
            return List.of("pcidevices-controller has yet to leave " + name + ", or the agent to say so.");
        }
        NodeDevices devices = new NodeDevices(cluster, name);
        List<String> awaited = new ArrayList<>();
        if (devices.agentHasPassthrough()) {
            devices.claimedByResource().values().stream()
                    .flatMap(List::stream)
                    .filter(device ->
                            devices.entryOf(device).flatMap(DeviceEntry::ready).isEmpty())
                    .forEach(device -> awaited.add("The agent has yet to adopt " + device + "."));
        }
        served().filter(Served::isOnItsWay).map(Served::inWords).forEach(awaited::add);
        served().flatMap(each -> each.resource().stream())
                .distinct()
                .filter(resource -> ResourceAmounts.allocatable(node, resource).signum() == 0)
                .forEach(resource -> awaited.add("The kubelet of " + name + " has yet to offer " + resource + "."));
        return awaited;
    }

    List<String> faults() {
        return served().filter(each -> each.reason().map(Reason::severity).equals(Optional.of(Reason.Severity.FAULT)))
                .map(Served::inWords)
                .toList();
    }

    private Stream<Served> served() {
        String name = Metadata.nameOf(node);
        Stream<Served> vgpus = cluster.gpusOn(name).stream()
                .flatMap(gpu -> gpu.slots().stream())
                .flatMap(slot -> Stream.ofNullable(slot.vgpu())
                        .map(vgpu -> new Served(
                                requireNonNullElse(slot.name(), slot.address()),
                                slot,
                                Optional.of(vgpu.resourceName()).filter(any -> vgpu.inService()))));
        Stream<Served> devices = new NodeDevices(cluster, name)
                .entries().stream()
                        .map(entry -> new Served(
                                entry.name(),
                                entry,
                                Optional.ofNullable(entry.resourceName()).filter(any -> entry.healthy())));
        return Stream.concat(vgpus, devices);
    }
}

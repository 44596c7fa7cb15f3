package io.harvesterhci.vgpu.lab.faults;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Promise 3 for what VMs go by: the kubelets' lists, the Nodes' allocatable and KubeVirt's permit list. */
final class ServiceCheck {
    private ServiceCheck() {}

    static Stream<String> mismatches(Sight sight) {
        List<String> faults = new ArrayList<>();
        JsonNode list = sight.get("KubeVirt", "kubevirt").at("/spec/configuration/permittedHostDevices");
        for (Host host : sight.hosts()) {
            checkKubelet(sight, host, faults);
            host.vgpus()
                    .filter(vgpu -> !permits(list, host, vgpu))
                    .forEach(vgpu -> faults.add(vgpu + " is not permitted"));
        }
        Set<String> needed = Stream.of(
                        sight.hosts().stream().flatMap(Host::vgpus).map(Host.Vgpu::type),
                        sight.all("VGPUDevice")
                                .filter(Json::isEnabled)
                                .map(slot -> slot.at("/spec/vGPUTypeName").asText()),
                        sight.all("VGPUPool").flatMap(pool -> PoolCheck.typesOf(pool.path("spec"))))
                .flatMap(types -> types)
                .map(Host::resourceOf)
                .collect(toSet());
        list.valueStream()
                .flatMap(JsonNode::valueStream)
                .filter(Neighbour::isTheAddons)
                .map(entry -> entry.path("resourceName").asText())
                .filter(Host::isOfVgpus)
                .filter(resource -> !needed.contains(resource.replace(Host.RECLAIMED, "")))
                .forEach(resource -> faults.add(resource + " is permitted, and nothing needs it"));
        // A pool rests from a node that a VM did not reach, and the end of that rest is part of the recovery.
        sight.all("VGPUCapacity")
                .filter(capacity -> capacity.toString().contains("did not get there"))
                .forEach(capacity -> faults.add(Json.name(capacity) + " still blames the scheduler"));
        return faults.stream();
    }

    private static void checkKubelet(Sight sight, Host host, List<String> faults) {
        JsonNode allocatable = sight.get("Node", host.node()).at("/status/allocatable");
        Set<String> awaited = sight.awaitedResources();
        Map<String, Host.Vgpu> byId = host.vgpus().collect(toMap(Host.Vgpu::id, vgpu -> vgpu));
        Set<String> resources = new TreeSet<>(host.advertised().keySet());
        allocatable
                .propertyStream()
                .map(Map.Entry::getKey)
                .filter(Neighbour::isTheAddons)
                .forEach(resources::add);
        resources.removeIf(resource -> !Host.isOfVgpus(resource));
        for (String resource : resources) {
            Set<String> ids = host.advertised().getOrDefault(resource, Set.of());
            if (!byId.keySet().containsAll(ids)) {
                faults.add(host.node() + " advertises " + ids + " as " + resource + ", and has " + byId.keySet());
            } else if (allocatable.path(resource).asInt() != ids.size()) {
                faults.add(host.node() + " has " + allocatable.path(resource) + " allocatable of " + resource + ids);
            } else if (awaited.contains(resource)
                    && !resource.endsWith(Host.RECLAIMED)
                    && ids.stream().anyMatch(id -> !requireNonNull(byId.get(id)).isOpen())) {
                faults.add("a VM waits for " + resource + ", which is free on " + host.node());
            }
        }
    }

    private static boolean permits(JsonNode list, Host host, Host.Vgpu vgpu) {
        List<JsonNode> entries = list.path(vgpu.isMdev() ? "mediatedDevices" : "pciHostDevices")
                .valueStream()
                .filter(entry -> entry.path("externalResourceProvider").asBoolean())
                .filter(entry -> vgpu.isMdev()
                        ? entry.path("mdevNameSelector").asText().equals(vgpu.type())
                        : Neighbour.isTheAddons(entry)
                                && Host.isOfVgpus(entry.path("resourceName").asText()))
                .toList();
        return !entries.isEmpty()
                && entries.stream()
                        .map(entry -> entry.path("resourceName").asText())
                        .toList()
                        .containsAll(host.namesOf(vgpu.id()));
    }
}

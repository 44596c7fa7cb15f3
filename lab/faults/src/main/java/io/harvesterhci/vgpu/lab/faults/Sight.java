package io.harvesterhci.vgpu.lab.faults;

import static java.util.stream.Collectors.toCollection;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** One look at a site. Each kind is listed once at most. */
final class Sight {
    private final Site site;
    private final List<Host> hosts;
    private final Map<String, List<JsonNode>> lists = new HashMap<>();

    Sight(Site site) {
        this.site = site;
        hosts = site.hosts();
    }

    List<Host> hosts() {
        return hosts;
    }

    Stream<JsonNode> all(String kind) {
        return lists.computeIfAbsent(kind, site::list).stream();
    }

    /** A missing node if there is none. */
    JsonNode get(String kind, String name) {
        return all(kind)
                .filter(object -> Json.name(object).equals(name))
                .findFirst()
                .orElse(MissingNode.getInstance());
    }

    /** Those of a card, by their names, which no fault can spoil. */
    List<JsonNode> slotsOf(String gpu) {
        return all("VGPUDevice")
                .filter(slot -> Seat.isSlotOf(gpu, Json.name(slot)))
                .toList();
    }

    /** A device's or a NIC's entry in its node's report, or a missing node. */
    JsonNode entryOf(Host host, String name) {
        return Json.entryIn(get("VGPUNode", host.node()).at("/status/devices"), name);
    }

    /** The VMs whose pods are on a node and ask for a resource. */
    List<String> vmsWith(Host host, String resource) {
        return all("Pod")
                .filter(pod -> pod.at("/spec/nodeName").asText().equals(host.node())
                        && pod.at("/spec/containers/0/resources/limits").has(resource))
                .map(pod -> pod.at("/metadata/ownerReferences/0/name").asText())
                .toList();
    }

    /** The resources that pods without a node ask for. */
    Set<String> awaitedResources() {
        return all("Pod")
                .filter(pod -> !pod.path("spec").has("nodeName")
                        && !pod.path("metadata").has("deletionTimestamp"))
                .flatMap(pod -> pod.at("/spec/containers/0/resources/limits")
                        .propertyStream()
                        .map(Map.Entry::getKey))
                .collect(toCollection(TreeSet::new));
    }
}

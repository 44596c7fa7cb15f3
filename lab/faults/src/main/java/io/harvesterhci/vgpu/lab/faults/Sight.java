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

    /** The vGPU resources that pods without a node ask for. */
    Set<String> awaitedResources() {
        return all("Pod")
                .filter(pod -> !pod.path("spec").has("nodeName")
                        && !pod.path("metadata").has("deletionTimestamp"))
                .flatMap(pod -> pod.at("/spec/containers/0/resources/limits")
                        .propertyStream()
                        .map(Map.Entry::getKey))
                .filter(resource -> resource.startsWith("nvidia.com/"))
                .collect(toCollection(TreeSet::new));
    }
}

package io.harvesterhci.vgpu.lab.harvester.stock;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.lab.harvester.kube.Cluster;
import io.harvesterhci.vgpu.lab.harvester.kube.Json;
import io.harvesterhci.vgpu.lab.harvester.kube.Kind;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The node that this pod runs on, and the objects that are about it. */
record LocalNode(String name, Cluster cluster) {
    String deviceName(String address) {
        return Names.device(name, address);
    }

    ObjectNode newObject(Kind kind, PciFunction function) {
        ObjectNode object = kind.named(deviceName(function.address()));
        object.withObject("/metadata/labels").put(Names.NODE_LABEL, name);
        return object;
    }

    Optional<ObjectNode> find(Kind kind, String address) {
        return cluster.find(kind, deviceName(address));
    }

    /** Claims have no node label, and PCIDevices have no spec. */
    List<ObjectNode> objects(Kind kind) {
        return cluster.all(kind).stream()
                .filter(object -> name.equals(
                        kind == Kind.CLAIM
                                ? Json.text(object, "/spec/nodeName")
                                : Json.label(object, Names.NODE_LABEL)))
                .toList();
    }

    /** The objects that stand for none of these functions. */
    List<ObjectNode> objectsWithout(Kind kind, List<PciFunction> functions) {
        Set<String> present = functions.stream()
                .map(function -> deviceName(function.address()))
                .collect(Collectors.toSet());
        return objects(kind).stream()
                .filter(object -> !present.contains(Json.name(object)))
                .toList();
    }
}

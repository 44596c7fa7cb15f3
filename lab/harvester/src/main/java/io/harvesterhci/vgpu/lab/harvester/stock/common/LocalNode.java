package io.harvesterhci.vgpu.lab.harvester.stock.common;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.lab.harvester.kube.Cluster;
import io.harvesterhci.vgpu.lab.harvester.kube.Json;
import io.harvesterhci.vgpu.lab.harvester.kube.Kind;
import io.harvesterhci.vgpu.lab.harvester.stock.host.PciFunction;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The node that this pod runs on, and the objects that are about it. */
public record LocalNode(String name, Cluster cluster) {
    public String deviceName(String address) {
        return Names.device(name, address);
    }

    public ObjectNode newObject(Kind kind, PciFunction function) {
        return newObject(kind, deviceName(function.address()));
    }

    public ObjectNode newObject(Kind kind, String objectName) {
        ObjectNode object = kind.named(objectName);
        object.withObject("/metadata/labels").put(Names.NODE_LABEL, name);
        return object;
    }

    public Optional<ObjectNode> find(Kind kind, String address) {
        return cluster.find(kind, deviceName(address));
    }

    /** Claims have no node label, and PCIDevices have no spec. */
    public List<ObjectNode> objects(Kind kind) {
        return cluster.all(kind).stream()
                .filter(object -> name.equals(
                        switch (kind) {
                            case CLAIM -> Json.text(object, "/spec/nodeName");
                            case USB_CLAIM -> Json.text(object, "/status/nodeName");
                            default -> Json.label(object, Names.NODE_LABEL);
                        }))
                .toList();
    }

    /** The objects that stand for none of these functions. */
    public List<ObjectNode> objectsWithout(Kind kind, List<PciFunction> functions) {
        Set<String> present = functions.stream()
                .map(function -> deviceName(function.address()))
                .collect(Collectors.toSet());
        return objects(kind).stream()
                .filter(object -> !present.contains(Json.name(object)))
                .toList();
    }
}

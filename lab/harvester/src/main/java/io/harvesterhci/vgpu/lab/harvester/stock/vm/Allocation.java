package io.harvesterhci.vgpu.lab.harvester.stock.vm;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.lab.harvester.kube.Json;
import io.harvesterhci.vgpu.lab.harvester.stock.common.DeviceList;
import io.harvesterhci.vgpu.lab.harvester.stock.common.Names;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/** The annotation that says which devices a VM was last given: object names, by list and resource. */
public final class Allocation {
    private final JsonNode details;

    private Allocation(JsonNode details) {
        this.details = details;
    }

    public static Allocation ofVm(JsonNode vm) {
        String text = Json.annotation(vm, Names.ALLOCATION);
        return new Allocation(text.isEmpty() ? Json.object() : Json.parse(text));
    }

    /** From a launcher's variables. {@code objectName} takes a device id. */
    public static Allocation ofLauncher(
            JsonNode instance, Map<String, String> variables, Function<String, String> objectName) {
        ObjectNode details = Json.object();
        for (DeviceList list : DeviceList.values()) {
            for (JsonNode device : list.ofInstance(instance)) {
                String resource = Json.text(device, "/deviceName");
                String ids = variables.get(list.variable(resource));
                if (ids != null) {
                    ArrayNode names =
                            details.withObjectProperty(list.annotationKey()).putArray(resource);
                    Arrays.stream(ids.split(",")).distinct().map(objectName).forEach(names::add);
                }
            }
        }
        return new Allocation(details);
    }

    public boolean names(DeviceList list, String object) {
        return details.path(list.annotationKey())
                .valueStream()
                .flatMap(JsonNode::valueStream)
                .anyMatch(name -> name.asText().equals(object));
    }

    /** Calls each of a VM's devices after the one that it really had. */
    public void renameDevices(ObjectNode vm) {
        for (DeviceList list : DeviceList.values()) {
            Map<String, Integer> used = new HashMap<>();
            for (JsonNode device : list.ofVm(vm)) {
                String resource = Json.text(device, "/deviceName");
                JsonNode name = details.path(list.annotationKey())
                        .path(resource)
                        .path(used.merge(resource, 1, Integer::sum) - 1);
                if (name.isTextual()) {
                    ((ObjectNode) device).set("name", name);
                }
            }
        }
    }

    public String text() {
        return details.toString();
    }
}

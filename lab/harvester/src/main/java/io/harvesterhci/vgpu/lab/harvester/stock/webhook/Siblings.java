package io.harvesterhci.vgpu.lab.harvester.stock.webhook;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.lab.harvester.kube.Cluster;
import io.harvesterhci.vgpu.lab.harvester.kube.Json;
import io.harvesterhci.vgpu.lab.harvester.kube.Kind;
import io.harvesterhci.vgpu.lab.harvester.stock.common.DeviceList;
import java.util.List;

/** Claims the other functions in the IOMMU groups of a new VM's devices, whatever the host does with them. */
record Siblings(Cluster cluster) {
    /** A JSON patch that adds them to the VM. One entry that names no claimed PCIDevice cancels the step. */
    ArrayNode claim(JsonNode vm) {
        ArrayNode patch = Json.object().arrayNode();
        List<String> named = DeviceList.HOST_DEVICES.ofVm(vm).stream()
                .map(entry -> Json.text(entry, "/name"))
                .toList();
        if (!named.stream()
                .allMatch(name -> cluster.find(Kind.PCI_DEVICE, name).isPresent()
                        && cluster.find(Kind.CLAIM, name).isPresent())) {
            return patch;
        }
        for (String name : named) {
            String group = group(cluster.find(Kind.PCI_DEVICE, name).orElseThrow());
            String user = Json.text(cluster.find(Kind.CLAIM, name).orElseThrow(), "/spec/userName");
            for (ObjectNode sibling : cluster.all(Kind.PCI_DEVICE)) {
                if (group(sibling).equals(group) && !named.contains(Json.name(sibling))) {
                    claimFor(user, sibling);
                    patch.addObject()
                            .put("op", "add")
                            .put("path", DeviceList.IN_VM + "/hostDevices/-")
                            .putObject("value")
                            .put("name", Json.name(sibling))
                            .put("deviceName", Json.text(sibling, "/status/resourceName"));
                }
            }
        }
        return patch;
    }

    private void claimFor(String user, ObjectNode device) {
        if (cluster.find(Kind.CLAIM, Json.name(device)).isEmpty()) {
            ObjectNode claim = Kind.CLAIM.named(Json.name(device));
            Json.addOwner(claim, device);
            claim.putObject("spec")
                    .put("address", Json.text(device, "/status/address"))
                    .put("nodeName", Json.text(device, "/status/nodeName"))
                    .put("userName", user);
            cluster.create(claim);
        }
    }

    private static String group(JsonNode device) {
        return Json.text(device, "/status/nodeName") + "/" + Json.text(device, "/status/iommuGroup");
    }
}

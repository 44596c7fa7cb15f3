package io.harvesterhci.vgpu.lab.harvester.stock;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.lab.harvester.kube.Cluster;
import io.harvesterhci.vgpu.lab.harvester.kube.Json;
import io.harvesterhci.vgpu.lab.harvester.kube.Kind;
import io.harvesterhci.vgpu.lab.harvester.kube.Round;
import java.util.List;

/** Keeps a PCIDevice for each of the node's NVIDIA functions. */
final class PciDeviceController {
    private final LocalNode node;
    private final Cluster cluster;

    PciDeviceController(LocalNode node) {
        this.node = node;
        this.cluster = node.cluster();
    }

    void reconcile(List<PciFunction> functions, Round round) {
        node.objectsWithout(Kind.PCI_DEVICE, functions).forEach(gone -> round.attempt(() -> cluster.delete(gone)));
        functions.forEach(function -> round.attempt(() -> describe(function)));
    }

    private void describe(PciFunction function) {
        ObjectNode device = node.find(Kind.PCI_DEVICE, function.address())
                .map(found -> cluster.edit(found, edited -> labelParent(edited, function)))
                .orElseGet(() -> create(function));
        String override = Json.annotation(device, Names.RESOURCE_OVERRIDE);
        String deviceId = function.id("device");
        // Stock takes the default name and the description from the PCI id database, which the lab lacks.
        cluster.setStatus(
                device,
                Json.object()
                        .put("address", function.address())
                        .put("nodeName", node.name())
                        .put("vendorId", function.id("vendor"))
                        .put("deviceId", deviceId)
                        .put("classId", function.id("class").substring(0, 4))
                        .put("iommuGroup", function.link("iommu_group"))
                        .put("kernelDriverInUse", function.link("driver"))
                        .put("description", "NVIDIA device " + deviceId)
                        .put("resourceName", override.isEmpty() ? "nvidia.com/" + deviceId : override));
    }

    private ObjectNode create(PciFunction function) {
        ObjectNode device = node.newObject(Kind.PCI_DEVICE, function);
        device.putObject("spec");
        labelParent(device, function);
        return cluster.create(device);
    }

    private void labelParent(ObjectNode device, PciFunction function) {
        if (function.isVf()) {
            device.withObject("/metadata/labels").put(Names.PARENT_LABEL, node.deviceName(function.parentAddress()));
        }
    }
}

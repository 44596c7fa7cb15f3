package io.harvesterhci.vgpu.lab.harvester.stock.passthrough;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.lab.harvester.kube.Cluster;
import io.harvesterhci.vgpu.lab.harvester.kube.Json;
import io.harvesterhci.vgpu.lab.harvester.kube.Kind;
import io.harvesterhci.vgpu.lab.harvester.kube.Round;
import io.harvesterhci.vgpu.lab.harvester.stock.common.Form;
import io.harvesterhci.vgpu.lab.harvester.stock.common.LocalNode;
import io.harvesterhci.vgpu.lab.harvester.stock.common.Names;
import io.harvesterhci.vgpu.lab.harvester.stock.host.Host;
import io.harvesterhci.vgpu.lab.harvester.stock.host.PciFunction;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Keeps a PCIDevice for each function but bridges, uplinks and NICs with VFs. The system disk's has one too. */
public final class PciDeviceController {
    private static final String BRIDGE = "0604";

    private final Form form;
    private final LocalNode node;
    private final Cluster cluster;
    private final Host host;

    public PciDeviceController(Form form, LocalNode node, Host host) {
        this.form = form;
        this.node = node;
        this.cluster = node.cluster();
        this.host = host;
    }

    public void reconcile(Round round) {
        Uplinks uplinks = new Uplinks(node);
        Set<String> hidden = host.nics().stream()
                .filter(nic -> uplinks.contains(nic) || nic.vfCount() > 0)
                .map(nic -> nic.function().address())
                .collect(Collectors.toSet());
        List<PciFunction> functions = host.functions().stream()
                .filter(function -> !hidden.contains(function.address())
                        && !function.classId().equals(BRIDGE))
                .toList();
        node.objectsWithout(Kind.PCI_DEVICE, functions).forEach(gone -> round.attempt(() -> cluster.delete(gone)));
        // Stock uses one map of labels for a whole scan, so a VF's leak onto whatever it creates next.
        ObjectNode labels = Json.object();
        for (PciFunction function : functions) {
            round.attempt(() -> describe(
                    node.find(Kind.PCI_DEVICE, function.address()).orElseGet(() -> create(function, labels)),
                    function));
        }
    }

    private ObjectNode create(PciFunction function, ObjectNode labels) {
        ObjectNode device = node.newObject(Kind.PCI_DEVICE, function);
        node.objects(Kind.NIC).stream()
                .filter(nic -> Json.texts(nic, "/status/vfPCIDevices").contains(Json.name(device)))
                .forEach(nic -> labels.put(Names.NIC_LABEL, Json.name(nic)));
        device.withObject("/metadata/labels").setAll(labels);
        device.withObject("/metadata/annotations").put(Names.FIRST_DRIVER, function.link("driver"));
        device.putObject("spec");
        return cluster.create(device);
    }

    /** The resource name is made anew each time, whatever the status had. */
    private void describe(ObjectNode found, PciFunction function) {
        ObjectNode device = cluster.edit(found, edited -> labelParentGpu(edited, function));
        String override = form.usesClaims() ? Json.annotation(device, Names.RESOURCE_OVERRIDE) : "";
        String vendorId = function.id("vendor");
        String deviceId = function.id("device");
        String classId = function.classId();
        String driver = function.link("driver");
        ObjectNode status = Json.object()
                .put("address", function.address())
                .put("nodeName", node.name())
                .put("vendorId", vendorId)
                .put("deviceId", deviceId)
                .put("classId", classId)
                .put("iommuGroup", function.link("iommu_group"))
                .put("description", PciIds.description(classId, vendorId, deviceId))
                .put("resourceName", override.isEmpty() ? PciIds.resourceName(vendorId, deviceId) : override);
        cluster.setStatus(device, driver.isEmpty() ? status : status.put("kernelDriverInUse", driver));
    }

    private void labelParentGpu(ObjectNode device, PciFunction function) {
        if (form.usesClaims() && function.isVf() && function.isNvidia()) {
            device.withObject("/metadata/labels").put(Names.PARENT_LABEL, node.deviceName(function.parentAddress()));
        }
    }
}

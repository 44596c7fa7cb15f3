package io.harvesterhci.vgpu.lab.harvester.stock.webhook;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.lab.harvester.kube.Json;
import io.harvesterhci.vgpu.lab.harvester.kube.Kind;
import io.harvesterhci.vgpu.lab.harvester.kube.View;
import io.harvesterhci.vgpu.lab.harvester.stock.common.DeviceList;
import io.harvesterhci.vgpu.lab.harvester.stock.common.Form;
import io.harvesterhci.vgpu.lab.harvester.stock.common.Names;
import io.harvesterhci.vgpu.lab.harvester.stock.vm.Allocation;
import java.util.Optional;

/** What stock's webhook refuses of devices and claims, on whichever node. A result is the reason. */
final class DeviceRules {
    private final Form form;
    private final View cluster;

    DeviceRules(Form form, View cluster) {
        this.form = form;
        this.cluster = cluster;
    }

    Optional<String> createClaim(JsonNode claim) {
        String name = Json.name(claim);
        Optional<ObjectNode> device = cluster.find(Kind.PCI_DEVICE, name);
        if (device.isEmpty()) {
            return Optional.of("there is no PCIDevice " + name);
        }
        if (Json.text(device.get(), "/status/iommuGroup").isEmpty()) {
            return Optional.of("PCIDevice " + name + " is in no IOMMU group");
        }
        return claimedUsbDevice(device.get()).or(() -> vgpuFunction(name));
    }

    private Optional<String> claimedUsbDevice(JsonNode controller) {
        return cluster.all(Kind.USB_CLAIM).stream()
                .filter(claim -> Json.text(claim, "/status/nodeName").equals(Json.text(controller, "/status/nodeName"))
                        && Json.text(claim, "/status/pciAddress").equals(Json.text(controller, "/status/address")))
                .findFirst()
                .map(claim -> Json.name(controller) + " is the controller of " + Json.name(claim));
    }

    private Optional<String> vgpuFunction(String name) {
        return cluster.all(Kind.PCI_DEVICE).stream()
                .filter(child -> form.usesClaims()
                        && Json.label(child, Names.PARENT_LABEL).equals(name))
                .findFirst()
                .map(child -> name + " is the parent of " + Json.name(child));
    }

    Optional<String> updateGpu(JsonNode before, JsonNode after) {
        if (!Json.isEnabled(before) || Json.isEnabled(after)) {
            return Optional.empty();
        }
        return after.at("/status/vGPUDevices")
                .valueStream()
                .flatMap(vgpu -> inUse(form.vgpuList(), vgpu.asText()).stream())
                .findFirst();
    }

    Optional<String> updateVgpu(JsonNode before, JsonNode after) {
        if (Json.isEnabled(before) == Json.isEnabled(after)) {
            return Optional.empty();
        }
        if (Json.isEnabled(before)) {
            return inUse(form.vgpuList(), Json.name(after));
        }
        String type = Json.text(after, "/spec/vGPUTypeName");
        return before.at("/status/availableTypes").has(type)
                ? Optional.empty()
                : Optional.of(Json.name(after) + " does not offer the type \"" + type + "\"");
    }

    /** A change between two counts above 0 passes, and then the kernel refuses it. */
    Optional<String> updateNic(JsonNode before, JsonNode after) {
        boolean disables = before.at("/spec/numVFs").asInt() != 0
                && after.at("/spec/numVFs").asInt() == 0;
        return disables ? claimedVf(after) : Optional.empty();
    }

    Optional<String> updateUsbClaim(JsonNode before, JsonNode after) {
        return Json.text(before, "/spec/userName").equals(Json.text(after, "/spec/userName"))
                ? Optional.empty()
                : Optional.of("the user of " + Json.name(after) + " cannot be changed");
    }

    Optional<String> delete(JsonNode object, String user) {
        if (form.isAtLeast(Form.V1_7) && hasLostItsNode(object)) {
            return Optional.empty();
        }
        String name = Json.name(object);
        return switch (Kind.of(object)) {
            case GPU -> Json.isEnabled(object) ? Optional.of(name + " is still enabled") : Optional.empty();
            case VGPU -> inUse(form.vgpuList(), name);
            case CLAIM -> inUse(DeviceList.HOST_DEVICES, name).or(() -> ownedByVgpu(object, user));
            case NIC -> claimedVf(object);
            case USB_DEVICE ->
                Optional.of(name + " is still enabled")
                        .filter(reason -> object.at("/status/enabled").asBoolean());
            case USB_CLAIM -> namedByVm(name);
            default -> Optional.empty();
        };
    }

    private Optional<String> claimedVf(JsonNode nic) {
        return Json.texts(nic, "/status/vfPCIDevices").stream()
                .filter(vf -> cluster.find(Kind.CLAIM, vf).isPresent())
                .findFirst()
                .map(vf -> Json.name(nic) + " has the claimed VF " + vf);
    }

    private Optional<String> namedByVm(String device) {
        return cluster.all(Kind.VM).stream()
                .filter(vm -> DeviceList.HOST_DEVICES.ofVm(vm).stream()
                        .anyMatch(entry -> Json.text(entry, "/name").equals(device)))
                .findFirst()
                .map(vm -> device + " is named by the VM " + Json.key(vm));
    }

    private boolean hasLostItsNode(JsonNode object) {
        return cluster.find(Kind.NODE, object.at("/spec/nodeName").asText(Json.text(object, "/status/nodeName")))
                .map(Json::isDeleting)
                .orElse(true);
    }

    private Optional<String> ownedByVgpu(JsonNode claim, String user) {
        return claim.at("/metadata/ownerReferences")
                .valueStream()
                .filter(owner -> Json.text(owner, "/kind").equals("VGPUDevice"))
                .filter(owner -> form.usesClaims() && !user.equals(Names.ACCOUNT))
                .findFirst()
                .map(owner -> Json.name(claim) + " belongs to a VGPUDevice");
    }

    /** Goes by the annotation alone, so a stopped VM counts. */
    private Optional<String> inUse(DeviceList list, String device) {
        return cluster.all(Kind.VM).stream()
                .filter(vm -> Allocation.ofVm(vm).names(list, device))
                .findFirst()
                .map(vm -> device + " is in use by the VM " + Json.key(vm));
    }
}

package io.harvesterhci.vgpu.lab.harvester.stock;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.lab.harvester.kube.Json;
import io.harvesterhci.vgpu.lab.harvester.kube.Kind;
import io.harvesterhci.vgpu.lab.harvester.kube.View;
import java.util.Optional;

/** What stock's webhook refuses of GPUs, vGPUs and claims, on whichever node. A result is the reason. */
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

    Optional<String> delete(JsonNode object, String user) {
        if (form.isAtLeast(Form.V1_7) && hasLostItsNode(object)) {
            return Optional.empty();
        }
        String name = Json.name(object);
        return switch (Kind.of(object)) {
            case GPU -> Json.isEnabled(object) ? Optional.of(name + " is still enabled") : Optional.empty();
            case VGPU -> inUse(form.vgpuList(), name);
            case CLAIM -> inUse(DeviceList.HOST_DEVICES, name).or(() -> ownedByVgpu(object, user));
            default -> Optional.empty();
        };
    }

    private boolean hasLostItsNode(JsonNode object) {
        return cluster.find(Kind.NODE, Json.text(object, "/spec/nodeName"))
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

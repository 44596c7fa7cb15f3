package io.harvesterhci.vgpu.lab.harvester.stock.webhook;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.lab.harvester.kube.Json;
import io.harvesterhci.vgpu.lab.harvester.kube.Kind;
import io.harvesterhci.vgpu.lab.harvester.kube.View;
import io.harvesterhci.vgpu.lab.harvester.stock.common.DeviceList;
import io.harvesterhci.vgpu.lab.harvester.stock.common.Form;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What stock's webhooks change and refuse in a VM that is created or updated. */
final class VmRules {
    private final Form form;
    private final View cluster;

    VmRules(Form form, View cluster) {
        this.form = form;
        this.cluster = cluster;
    }

    /**
     * A JSON patch, which from 1.8 moves the GPUs to the host devices. Like stock's it removes them by rising index,
     * and so does not apply to a VM that has several.
     */
    ArrayNode patch(JsonNode vm) {
        ArrayNode patch = Json.object().arrayNode();
        List<JsonNode> gpus = DeviceList.GPUS.ofVm(vm);
        if (form.usesClaims() && !gpus.isEmpty()) {
            if (DeviceList.HOST_DEVICES.ofVm(vm).isEmpty()) {
                patch.addObject()
                        .put("op", "add")
                        .put("path", DeviceList.IN_VM + "/hostDevices")
                        .putArray("value");
            }
            for (int index = 0; index < gpus.size(); index++) {
                patch.addObject().put("op", "remove").put("path", DeviceList.IN_VM + "/gpus/" + index);
                patch.addObject()
                        .put("op", "add")
                        .put("path", DeviceList.IN_VM + "/hostDevices/-")
                        .set("value", gpus.get(index).<ObjectNode>deepCopy().retain("name", "deviceName"));
            }
        }
        return patch;
    }

    Optional<String> refusal(JsonNode vm) {
        return unknownHostDevice(vm).or(() -> severalNodes(vm)).or(() -> unknownGpu(vm));
    }

    private Optional<String> unknownHostDevice(JsonNode vm) {
        Stream<String> known = hostDevices().map(device -> Json.text(device, "/status/resourceName"));
        return firstUnknown(DeviceList.HOST_DEVICES.ofVm(vm), known)
                .map(resource -> "no PCIDevice or USBDevice has the resource name " + resource);
    }

    private Stream<ObjectNode> hostDevices() {
        return Stream.concat(cluster.all(Kind.PCI_DEVICE).stream(), cluster.all(Kind.USB_DEVICE).stream());
    }

    private Optional<String> unknownGpu(JsonNode vm) {
        if (form.usesClaims()) {
            return Optional.empty();
        }
        Stream<String> known = cluster.all(Kind.VGPU).stream()
                .map(device -> form.resourceName(Json.text(device, "/status/configureVGPUTypeName")));
        return firstUnknown(DeviceList.GPUS.ofVm(vm), known)
                .map(resource -> "no configured vGPU has the resource name " + resource);
    }

    private Optional<String> severalNodes(JsonNode vm) {
        Set<String> nodes = DeviceList.HOST_DEVICES.ofVm(vm).stream()
                .flatMap(device ->
                        hostDevices().filter(object -> Json.name(object).equals(Json.text(device, "/name"))))
                .map(device -> Json.text(device, "/status/nodeName"))
                .collect(Collectors.toCollection(TreeSet::new));
        return nodes.size() > 1 ? Optional.of("the host devices are on several nodes: " + nodes) : Optional.empty();
    }

    private static Optional<String> firstUnknown(List<JsonNode> devices, Stream<String> known) {
        Set<String> resources = known.collect(Collectors.toSet());
        return devices.stream()
                .map(device -> Json.text(device, "/deviceName"))
                .filter(resource -> !resources.contains(resource))
                .findFirst();
    }
}

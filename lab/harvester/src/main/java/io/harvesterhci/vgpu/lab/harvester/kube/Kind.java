package io.harvesterhci.vgpu.lab.harvester.kube;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import java.util.Arrays;
import java.util.Locale;

/** The kinds that the stand-ins work with. */
public enum Kind {
    ADDON("harvesterhci.io", "v1beta1", "Addon", true),
    GPU("devices.harvesterhci.io", "v1beta1", "SRIOVGPUDevice", false),
    VGPU("devices.harvesterhci.io", "v1beta1", "VGPUDevice", false),
    LAYOUT("devices.harvesterhci.io", "v1beta1", "MigConfiguration", false),
    PCI_DEVICE("devices.harvesterhci.io", "v1beta1", "PCIDevice", false),
    CLAIM("devices.harvesterhci.io", "v1beta1", "PCIDeviceClaim", false),
    USB_DEVICE("devices.harvesterhci.io", "v1beta1", "USBDevice", false),
    USB_CLAIM("devices.harvesterhci.io", "v1beta1", "USBDeviceClaim", false),
    NIC("devices.harvesterhci.io", "v1beta1", "SRIOVNetworkDevice", false),
    DEVICE_NODE("devices.harvesterhci.io", "v1beta1", "Node", false),
    VLAN_CONFIG("network.harvesterhci.io", "v1beta1", "VlanConfig", false),
    KUBEVIRT("kubevirt.io", "v1", "KubeVirt", true),
    VM("kubevirt.io", "v1", "VirtualMachine", true),
    VMI("kubevirt.io", "v1", "VirtualMachineInstance", true),
    NODE("", "v1", "Node", false);

    private final String group;
    private final String version;
    private final String kind;
    private final boolean namespaced;

    Kind(String group, String version, String kind, boolean namespaced) {
        this.group = group;
        this.version = version;
        this.kind = kind;
        this.namespaced = namespaced;
    }

    public static Kind of(JsonNode object) {
        String name = object.path("kind").asText();
        return Arrays.stream(values())
                .filter(each -> each.kind.equals(name) && each.apiVersion().equals(Json.text(object, "/apiVersion")))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("Unknown kind " + name));
    }

    /** A new object that has only its name. */
    public ObjectNode named(String name) {
        ObjectNode object = Json.object().put("apiVersion", apiVersion()).put("kind", kind);
        object.putObject("metadata").put("name", name);
        return object;
    }

    private String apiVersion() {
        return group.isEmpty() ? version : group + "/" + version;
    }

    ResourceDefinitionContext definition() {
        return new ResourceDefinitionContext.Builder()
                .withGroup(group)
                .withVersion(version)
                .withKind(kind)
                .withPlural(kind.toLowerCase(Locale.ROOT) + "s")
                .withNamespaced(namespaced)
                .build();
    }
}

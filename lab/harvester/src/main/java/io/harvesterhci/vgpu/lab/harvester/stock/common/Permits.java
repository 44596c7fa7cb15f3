package io.harvesterhci.vgpu.lab.harvester.stock.common;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.lab.harvester.kube.Cluster;
import io.harvesterhci.vgpu.lab.harvester.kube.Json;
import io.harvesterhci.vgpu.lab.harvester.kube.Kind;
import java.util.function.Predicate;

/** Edits KubeVirt's permitted devices. Like stock, it takes away only the entries of USB devices. */
public final class Permits {
    private static final String LISTS = "/spec/configuration/permittedHostDevices/";

    private final Cluster cluster;

    public Permits(Cluster cluster) {
        this.cluster = cluster;
    }

    public void addMdev(String type, String resource) {
        ObjectNode entry = entry(resource).put("mdevNameSelector", type);
        add("mediatedDevices", entry, entry::equals);
    }

    public void addPciDevice(String vendorAndDevice, String resource) {
        add("pciHostDevices", entry(resource).put("pciVendorSelector", vendorAndDevice), isFor(resource));
    }

    public void addUsbDevice(String vendor, String product, String resource) {
        ObjectNode entry = entry(resource);
        entry.putArray("selectors").addObject().put("vendor", vendor).put("product", product);
        add("usb", entry, isFor(resource));
    }

    public void removeUsbDevice(String resource) {
        cluster.edit(kubeVirt(), edited -> {
            if (edited.at(LISTS + "usb") instanceof ArrayNode entries) {
                entries.removeIf(isFor(resource));
            }
        });
    }

    private static Predicate<JsonNode> isFor(String resource) {
        return entry -> Json.text(entry, "/resourceName").equals(resource);
    }

    private ObjectNode kubeVirt() {
        return cluster.find(Kind.KUBEVIRT, Names.NAMESPACE + "/kubevirt").orElseThrow();
    }

    private static ObjectNode entry(String resource) {
        return Json.object().put("resourceName", resource).put("externalResourceProvider", true);
    }

    private void add(String list, ObjectNode entry, Predicate<JsonNode> isSame) {
        cluster.edit(kubeVirt(), kubeVirt -> {
            ArrayNode entries = kubeVirt.withArray(LISTS + list);
            if (entries.valueStream().noneMatch(isSame)) {
                entries.add(entry);
            }
        });
    }
}

package io.harvesterhci.vgpu.lab.harvester.stock;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.lab.harvester.kube.Cluster;
import io.harvesterhci.vgpu.lab.harvester.kube.Json;
import io.harvesterhci.vgpu.lab.harvester.kube.Kind;
import java.util.function.Predicate;

/** Adds to KubeVirt's permitted devices. Like stock, it never takes an entry away. */
final class Permits {
    private final Cluster cluster;

    Permits(Cluster cluster) {
        this.cluster = cluster;
    }

    void addMdev(String type, String resource) {
        ObjectNode entry = entry(resource).put("mdevNameSelector", type);
        add("mediatedDevices", entry, entry::equals);
    }

    void addPciDevice(String vendorAndDevice, String resource) {
        add(
                "pciHostDevices",
                entry(resource).put("pciVendorSelector", vendorAndDevice),
                other -> Json.text(other, "/resourceName").equals(resource));
    }

    private static ObjectNode entry(String resource) {
        return Json.object().put("resourceName", resource).put("externalResourceProvider", true);
    }

    private void add(String list, ObjectNode entry, Predicate<JsonNode> isSame) {
        cluster.edit(cluster.find(Kind.KUBEVIRT, Names.NAMESPACE + "/kubevirt").orElseThrow(), kubeVirt -> {
            ArrayNode entries = kubeVirt.withArray("/spec/configuration/permittedHostDevices/" + list);
            if (entries.valueStream().noneMatch(isSame)) {
                entries.add(entry);
            }
        });
    }
}

package io.harvesterhci.vgpu.lab.faults;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Someone else who keeps entries in the KubeVirt object and on the Nodes. */
public final class Neighbour {
    private static final String LIST = "/spec/configuration/permittedHostDevices";

    /** Its own, which the add-on could most easily take for the add-on's. */
    private static final Set<String> LOOKALIKES =
            Set.of("nvidia.com/gpu", "nvidia.com/GA102GL_A10", "nvidia.com/GRID_P40-2Q");

    private final Site site;
    private final Dice dice;
    private final Ledger ledger;
    private ObjectNode entries = JsonNodeFactory.instance.objectNode();
    private int edits;

    public Neighbour(Site site, Dice dice, Ledger ledger) {
        this.site = site;
        this.dice = dice;
        this.ledger = ledger;
    }

    /** Replaces its entries, or sets keys of a Node, and leaves the add-on's as they are. */
    public void act() {
        edits++;
        List<JsonNode> nodes = site.list("Node");
        if (dice.oneIn(2) && !nodes.isEmpty()) {
            String node = Json.name(dice.pick(nodes));
            JsonNode keys = Json.parse(
                    "{metadata: {labels: {'example.com/rack': 'r%d'}, annotations: {'nvidia.com/note': '%<d'}}}"
                            .formatted(edits));
            JsonNode status = Json.parse("{status: {capacity: {'example.com/dongle': '%d', 'nvidia.com/gpu': '2'}, "
                            .formatted(1 + edits % 100)
                    + "allocatable: {'nvidia.com/gpu': '2'}}}");
            if (site.patch("Node", node, keys) && site.patchStatus("Node", node, status.path("status"))) {
                List.of(keys, status).forEach(patch -> ledger.note("Node", node, patch));
            }
        } else {
            write(true, false);
        }
    }

    /** As a chart does that owns the list: it leaves the add-on's entries out. */
    public boolean syncTheList() {
        edits++;
        return write(false, false);
    }

    /** The same with the override, so that they go whatever needs them. */
    public boolean overwriteTheList() {
        edits++;
        return write(false, true);
    }

    /** How its entries in the permit list differ from what it wrote. */
    Stream<String> changes(Sight sight) {
        JsonNode list = sight.get("KubeVirt", "kubevirt").at(LIST);
        return entries.propertyStream()
                .filter(own -> !own.getValue()
                        .valueStream()
                        .toList()
                        .equals(list.path(own.getKey())
                                .valueStream()
                                .filter(entry -> !isTheAddons(entry))
                                .toList()))
                .map(own -> own.getKey() + " had " + own.getValue() + " of others, and is " + list.path(own.getKey()));
    }

    static boolean isTheAddons(JsonNode entry) {
        return isTheAddons(entry.path("resourceName").asText());
    }

    static boolean isTheAddons(String resource) {
        return !LOOKALIKES.contains(resource) && !resource.matches("example\\.com/.*|intel\\.com/(gvt|nic-.*)");
    }

    private boolean write(boolean keepsTheAddons, boolean overrides) {
        JsonNode kubeVirt = site.list("KubeVirt").get(0);
        ObjectNode next = (ObjectNode) Json.parse("""
                {mediatedDevices: [{mdevNameSelector: 'i915-GVTg_V5_%d', resourceName: 'intel.com/gvt'},
                   {mdevNameSelector: 'GRID P40-2Q', resourceName: 'nvidia.com/GRID_P40-2Q',
                    externalResourceProvider: true}],
                 pciHostDevices: [{pciVendorSelector: '8086:1572', resourceName: 'intel.com/nic-%<d'},
                   {pciVendorSelector: '10DE:2236', resourceName: 'nvidia.com/GA102GL_A10'},
                   {pciVendorSelector: '15b3:101e', resourceName: 'example.com/vf', externalResourceProvider: true}],
                 usb: [{resourceName: 'example.com/key', selectors: [{vendor: '46f4', product: '0001'}]}]}
                """.formatted(edits));
        JsonNode setting = Json.parse("{spec: {configuration: {machineType: 'q35-" + edits + "'}}}");
        ObjectNode patch = setting.deepCopy();
        patch.withObject("/metadata").set("resourceVersion", kubeVirt.at("/metadata/resourceVersion"));
        if (overrides) {
            patch.withObject("/metadata/annotations").put(Json.OURS + "allow-vgpu-loss", "true");
        }
        ObjectNode list = patch.withObject(LIST).setAll(next.deepCopy());
        for (String field : List.of("mediatedDevices", "pciHostDevices", "usb")) {
            kubeVirt.at(LIST)
                    .path(field)
                    .valueStream()
                    .filter(entry -> keepsTheAddons && isTheAddons(entry))
                    .forEach(entry -> list.withArrayProperty(field).insert(dice.below(2), entry));
        }
        boolean accepted = site.patch("KubeVirt", "kubevirt", patch);
        if (accepted) {
            entries = next;
            ledger.note("KubeVirt", "kubevirt", setting);
        }
        return accepted;
    }
}

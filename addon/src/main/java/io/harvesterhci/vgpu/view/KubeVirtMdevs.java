package io.harvesterhci.vgpu.view;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.VGPUNode.GpuEntry;
import io.harvesterhci.vgpu.kube.Metadata;
import io.harvesterhci.vgpu.kube.ObjectName;
import io.harvesterhci.vgpu.kube.Patches;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.model.HostInterface;
import io.harvesterhci.vgpu.model.Text;
import io.kubevirt.v1.KubeVirt;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Finds where KubeVirt's own {@code mediatedDevicesConfiguration} makes virt-handler a second writer of a card. It
 * fills every function that offers a listed type and has no mdev, and keeps a type that is listed.
 */
final class KubeVirtMdevs {
    private static final String FIELD = "mediatedDevicesConfiguration";
    private static final String BY_NODE = "nodeMediatedDeviceTypes";

    /** One item of a list of types, and the list's path. */
    private record Entry(String path, String type) {
        /** By its id, or by its name with underscores. virt-handler matches no name that has a space. */
        boolean selects(GpuEntry gpu) {
            return gpu.supportedTypes().stream()
                            .anyMatch(name -> name.replace(' ', '_').equals(type))
                    || Stream.ofNullable(gpu.geometry())
                            .flatMap(geometry -> geometry.types().stream())
                            .anyMatch(known -> type.equals(known.id()));
        }
    }

    private KubeVirtMdevs() {}

    static Stream<Problem> in(Fleet fleet) {
        return fleet.kubeVirt().list().stream().flatMap(kubeVirt -> of(kubeVirt, fleet));
    }

    private static Stream<Problem> of(KubeVirt kubeVirt, Fleet fleet) {
        JsonNode configuration = Patches.json(kubeVirt).at("/spec/configuration");
        if (!isHandled(configuration)) {
            return Stream.empty();
        }
        Map<Entry, List<String>> cards = new LinkedHashMap<>();
        for (Node node : Overview.sorted(fleet.nodes()).toList()) {
            for (Entry entry : entriesFor(node, configuration.path(FIELD))) {
                fleet.gpusOn(Metadata.nameOf(node)).stream()
                        .filter(gpu -> isOursWithMdevs(gpu, fleet) && entry.selects(gpu))
                        .forEach(gpu -> cards.computeIfAbsent(entry, key -> new ArrayList<>())
                                .add(gpu.name()));
            }
        }
        return cards.entrySet().stream()
                .map(covered -> Link.KUBEVIRT.fault(
                        "KubeVirt " + ObjectName.of(kubeVirt),
                        "MdevsConfiguredTwice",
                        "The entry \"" + covered.getKey().type() + "\" of spec.configuration." + FIELD + "."
                                + covered.getKey().path() + " has virt-handler make vGPUs on GPU "
                                + Text.some(covered.getValue()) + ", which the add-on also does.",
                        "Remove that entry, or keep it to other nodes under " + BY_NODE + ". First see that"
                                + " permittedHostDevices has the type with externalResourceProvider, or virt-handler"
                                + " deletes the vGPUs that VMs have."));
    }

    /** The field, which newer releases have, overrides the feature gate. */
    private static boolean isHandled(JsonNode configuration) {
        boolean gatedOff = configuration
                .at("/developerConfiguration/featureGates")
                .valueStream()
                .anyMatch(gate -> gate.asText().equals("DisableMDEVConfiguration"));
        return configuration.path(FIELD).path("enabled").asBoolean(!gatedOff);
    }

    private static boolean isOursWithMdevs(GpuEntry gpu, Fleet fleet) {
        return gpu.name() != null
                && !HostInterface.VENDOR_VFIO.code().equals(gpu.hostInterface())
                && fleet.gpus()
                        .get(gpu.name())
                        .map(object -> object.getSpec().enabled())
                        .orElse(false);
    }

    /** All lists whose selectors match the node count together, and the general one only if those are empty. */
    private static List<Entry> entriesFor(Node node, JsonNode settings) {
        List<Entry> entries = new ArrayList<>();
        JsonNode lists = settings.path(BY_NODE);
        for (int index = 0; index < lists.size(); index++) {
            boolean selects = lists.path(index)
                    .path("nodeSelector")
                    .propertyStream()
                    .allMatch(label -> label.getValue()
                            .asText()
                            .equals(node.getMetadata().getLabels().get(label.getKey())));
            if (selects) {
                entries.addAll(entriesIn(lists.path(index), BY_NODE + "[" + index + "]."));
            }
        }
        return entries.isEmpty() ? entriesIn(settings, "") : entries;
    }

    private static List<Entry> entriesIn(JsonNode owner, String path) {
        String list = owner.path("mediatedDeviceTypes").isEmpty() ? "mediatedDevicesTypes" : "mediatedDeviceTypes";
        return owner.path(list)
                .valueStream()
                .map(type -> new Entry(path + list, type.asText()))
                .toList();
    }
}

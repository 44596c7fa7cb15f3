package io.harvesterhci.vgpu.admission;

import static java.util.stream.Collectors.joining;

import io.harvesterhci.vgpu.kube.Permits;
import io.harvesterhci.vgpu.kubevirt.PermitList;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.model.HostInterface;
import io.harvesterhci.vgpu.model.Names;
import io.harvesterhci.vgpu.model.Spelling;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The vGPU types of the cluster's cards, and the resources that are known to be right. */
final class Catalogue {
    private final Fleet fleet;
    private final Optional<PermitList> permits;
    private final SortedSet<String> types = new TreeSet<>();
    /** Those of cards that list all that they have. Under vendor VFIO that takes an answer from nvidia-smi. */
    private final Set<String> typesOfFullLists = new LinkedHashSet<>();

    private final Map<String, String> resourceByType = new HashMap<>();
    private final Set<String> served = new HashSet<>();

    Catalogue(Fleet fleet) {
        this.fleet = fleet;
        permits = fleet.permits();
        fleet.reportedGpus().forEach(gpu -> {
            types.addAll(gpu.supportedTypes());
            if (gpu.mode() != null || !HostInterface.VENDOR_VFIO.code().equals(gpu.hostInterface())) {
                typesOfFullLists.addAll(gpu.supportedTypes());
            }
            gpu.vgpus().forEach(vgpu -> {
                resourceByType.put(vgpu.type(), vgpu.resourceName());
                served.add(vgpu.resourceName());
            });
        });
        types.forEach(type -> resourceByType.computeIfAbsent(
                type, key -> permits.map(list -> Permits.resourceIn(list, type)).orElse(Names.resource(type))));
    }

    boolean isVgpu(String resource) {
        return isOfACard(resource) || Names.looksLikeVgpu(resource);
    }

    /** Whether some card of the cluster has a type that goes, or would go, by this name. */
    boolean isOfACard(String resource) {
        return served.contains(resource) || resourceByType.containsValue(resource);
    }

    /** What to write in place of a resource that nothing provides and that is close to a card's type. */
    Optional<String> correctionFor(String resource) {
        if (isOfACard(resource) || isProvidedOtherwise(resource)) {
            return Optional.empty();
        }
        List<String> ofModel =
                resource.startsWith("nvidia.com/") ? Spelling.ofSameModel(resource, typesOfFullLists) : List.of();
        return Spelling.meant(resource, types)
                .map(type -> "It is spelt \"" + resourceByType.get(type) + "\".")
                .or(() -> Optional.of("That GPU has: "
                                + ofModel.stream().map(resourceByType::get).collect(joining(", ")) + ".")
                        .filter(choices -> !ofModel.isEmpty()));
    }

    /** An administrator may give a type any name in the permit list, or have another plugin serve it. */
    private boolean isProvidedOtherwise(String resource) {
        return permits.filter(list -> list.lists(resource)).isPresent() || isOnANode(resource);
    }

    boolean isOnANode(String resource) {
        return fleet.nodes().list().stream()
                .flatMap(node -> Stream.ofNullable(node.getStatus()))
                .flatMap(status -> Stream.ofNullable(status.getCapacity().get(resource)))
                .anyMatch(amount -> amount.getNumericalAmount().signum() > 0);
    }
}

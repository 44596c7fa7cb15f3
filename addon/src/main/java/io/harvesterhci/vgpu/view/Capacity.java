package io.harvesterhci.vgpu.view;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingInt;

import io.harvesterhci.vgpu.api.VGPUCapacity;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.kube.Metadata;
import io.harvesterhci.vgpu.manager.Catalogue;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.manager.pool.NodeAvailability;
import io.harvesterhci.vgpu.model.Reclaimed;
import io.harvesterhci.vgpu.model.pool.TypeNames;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the cluster has of one type.
 *
 * @param creatable how many more fit, if nothing else is added
 * @param pools those that make it on demand
 * @param onDemand how many more they would make for VMs
 */
public record Capacity(
        String type,
        String resourceName,
        @Nullable Integer sizeMib,
        int total,
        int used,
        int free,
        int creatable,
        int waiting,
        List<String> pools,
        int onDemand) {
    private static final Comparator<Capacity> ORDER = comparing(
                    (Capacity each) -> TypeNames.modelOf(Reclaimed.regular(each.type)))
            .thenComparing(each -> requireNonNullElse(each.sizeMib, 0))
            .thenComparing(Capacity::type);

    /** A new object has no status yet. */
    public static Stream<VGPUCapacity.Status> statusesIn(Fleet fleet) {
        return Overview.sorted(fleet.pooling().capacities())
                .flatMap(object -> Stream.ofNullable(object.getStatus()))
                .filter(status -> status.type() != null && status.vgpus() != null);
    }

    /** The types that exist, that a pool has, or that a VM waits for. */
    static List<Capacity> inUse(Fleet fleet) {
        return statusesIn(fleet)
                .map(status -> new Capacity(
                        status.type(),
                        status.resourceName(),
                        Sizes.mibOf(status.type(), fleet.reportedGpus()),
                        status.vgpus().total(),
                        status.vgpus().used(),
                        status.vgpus().free(),
                        status.vgpus().creatable(),
                        status.vgpus().waiting(),
                        status.pools(),
                        status.onDemand()))
                .sorted(ORDER)
                .toList();
    }

    /** Those, and every other type of an enabled card. */
    public static List<Capacity> all(Fleet fleet) {
        NodeAvailability availability = new NodeAvailability(fleet);
        boolean seesNodes = !fleet.nodes().list().isEmpty();
        Map<String, Integer> room = fleet.reports().list().stream()
                .filter(report -> !seesNodes || availability.takesVms(Metadata.nameOf(report)))
                .flatMap(report -> report.reportedGpus().stream())
                .flatMap(gpu -> gpu.creatable().stream())
                .collect(groupingBy(VGPUNode.RoomEntry::type, summingInt(VGPUNode.RoomEntry::count)));
        Catalogue catalogue = new Catalogue(fleet);
        Map<String, Capacity> byType = new HashMap<>();
        inUse(fleet).forEach(each -> byType.put(each.type, each));
        catalogue
                .types()
                .forEach(type -> byType.computeIfAbsent(
                        type,
                        key -> new Capacity(
                                type,
                                catalogue.resourceOf(type),
                                Sizes.mibOf(type, fleet.reportedGpus()),
                                0,
                                0,
                                0,
                                room.getOrDefault(type, 0),
                                0,
                                List.of(),
                                0)));
        return byType.values().stream().sorted(ORDER).toList();
    }
}

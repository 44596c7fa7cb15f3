package io.harvesterhci.vgpu.manager.pool;

import static java.util.stream.Collectors.toMap;

import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.VGPUNode.GpuEntry;
import io.harvesterhci.vgpu.kube.Metadata;
import io.harvesterhci.vgpu.kube.PoolSpecs;
import io.harvesterhci.vgpu.kube.Store;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.model.Reclaimed;
import io.harvesterhci.vgpu.model.Role;
import io.harvesterhci.vgpu.model.pool.Pool;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A few nodes that stand for a fleet, so that a webhook's warning takes little longer on a large one. Every sort of
 * node is among them: nodes are alike if the same pools select them, and their GPUs are of the same models and in the
 * same state.
 *
 * @param fleet the cluster with these nodes alone
 * @param outOf how many nodes they stand for
 */
public record Sample(Fleet fleet, int outOf) {
    /** There are more only if there are more sorts. */
    private static final int SIZE = 8;

    /** Room that is there counts for more than all the vGPUs of a node that might make way. */
    private static final int WORTH_OF_ROOM = 1_000;

    /** The nodes on which a pool is likeliest to make these types for a VM. */
    public static Sample forVm(Fleet fleet, List<String> types) {
        List<String> regular = types.stream().map(Reclaimed::regular).toList();
        return of(
                fleet,
                fleet::isReady,
                gpu -> fleet.poolNameOf(gpu).isEmpty()
                        ? 0
                        : WORTH_OF_ROOM
                                        * gpu.creatable().stream()
                                                .filter(room -> regular.contains(room.type()))
                                                .count()
                                + gpu.vgpus()
                                        .filter(vgpu -> !isFirmlyHeld(vgpu))
                                        .count());
    }

    /** The nodes on which VMs are likeliest to hold up a change of a pool. */
    public static Sample forPool(Fleet fleet) {
        return of(
                fleet,
                node -> true,
                gpu -> gpu.vgpus().filter(Sample::isFirmlyHeld).count());
    }

    /** What to add to a warning that rests on it. */
    public String caveat() {
        return isWhole() ? "" : " (Tried on " + fleet.nodes().list().size() + " of " + outOf + " nodes.)";
    }

    boolean isWhole() {
        return fleet.nodes().list().size() == outOf;
    }

    private static boolean isFirmlyHeld(VGPUNode.VgpuEntry vgpu) {
        return vgpu.used() && !vgpu.reclaimed();
    }

    private static Sample of(Fleet fleet, Predicate<String> eligible, ToLongFunction<GpuEntry> rank) {
        List<Pool> pools = PoolSpecs.allIn(fleet.pooling().pools());
        Map<String, Long> ranks = fleet.nodes().list().stream()
                .map(Metadata::nameOf)
                .filter(node -> eligible.test(node) && !fleet.gpusOn(node).isEmpty())
                .collect(toMap(
                        node -> node,
                        node -> fleet.gpusOn(node).stream().mapToLong(rank).sum()));
        Set<Sort> seen = new HashSet<>();
        List<Node> chosen = new ArrayList<>();
        List<Node> others = new ArrayList<>();
        ranks.entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed().thenComparing(Map.Entry::getKey))
                .flatMap(entry -> fleet.nodes().get(entry.getKey()).stream())
                .forEach(node -> (seen.add(Sort.of(fleet, pools, node)) ? chosen : others).add(node));
        others.stream().limit(Math.max(0, SIZE - chosen.size())).forEach(chosen::add);
        return new Sample(fleet.withNodes(Store.of(chosen)), ranks.size());
    }

    private record Sort(List<Pool> pools, boolean owned, boolean ready, List<GpuSort> gpus) {
        static Sort of(Fleet fleet, List<Pool> pools, Node node) {
            String name = Metadata.nameOf(node);
            return new Sort(
                    pools.stream()
                            .filter(pool ->
                                    pool.nodes().matches(node.getMetadata().getLabels()))
                            .toList(),
                    fleet.is(name, Role.OWNER),
                    fleet.isReady(name),
                    fleet.gpusOn(name).stream()
                            .map(gpu -> new GpuSort(
                                    gpu.address(),
                                    gpu.pciId(),
                                    gpu.subsystemId(),
                                    gpu.mode(),
                                    gpu.ready().map(Condition::getReason),
                                    fleet.poolNameOf(gpu)))
                            .toList());
        }
    }

    private record GpuSort(
            String address,
            @Nullable String pciId,
            @Nullable String subsystemId,
            @Nullable String mode,
            Optional<String> reason,
            Optional<String> pool) {}
}

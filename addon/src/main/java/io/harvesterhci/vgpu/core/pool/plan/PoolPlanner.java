package io.harvesterhci.vgpu.core.pool.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import io.harvesterhci.vgpu.core.gpu.type.ServedType;
import io.harvesterhci.vgpu.core.pool.layout.GpuDraft;
import io.harvesterhci.vgpu.core.pool.layout.ReclaimedVgpuPlanner;
import io.harvesterhci.vgpu.core.pool.model.Pool;
import io.harvesterhci.vgpu.core.pool.model.PoolGpu;
import io.harvesterhci.vgpu.core.pool.model.PoolSlot;
import io.harvesterhci.vgpu.core.pool.model.VmDemand;
import io.harvesterhci.vgpu.core.pool.model.VmRequest;
import io.harvesterhci.vgpu.core.pool.placement.NodeDraft;
import io.harvesterhci.vgpu.core.pool.placement.VmPlacer;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Decides what pools ask of every GPU. In order: pods that have a node keep their vGPUs, layouts are kept, regular VMs
 * are served, reclaimed VMs get what is left, and what nobody needs is released. It keeps no state.
 */
public final class PoolPlanner {
    private PoolPlanner() {}

    public static ClusterPlan plan(List<Pool> pools, List<PoolGpu> gpus, VmDemand demand) {
        PoolAssignment assignment = new PoolAssignment(pools, gpus);
        SortedMap<String, NodeDraft> nodes = new TreeMap<>();
        byNode(gpus).forEach((node, ofNode) -> nodes.put(node, keepLayouts(ofNode, assignment, demand.bound())));

        VmPlacer placer = new VmPlacer(nodes, demand);
        placer.serve(request -> !request.isReclaimed());
        Set<ServedType> typesNotKeptWarm = demand.keepsWarm() ? keepWarm(placer) : Set.of();
        placer.drafts().forEach(ReclaimedVgpuPlanner::topUp);
        placer.serve(VmRequest::isReclaimed);
        placer.drafts()
                .filter(draft -> draft.readiness().inMode())
                .forEach(draft -> draft.removeSurplusIf(slot -> isOver(draft, slot, placer)));

        List<PoolGpuPlan> plans = placer.drafts().map(PoolGpuPlan::of).toList();
        PoolWarnings warnings = new PoolWarnings(typesNotKeptWarm, demand.keepsWarm());
        List<PoolPlan> poolPlans = pools.stream()
                .sorted(Pool.PRECEDENCE)
                .map(pool -> PoolPlan.of(pool, plans, assignment, warnings))
                .toList();
        return new ClusterPlan(poolPlans, plans, placer.outcomes());
    }

    /** Whether some node could serve the request, if it could run anywhere and no other were waiting. */
    public static boolean couldServe(List<Pool> pools, List<PoolGpu> gpus, VmRequest request) {
        PoolAssignment assignment = new PoolAssignment(pools, gpus);
        return byNode(gpus).values().stream().anyMatch(ofNode -> {
            NodeDraft node = keepLayouts(ofNode, assignment, Map.of());
            // As in a whole plan, the fixed reclaimed vGPUs are made before reclaimed VMs are served.
            if (request.isReclaimed()) {
                node.gpus().forEach(ReclaimedVgpuPlanner::topUp);
            }
            return node.canServe(request);
        });
    }

    private static Map<String, List<PoolGpu>> byNode(List<PoolGpu> gpus) {
        return gpus.stream().collect(groupingBy(gpu -> gpu.node().name()));
    }

    private static NodeDraft keepLayouts(
            List<PoolGpu> gpus, PoolAssignment pools, Map<String, List<ServedType>> bound) {
        NodeDraft node = new NodeDraft(
                gpus.stream().map(gpu -> GpuDraft.of(gpu, pools.poolOf(gpu))).toList());

        // The kubelet has yet to choose for these pods, and a report has yet to show it.
        List<ServedType> arriving = new ArrayList<>(bound.getOrDefault(node.name(), List.of()));
        gpus.stream()
                .flatMap(gpu -> gpu.slots().stream())
                .filter(PoolSlot::isHeld)
                .forEach(slot -> arriving.remove(slot.served()));
        node.keepFor(arriving);

        node.gpus().forEach(GpuDraft::planLayout);
        return node;
    }

    /** Keeps one vGPU of each on-demand type, and returns the types for which there is no room. */
    private static Set<ServedType> keepWarm(VmPlacer placer) {
        Set<ServedType> types = new LinkedHashSet<>();
        placer.drafts()
                .filter(draft -> draft.readiness().inMode())
                .flatMap(draft -> draft.layout.onDemand().stream()
                        .filter(draft.layout::makesOnDemand)
                        .filter(draft.gpu.identity()::lists))
                .filter(type -> !type.isReclaimed())
                .forEach(types::add);
        types.removeIf(placer::keepWarm);
        return types;
    }

    /**
     * A surplus vGPU goes at once if its VM has moved to another node, or if it is left from a larger layout. One
     * that cannot be made waits, or the next VM would ask the same GPU again at once.
     */
    private static boolean isOver(GpuDraft draft, PoolSlot surplus, VmPlacer placer) {
        return requireNonNull(surplus.mark()).idleness() == PoolSlot.Idleness.LONG_ENOUGH
                || (surplus.madeFor().filter(placer::hasPlaced).isPresent() && !surplus.cannotBeMade())
                || draft.kept()
                        .noneMatch(slot -> slot.madeFor().isPresent() && Objects.equals(slot.asked(), surplus.asked()));
    }
}

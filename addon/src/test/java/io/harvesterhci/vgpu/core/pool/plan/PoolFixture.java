package io.harvesterhci.vgpu.core.pool.plan;

import static io.harvesterhci.vgpu.core.gpu.plan.SampleGpus.fullName;
import static io.harvesterhci.vgpu.core.gpu.plan.SampleGpus.shortName;

import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.common.Selector;
import io.harvesterhci.vgpu.core.device.Holder;
import io.harvesterhci.vgpu.core.gpu.plan.SampleGpus;
import io.harvesterhci.vgpu.core.gpu.type.GpuMode;
import io.harvesterhci.vgpu.core.gpu.type.ServedType;
import io.harvesterhci.vgpu.core.gpu.usage.VmPreferences;
import io.harvesterhci.vgpu.core.pool.model.GpuFilter;
import io.harvesterhci.vgpu.core.pool.model.Obstacle;
import io.harvesterhci.vgpu.core.pool.model.Pool;
import io.harvesterhci.vgpu.core.pool.model.PoolGpu;
import io.harvesterhci.vgpu.core.pool.model.VmDemand;
import io.harvesterhci.vgpu.core.pool.model.VmRequest;
import io.harvesterhci.vgpu.core.pool.model.WaitReason;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Builds the input of {@link PoolPlanner}: a pool named "main" that selects every GPU, the GPUs, and the waiting VMs.
 * What is said of a pool or a VM is about the one that was added last.
 */
final class PoolFixture {
    static final String MAIN = "main";

    private final List<PoolSpec> pools = new ArrayList<>();
    private final List<PoolGpuFixture> gpus = new ArrayList<>();
    private final List<VmRequest> waiting = new ArrayList<>();
    private final Map<String, List<ServedType>> bound = new HashMap<>();
    private final Map<String, Obstacle> closedNodes = new HashMap<>();
    private boolean keepsWarm;
    private boolean patient;

    private static final class PoolSpec {
        String name;
        int priority;
        List<Integer> indexes = List.of();
        GpuMode mode = GpuMode.EQUAL_SIZE;
        final Map<String, Integer> fixed = new LinkedHashMap<>();
        final Map<String, Integer> fixedReclaimed = new LinkedHashMap<>();
        List<String> onDemand = List.of();
        List<String> reclaimedOnDemand = List.of();
        Pool.OtherVgpus otherVgpus = Pool.OtherVgpus.REPORT;

        Pool build() {
            return new Pool(
                    name,
                    priority,
                    new Selector(List.of()),
                    new GpuFilter(List.of(), List.of(), List.of(), indexes),
                    mode,
                    fixed,
                    onDemand,
                    new Pool.ReclaimedVgpus(fixedReclaimed, reclaimedOnDemand),
                    otherVgpus);
        }
    }

    private PoolFixture() {}

    static PoolFixture pool() {
        return new PoolFixture().andPool(MAIN, 0);
    }

    PoolFixture andPool(String name, int priority) {
        pools.add(new PoolSpec());
        last().name = name;
        last().priority = priority;
        return this;
    }

    PoolFixture mode(GpuMode mode) {
        return with(() -> last().mode = mode);
    }

    PoolFixture adopting() {
        return with(() -> last().otherVgpus = Pool.OtherVgpus.ADOPT);
    }

    PoolFixture onlyGpu(int index) {
        return with(() -> last().indexes = List.of(index));
    }

    PoolFixture keeps(int count, String type) {
        return with(() -> last().fixed.put(type, count));
    }

    PoolFixture onDemand(String... types) {
        return with(() -> last().onDemand = List.of(types));
    }

    PoolFixture keepsReclaimed(int count, String type) {
        return with(() -> last().fixedReclaimed.put(type, count));
    }

    PoolFixture reclaimedOnDemand(String... types) {
        return with(() -> last().reclaimedOnDemand = List.of(types));
    }

    /** They are named a, b and so on. */
    PoolFixture on(PoolGpuFixture... added) {
        return with(() -> gpus.addAll(List.of(added)));
    }

    /** The VMs are named vm1, vm2 and so on. */
    PoolFixture vm(String... types) {
        return request(
                Stream.of(types)
                        .map(SampleGpus::fullName)
                        .map(ServedType::regular)
                        .toList(),
                VmPreferences.NONE);
    }

    PoolFixture sharingVm(String type) {
        return request(List.of(ServedType.regular(fullName(type))), new VmPreferences(true, false));
    }

    PoolFixture reclaimedVm(String type) {
        return request(List.of(ServedType.reclaimed(fullName(type))), new VmPreferences(true, false));
    }

    PoolFixture vmNearNic(String type) {
        return request(List.of(ServedType.regular(fullName(type))), new VmPreferences(false, true));
    }

    PoolFixture blockedBy(WaitReason reason) {
        VmRequest vm = waiting.remove(waiting.size() - 1);
        return with(() -> waiting.add(
                new VmRequest(vm.key(), vm.types(), reason.because("As the table says."), vm.preferences())));
    }

    /** The VMs may still wait for a vGPU that is about to be free. */
    PoolFixture patient() {
        return with(() -> patient = true);
    }

    /** A pod has the node, and has yet to get its vGPU. */
    PoolFixture podBoundTo(String node, String type) {
        return with(() -> bound.put(node, List.of(ServedType.regular(fullName(type)))));
    }

    PoolFixture closed(String node, WaitReason reason) {
        return with(() -> closedNodes.put(node, reason.as("the table says so")));
    }

    PoolFixture keepingWarm() {
        return with(() -> keepsWarm = true);
    }

    ClusterPlan plan() {
        List<PoolGpu> built = new ArrayList<>();
        gpus.forEach(gpu -> built.add(gpu.build(built.size())));
        return PoolPlanner.plan(
                pools.stream().map(PoolSpec::build).toList(),
                built,
                new VmDemand(waiting, bound, new Scheduler(), keepsWarm));
    }

    static Reason reasonOfMainPool(ClusterPlan plan) {
        return plan.pools().stream()
                .filter(each -> each.pool().name().equals(MAIN))
                .findFirst()
                .orElseThrow()
                .finding()
                .reason();
    }

    /** Every change of the plan, in the tables' words. Slot a0 is the first of GPU a. */
    static List<String> changesOf(ClusterPlan plan) {
        List<String> changes = new ArrayList<>();
        for (PoolGpuPlan gpu : plan.gpus()) {
            changesOf(gpu.gpu().settings(), gpu.settings())
                    .forEach(change -> changes.add(gpu.gpu().name() + " " + change));
            gpu.recalls().forEach(slot -> changes.add("recall " + slot.name()));
            gpu.removals().forEach(slot -> changes.add("remove " + slot.name()));
            gpu.creations()
                    .forEach(creation -> changes.add("create " + creation.slot().name() + " "
                            + shortName(creation.type().toString())
                            + (creation.madeFor() == null ? "" : " for " + creation.madeFor())));
        }
        return changes;
    }

    private static List<String> changesOf(PoolGpu.Settings before, PoolGpu.Settings after) {
        List<String> changes = new ArrayList<>();
        if (!Objects.equals(before.pool(), after.pool())) {
            changes.add(after.pool() == null ? "released" : "joins " + after.pool());
        }
        if (before.enabled() != after.enabled()) {
            changes.add(after.enabled() ? "enabled" : "disabled");
        }
        if (before.mode() != after.mode()) {
            changes.add("goes to " + after.mode().code());
        }
        if (!Objects.equals(before.layout(), after.layout())) {
            changes.add("gets " + after.layout());
        }
        return changes;
    }

    private PoolFixture request(List<ServedType> types, VmPreferences preferences) {
        return with(() -> waiting.add(new VmRequest("vm" + (waiting.size() + 1), types, null, preferences)));
    }

    private PoolSpec last() {
        return pools.get(pools.size() - 1);
    }

    private PoolFixture with(Runnable change) {
        change.run();
        return this;
    }

    private final class Scheduler implements VmDemand.Nodes {
        @Override
        public Optional<Obstacle> obstacle(VmRequest request, String node, Set<Holder> leaving) {
            return Optional.ofNullable(closedNodes.get(node));
        }

        @Override
        public boolean isPatient(VmRequest request) {
            return patient;
        }

        @Override
        public void assume(VmRequest request, String node) {
            // These nodes have processors and memory for any number of VMs.
        }
    }
}

package io.harvesterhci.vgpu.cluster.pool;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.gpu.type.GpuMode;
import io.harvesterhci.vgpu.core.gpu.type.MigLayout;
import io.harvesterhci.vgpu.core.gpu.type.ServedType;
import io.harvesterhci.vgpu.core.pool.model.PoolGpu;
import io.harvesterhci.vgpu.core.pool.model.PoolSlot;
import io.harvesterhci.vgpu.core.pool.plan.ClusterPlan;
import io.harvesterhci.vgpu.core.pool.plan.PoolGpuPlan;
import io.harvesterhci.vgpu.core.pool.plan.PoolPlan;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.reconcile.Store;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The output of {@code vgpu plan}. Its fields are part of the API; what does not apply is null, never left out. */
public record PlanReport(List<PoolEntry> pools) {
    /** What becomes of one pool. */
    public record PoolEntry(String name, List<Step> steps, List<Problem> problems, List<String> warnings) {}

    /** The action is take, enable, mode, instances, adopt, keep, remove, evict, wait or create. */
    public record Step(
            String gpu,
            String action,
            @Nullable Integer count,
            @Nullable String type,
            @Nullable String detail) {}

    /** What keeps the pool, or one of its GPUs, from its layout. */
    public record Problem(@Nullable String gpu, String reason, String message) {}

    /** What happens to one vGPU. */
    private record Change(
            String action, ServedType type, @Nullable String detail) {
        Change(String action, PoolSlot slot, @Nullable String detail) {
            this(action, requireNonNull(slot.asked() == null ? slot.served() : slot.asked()), detail);
        }
    }

    /** A pool's steps include those on the GPUs that it gives up. */
    public static PlanReport of(ClusterPlan plan, Set<String> names) {
        List<PoolEntry> entries = new ArrayList<>();
        for (PoolPlan pool : plan.pools()) {
            String name = pool.pool().name();
            if (names.contains(name)) {
                Stream<PoolGpuPlan> givenUp = formerGpusOf(name, plan)
                        .filter(gpu ->
                                gpu.pool() == null || !names.contains(gpu.pool().name()));
                List<Step> steps = stepsOf(Stream.concat(pool.gpus().stream(), givenUp));
                entries.add(new PoolEntry(name, steps, problemsOf(pool), pool.warnings()));
            }
        }
        return new PlanReport(entries);
    }

    /** What the manager would do if these pools were applied. */
    public static PlanReport preview(ClusterCache cluster, List<VGPUPool> pools, Instant now) {
        return of(
                PoolSurvey.preview(cluster, pools, time -> !time.isAfter(now)),
                pools.stream().map(Metadata::nameOf).collect(toSet()));
    }

    /** What the manager would do with a pool's GPUs if it were deleted. Another pool may take them. */
    public static PoolEntry previewDeletion(ClusterCache cluster, String name, Instant now) {
        ClusterCache without = cluster.withPools(Store.of(cluster.pools().pools().list().stream()
                .filter(pool -> !Metadata.nameOf(pool).equals(name))
                .toList()));
        ClusterPlan plan = PoolSurvey.preview(without, List.of(), time -> !time.isAfter(now));
        return new PoolEntry(name, stepsOf(formerGpusOf(name, plan)), List.of(), List.of());
    }

    private static Stream<PoolGpuPlan> formerGpusOf(String pool, ClusterPlan plan) {
        return plan.gpus().stream()
                .filter(gpu -> pool.equals(gpu.gpu().settings().pool()));
    }

    /** A wait for a VM is a step, and what is merely on its way is no problem. */
    private static List<Problem> problemsOf(PoolPlan pool) {
        List<Problem> problems = new ArrayList<>();
        pool.ownFinding()
                .ifPresent(own -> problems.add(new Problem(null, own.reason().code(), own.message())));
        pool.gpuFindings().forEach((gpu, finding) -> {
            boolean notReady = finding.is(Reason.GPU_NOT_READY) || finding.is(Reason.DRIVER_NOT_READY);
            if (notReady || (finding.isFault() && !finding.is(Reason.IN_USE))) {
                problems.add(new Problem(gpu, finding.reason().code(), finding.message()));
            }
        });
        return problems;
    }

    private static List<Step> stepsOf(Stream<PoolGpuPlan> plans) {
        List<Step> steps = new ArrayList<>();
        plans.forEach(plan -> {
            addSettings(steps, plan);
            List<Change> changes = changesOf(plan);
            for (Change change : new LinkedHashSet<>(changes)) {
                int count = Collections.frequency(changes, change);
                steps.add(new Step(plan.gpu().name(), change.action, count, change.type.toString(), change.detail));
            }
        });
        return steps;
    }

    private static List<Change> changesOf(PoolGpuPlan plan) {
        List<Change> changes = new ArrayList<>();
        plan.gpu().slots().stream()
                .filter(PoolSlot::isJoining)
                .forEach(slot -> changes.add(new Change("adopt", slot, null)));
        for (PoolSlot slot : plan.untouched()) {
            if (slot.asked() != null
                    && !plan.waitsFor().contains(slot)
                    && !plan.recalls().contains(slot)) {
                changes.add(new Change("keep", slot, noteOn(slot, plan)));
            }
        }
        plan.removals().forEach(slot -> changes.add(new Change("remove", slot, null)));
        plan.recalls().forEach(slot -> changes.add(new Change("evict", slot, "held by " + slot.hold())));
        plan.waitsFor().forEach(slot -> changes.add(new Change("wait", slot, "held by " + slot.hold())));
        for (PoolGpuPlan.Creation creation : plan.creations()) {
            changes.add(new Change("create", creation.type(), creation.madeFor() == null ? null : "on demand"));
        }
        String later = plan.room() == null ? "checked and made once the GPU is ready" : "once the GPU has room";
        plan.later().forEach(type -> changes.add(new Change("create", type, later)));
        return changes;
    }

    private static void addSettings(List<Step> steps, PoolGpuPlan plan) {
        String gpu = plan.gpu().name();
        PoolGpu.Settings now = plan.gpu().settings();
        PoolGpu.Settings next = plan.settings();
        plan.takenFrom().ifPresent(pool -> steps.add(new Step(gpu, "take", null, null, "from pool " + pool)));
        if (next.enabled() && !now.enabled()) {
            steps.add(new Step(gpu, "enable", null, null, null));
        }
        GpuMode mode = plan.pool() != null && plan.finding().is(Reason.ENABLING)
                ? plan.pool().mode()
                : next.mode();
        if (mode != null && mode != requireNonNullElse(now.mode(), GpuMode.EQUAL_SIZE)) {
            steps.add(new Step(gpu, "mode", null, null, mode.code()));
        }
        if (!Objects.equals(next.layout(), now.layout())) {
            MigLayout layout = requireNonNullElse(next.layout(), MigLayout.EMPTY);
            steps.add(new Step(gpu, "instances", null, null, layout.toString()));
        }
    }

    private static @Nullable String noteOn(PoolSlot slot, PoolGpuPlan gpu) {
        if (slot.mark() == null) {
            return "enabled by hand";
        }
        return gpu.surplus().contains(slot) ? "until it has been idle for releaseAfter" : null;
    }
}

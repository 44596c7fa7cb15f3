package io.harvesterhci.vgpu.manager.pool;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.core.gpu.state.DriverReport;
import io.harvesterhci.vgpu.core.gpu.type.MigLayout;
import io.harvesterhci.vgpu.core.gpu.type.Tier;
import io.harvesterhci.vgpu.core.pool.model.PoolGpu;
import io.harvesterhci.vgpu.core.pool.model.PoolSlot;
import io.harvesterhci.vgpu.core.pool.plan.PoolGpuPlan;
import io.harvesterhci.vgpu.kube.convert.ModeIntents;
import io.harvesterhci.vgpu.kube.convert.SlotMetadata;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.object.Patches;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Objects;

/** The merge patches that carry out a GPU's plan. One that has nothing to change is empty. */
final class SpecPatches {
    private SpecPatches() {}

    static ObjectNode ofGpu(PoolGpuPlan plan) {
        PoolGpu.Settings now = plan.gpu().settings();
        PoolGpu.Settings next = plan.settings();
        ObjectNode patch = Patches.empty();
        if (next.enabled() != now.enabled()) {
            patch.putObject("spec").put("enabled", next.enabled());
        }
        if (next.mode() != null && next.mode() != now.mode()) {
            Patches.annotations(patch).put(Keys.MODE_ANNOTATION, next.mode().code());
        }
        if (!Objects.equals(next.pool(), now.pool())) {
            Patches.labels(patch).put(Keys.POOL_LABEL, next.pool());
        }
        return patch;
    }

    static ObjectNode ofLayout(PoolGpuPlan plan) {
        MigLayout next = plan.settings().layout();
        ObjectNode patch = Patches.empty();
        if (!Objects.equals(next, plan.gpu().settings().layout())) {
            ObjectNode spec = patch.putObject("spec").put("enabled", next != null);
            if (next != null) {
                DriverReport driver = plan.gpu().driver();
                spec.set("profileSpec", Patches.json(ModeIntents.profileSpecOf(driver, next)));
            }
        }
        return patch;
    }

    static ObjectNode toCreate(PoolGpuPlan plan, PoolGpuPlan.Creation creation) {
        ObjectNode patch = withoutMarks();
        patch.putObject("spec")
                .put("enabled", true)
                .put("vGPUTypeName", creation.type().name());
        Patches.labels(patch).put(Keys.POOL_LABEL, requireNonNull(plan.pool()).name());
        Patches.annotations(patch)
                .put(Keys.POOL_TYPE_ANNOTATION, creation.type().toString())
                .put(Keys.MADE_FOR_ANNOTATION, creation.madeFor())
                .put(Keys.RECLAIMED_ANNOTATION, creation.type().isReclaimed() ? "true" : null)
                .putNull(Keys.RECALLED_ANNOTATION);
        return patch;
    }

    static ObjectNode toRemove() {
        ObjectNode patch = withoutMarks();
        patch.putObject("spec").put("enabled", false).putNull("vGPUTypeName");
        Patches.annotations(patch).putNull(Keys.RECLAIMED_ANNOTATION);
        return patch;
    }

    /**
     * For a slot whose spec stays. A recall lasts while the room is needed, and until a vGPU that is leaving has left.
     */
    static ObjectNode ofMarks(VGPUDevice slot, PoolSlot poolSlot, PoolGpuPlan plan, Instant now) {
        PoolSlot.Mark mark = poolSlot.mark();
        ObjectNode patch = mark == null ? toDisown(slot) : ofOwnSlot(poolSlot, mark, plan, now);
        boolean recalled = plan.recalls().contains(poolSlot) || (poolSlot.isRecalled() && poolSlot.asked() == null);
        if (recalled != SlotMetadata.reclaimOf(slot).recalled()) {
            Patches.annotations(patch).put(Keys.RECALLED_ANNOTATION, recalled ? "true" : null);
        }
        return patch;
    }

    /** A reclaimed vGPU that was edited by hand becomes a regular one. */
    private static ObjectNode toDisown(VGPUDevice slot) {
        if (!slot.getMetadata().getLabels().containsKey(Keys.POOL_LABEL)) {
            return Patches.empty();
        }
        ObjectNode patch = withoutMarks();
        if (Tier.ofName(Metadata.annotation(slot, Keys.POOL_TYPE_ANNOTATION).orElse("")) == Tier.RECLAIMED) {
            Patches.annotations(patch).putNull(Keys.RECLAIMED_ANNOTATION);
        }
        return patch;
    }

    /** Which pool has it, and since when it is surplus. */
    private static ObjectNode ofOwnSlot(PoolSlot slot, PoolSlot.Mark mark, PoolGpuPlan plan, Instant now) {
        ObjectNode patch = Patches.empty();
        if (mark.joining()) {
            patch = withoutMarks();
            Patches.labels(patch).put(Keys.POOL_LABEL, mark.pool());
            Patches.annotations(patch)
                    .put(Keys.POOL_TYPE_ANNOTATION, requireNonNull(slot.asked()).toString());
        } else if (plan.pool() != null && !plan.pool().name().equals(mark.pool())) {
            Patches.labels(patch).put(Keys.POOL_LABEL, plan.pool().name());
        }
        boolean surplus = plan.surplus().contains(slot);
        if (surplus == (mark.idleness() == PoolSlot.Idleness.NOT_YET)) {
            String since = surplus ? now.truncatedTo(ChronoUnit.MILLIS).toString() : null;
            Patches.annotations(patch).put(Keys.IDLE_SINCE_ANNOTATION, since);
        }
        return patch;
    }

    private static ObjectNode withoutMarks() {
        ObjectNode patch = Patches.empty();
        Patches.labels(patch).putNull(Keys.POOL_LABEL);
        Patches.annotations(patch)
                .putNull(Keys.POOL_TYPE_ANNOTATION)
                .putNull(Keys.MADE_FOR_ANNOTATION)
                .putNull(Keys.IDLE_SINCE_ANNOTATION);
        return patch;
    }
}

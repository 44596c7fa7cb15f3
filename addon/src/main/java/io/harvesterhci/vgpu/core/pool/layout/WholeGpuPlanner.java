package io.harvesterhci.vgpu.core.pool.layout;

import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.gpu.type.GpuMode;
import io.harvesterhci.vgpu.core.pool.model.PoolGpu;
import io.harvesterhci.vgpu.core.pool.model.PoolSlot;
import java.util.List;

/** Plans to hand a pool's GPU over for passthrough. The pool's label stays on it until it is switched off. */
final class WholeGpuPlanner {
    private WholeGpuPlanner() {}

    /** The idle vGPUs go at once, or new VMs could keep taking them. */
    static GpuReadiness plan(GpuDraft draft) {
        draft.remove(draft.removable());
        return new GpuReadiness(
                Reason.DISABLED.because("It is claimed for passthrough."), settingsOf(draft.gpu), List.of(), false);
    }

    private static PoolGpu.Settings settingsOf(PoolGpu gpu) {
        PoolGpu.Settings settings = gpu.settings();
        if (settings.pool() == null || gpu.slots().stream().anyMatch(slot -> slot.mark() != null || slot.isHeld())) {
            return settings;
        }
        if (!settings.enabled() || gpu.slots().stream().anyMatch(PoolSlot::isByHand)) {
            return settings.withPool(null);
        }
        // MIG mode outlasts the driver, and a guest would find a GPU on which it can run nothing.
        if (settings.mode() == GpuMode.MIG || isStillInMig(gpu)) {
            return settings.withMode(GpuMode.EQUAL_SIZE);
        }
        return new PoolGpu.Settings(false, null, settings.mode(), settings.layout());
    }

    private static boolean isStillInMig(PoolGpu gpu) {
        Reason reason = gpu.finding() == null ? Reason.READY : gpu.finding().reason();
        return gpu.hardware() == null
                ? reason == Reason.CHANGING_MODE
                : gpu.driver().mode() == GpuMode.MIG && reason != Reason.MODE_FAILED;
    }
}

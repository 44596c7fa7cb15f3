package io.harvesterhci.vgpu.core.pool.layout;

import static java.util.Objects.requireNonNull;

import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.gpu.fit.Fit;
import io.harvesterhci.vgpu.core.gpu.type.GpuMode;
import io.harvesterhci.vgpu.core.pool.model.Pool;
import io.harvesterhci.vgpu.core.pool.model.PoolGpu;
import io.harvesterhci.vgpu.core.pool.model.PoolSlot;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Plans to enable a GPU, and to give it its pool's mode and layout. A mistake in the pool removes no vGPU. */
record PoolGpuPlanner(GpuDraft draft, PoolGpu gpu, Pool pool) {
    /** A GPU that no pool has stays enabled and in its mode, since vGPUs that were enabled by hand may need both. */
    static GpuReadiness release(GpuDraft draft) {
        draft.remove(draft.removable());
        List<PoolSlot> held = draft.kept()
                .filter(slot -> slot.mark() != null && slot.isHeld())
                .toList();
        Finding finding =
                GpuReadiness.waitingFor(held, "as no pool has it").orElse(Reason.DISABLED.because("No pool has it."));
        return new GpuReadiness(finding, draft.gpu.settings().withPool(null), held, false);
    }

    GpuReadiness plan() {
        PoolGpu.Settings settings = gpu.settings().withPool(pool.name());
        Optional<Finding> mistake = mistakeInPool();
        if (mistake.isEmpty() && !settings.enabled()) {
            PoolGpu.Settings enabled = new PoolGpu.Settings(true, pool.name(), settings.mode(), settings.layout());
            // Only an enabled GPU tells its modes and types, and a wrong mode would outlast the pool as a fault.
            settings = pool.mode() == GpuMode.EQUAL_SIZE ? inPoolsMode(enabled) : enabled;
            return new GpuReadiness(Reason.ENABLING.because("Enabling the GPU."), settings, List.of(), false);
        }
        Optional<Finding> halt = mistake.or(gpu::outage).or(this::misfit);
        if (halt.isPresent()) {
            return new GpuReadiness(halt.get(), settings, List.of(), false);
        }
        GpuReadiness readiness = gpu.driver().mode() == pool.mode()
                ? new FixedVgpuPlanner(draft, pool).plan(inPoolsMode(settings))
                : changeMode(inPoolsMode(settings));
        // The other types are served meanwhile, or one misspelling would keep every VM from starting.
        Finding finding = draft.layout.unknownOnDemand(hardware()).orElse(readiness.finding());
        return new GpuReadiness(finding, readiness.settings(), readiness.waitsFor(), readiness.inMode());
    }

    boolean canFollowThePool() {
        return mistakeInPool()
                .or(gpu::outage)
                .or(this::misfit)
                .or(() -> draft.layout.unknownOnDemand(hardware()))
                .isEmpty();
    }

    private Optional<Finding> mistakeInPool() {
        if (gpu.onlyGrows() && pool.mode() != GpuMode.EQUAL_SIZE) {
            return Optional.of(Reason.ADDS_ONLY.because("pcidevices-controller manages its node, so the pool cannot"
                    + " put it in " + pool.mode().code() + " mode. Take the node over with kubectl vgpu take-over."));
        }
        if (!pool.hasUseFor(gpu)) {
            return Optional.of(Reason.UNKNOWN_TYPE.because("None of the pool's types is of this GPU's model, so it"
                    + " stays as it is. Correct them, or leave it out with gpuSelector."));
        }
        // As with any unknown type, a GPU that is already serving VMs goes on with the other on-demand ones.
        Stream<String> fixed = pool.fixed().keySet().stream().filter(gpu.identity()::mayHave);
        return Pool.reclaimedNameAmong(gpu.settings().enabled() ? fixed : pool.typeNames());
    }

    private PoolGpu.Settings inPoolsMode(PoolGpu.Settings settings) {
        return gpu.onlyGrows() ? settings : settings.withMode(pool.mode());
    }

    private Optional<Finding> misfit() {
        if (!gpu.driver().supports(pool.mode())) {
            return Optional.of(Reason.MODE_UNSUPPORTED.because("The GPU or its driver has no "
                    + pool.mode().code() + " mode. Choose another, or leave it out with gpuSelector."));
        }
        return draft.layout.misfitOn(hardware()).or(this::modeBlocked);
    }

    private Optional<Finding> modeBlocked() {
        List<PoolSlot> byHand = draft.kept().filter(PoolSlot::isByHand).toList();
        if (gpu.driver().mode() != pool.mode() && !surviveTheChange(byHand)) {
            return Optional.of(Reason.MODE_BLOCKED.because("The GPU keeps its mode, because "
                    + pool.mode().code() + " mode would cost it vGPUs that were enabled by hand. Disable VGPUDevice "
                    + PoolSlot.namesOf(byHand) + ", or " + pool.wayToAdopt()));
        }
        return Optional.empty();
    }

    /** The idle vGPUs go at once, or new VMs could keep taking them. */
    private GpuReadiness changeMode(PoolGpu.Settings settings) {
        draft.remove(draft.removable());
        String goal = pool.mode().code() + " mode";
        List<PoolSlot> held = gpu.slots().stream().filter(PoolSlot::isHeld).toList();
        Finding finding = GpuReadiness.waitingFor(held, "to put the GPU in " + goal)
                .or(() -> Optional.ofNullable(gpu.finding()).filter(reported -> reported.is(Reason.MODE_FAILED)))
                .orElse(Reason.CHANGING_MODE.because("Putting the GPU in " + goal + "."));
        return new GpuReadiness(finding, settings, held, false);
    }

    private boolean surviveTheChange(List<PoolSlot> slots) {
        if (pool.mode() == GpuMode.MIG || gpu.driver().mode() == GpuMode.MIG) {
            return slots.isEmpty();
        }
        return ResolvedPoolLayout.emptyRoom(hardware(), pool.mode())
                .takes(slots.stream().map(slot -> requireNonNull(slot.asked())).toList());
    }

    private Fit hardware() {
        return requireNonNull(gpu.hardware());
    }
}

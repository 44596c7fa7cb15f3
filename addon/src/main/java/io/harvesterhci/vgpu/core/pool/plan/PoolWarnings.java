package io.harvesterhci.vgpu.core.pool.plan;

import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.core.gpu.fit.Fit;
import io.harvesterhci.vgpu.core.gpu.naming.TypeNames;
import io.harvesterhci.vgpu.core.gpu.type.GpuMode;
import io.harvesterhci.vgpu.core.gpu.type.ServedType;
import io.harvesterhci.vgpu.core.pool.layout.ResolvedPoolLayout;
import io.harvesterhci.vgpu.core.pool.model.Pool;
import io.harvesterhci.vgpu.core.pool.model.PoolGpu;
import io.harvesterhci.vgpu.core.pool.model.PoolSlot;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What of a pool cannot work as it is written.
 *
 * @param typesNotKeptWarm the on-demand types of which a vGPU has to exist, and cannot
 * @param besideOldPciDevices whether pcidevices knows a VM's {@code gpus} by their types' names alone
 */
record PoolWarnings(Set<ServedType> typesNotKeptWarm, boolean besideOldPciDevices) {
    List<String> about(Pool pool, List<PoolGpuPlan> gpus) {
        Set<String> warnings = new LinkedHashSet<>();
        Set<ResolvedPoolLayout> checked = new HashSet<>();
        for (PoolGpuPlan gpu : gpus) {
            Fit hardware = gpu.gpu().hardware();
            if (hardware != null && checked.add(gpu.layout())) {
                addMisfits(warnings, gpu.layout(), hardware);
            }
        }
        gpus.stream()
                .flatMap(gpu -> gpu.layout().onDemand().stream())
                .filter(typesNotKeptWarm::contains)
                .map(type -> "pcidevices-controller refuses a VM that asks for " + type + " until a vGPU of that type"
                        + " exists, and no GPU has room to keep one warm. Add a GPU, or choose MixedSize mode.")
                .forEach(warnings::add);
        otherVgpusOn(pool, gpus).ifPresent(warnings::add);
        nodesOf(gpus, PoolGpu::onlyGrows)
                .ifPresent(nodes -> warnings.add("On " + nodes + " the pool only adds vGPUs, because"
                        + " pcidevices-controller runs there and checks no holders."));
        if (pool.reclaimed().typeNames().findAny().isPresent()) {
            nodesOf(gpus, gpu -> !gpu.site().servesReclaimed())
                    .ifPresent(nodes -> warnings.add("On " + nodes + " the pool makes no reclaimed vGPUs. That takes"
                            + " the chart's reclaim.enabled, and a node without pcidevices-controller."));
            if (besideOldPciDevices) {
                warnings.add("This pcidevices-controller refuses a reclaimed vGPU under a VM's gpus."
                        + " List it under hostDevices.");
            }
        }
        return List.copyOf(warnings);
    }

    /** They do not exceed the layout today, and would stay when it shrinks. */
    private static Optional<String> otherVgpusOn(Pool pool, List<PoolGpuPlan> gpus) {
        List<PoolSlot> others = gpus.stream()
                .filter(gpu -> gpu.finding().is(Reason.READY))
                .flatMap(gpu -> gpu.gpu().slots().stream())
                .filter(PoolSlot::isByHand)
                .toList();
        if (others.isEmpty() || !pool.reportsOtherVgpus()) {
            return Optional.empty();
        }
        return Optional.of("The pool did not enable VGPUDevice " + PoolSlot.namesOf(others)
                + ", so it counts them and never removes them. To make them the pool's, " + pool.wayToAdopt());
    }

    private static void addMisfits(Set<String> warnings, ResolvedPoolLayout layout, Fit hardware) {
        String advice = layout.mode() == GpuMode.EQUAL_SIZE ? "Choose MixedSize mode, or keep fewer." : "Keep fewer.";
        for (ServedType type : layout.shutOutOn(hardware).toList()) {
            warnings.add(type + " cannot be made on demand, because it never fits beside the fixed layout. " + advice);
        }
        if (layout.reclaimedOverflowOn(hardware)) {
            String reclaimed = TypeNames.counted(TypeNames.listed(layout.fixedReclaimed()));
            warnings.add("A GPU never has room for all of " + reclaimed + ". " + advice);
        }
    }

    private static Optional<String> nodesOf(List<PoolGpuPlan> gpus, Predicate<PoolGpu> concerned) {
        List<String> nodes = gpus.stream()
                .filter(gpu -> concerned.test(gpu.gpu()))
                .map(PoolGpuPlan::node)
                .distinct()
                .toList();
        return nodes.isEmpty() ? Optional.empty() : Optional.of(Text.some(nodes));
    }
}

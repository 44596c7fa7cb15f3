package io.harvesterhci.vgpu.kube.convert;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.core.common.Selector;
import io.harvesterhci.vgpu.core.device.PciAddress;
import io.harvesterhci.vgpu.core.gpu.type.GpuMode;
import io.harvesterhci.vgpu.core.pool.model.GpuFilter;
import io.harvesterhci.vgpu.core.pool.model.Pool;
import io.harvesterhci.vgpu.kube.object.Durations;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.reconcile.Store;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads a VGPUPool, whose schema has checked the form of each field. */
public final class PoolSpecs {
    private static final Duration DEFAULT_RELEASE = Duration.ofMinutes(10);

    private PoolSpecs() {}

    /** One that is being deleted asks for nothing. */
    public static List<Pool> allIn(Store<VGPUPool> pools) {
        return pools.list().stream()
                .filter(pool -> !pool.isMarkedForDeletion())
                .map(PoolSpecs::of)
                .toList();
    }

    public static Pool of(VGPUPool object) {
        VGPUPool.Spec spec = object.getSpec();
        VGPUPool.ReclaimedVgpus reclaimed = reclaimedOf(spec);
        return new Pool(
                Metadata.nameOf(object),
                requireNonNullElse(spec.priority(), 0),
                spec.nodeSelector() == null ? new Selector(List.of()) : selectorOf(spec.nodeSelector()),
                filterOf(requireNonNullElse(
                        spec.gpuSelector(), new VGPUPool.GpuSelector(List.of(), List.of(), List.of(), List.of()))),
                Optional.ofNullable(spec.mode()).flatMap(GpuMode::parse).orElse(GpuMode.EQUAL_SIZE),
                countsOf(spec.vgpus()),
                typesOf(spec.onDemand()),
                new Pool.ReclaimedVgpus(countsOf(reclaimed.vgpus()), typesOf(reclaimed.onDemand())),
                otherVgpusOf(spec));
    }

    /** Whether there is a pool of this name that makes every vGPU on its GPUs its own. */
    public static boolean adopts(Store<VGPUPool> pools, String name) {
        return pools.get(name).map(PoolSpecs::of).filter(Pool::adopts).isPresent();
    }

    /** How long its regular or its reclaimed on-demand vGPUs may be idle. */
    public static Duration releaseAfter(Optional<VGPUPool> pool, boolean reclaimed) {
        return pool.map(VGPUPool::getSpec)
                .map(spec -> reclaimed ? reclaimedOf(spec).onDemand() : spec.onDemand())
                .map(VGPUPool.OnDemand::releaseAfter)
                .map(Durations::sumOf)
                .orElse(DEFAULT_RELEASE);
    }

    private static Pool.OtherVgpus otherVgpusOf(VGPUPool.Spec spec) {
        return switch (requireNonNullElse(spec.otherVgpus(), "Report")) {
            case "Adopt" -> Pool.OtherVgpus.ADOPT;
            case "Keep" -> Pool.OtherVgpus.KEEP;
            default -> Pool.OtherVgpus.REPORT;
        };
    }

    private static VGPUPool.ReclaimedVgpus reclaimedOf(VGPUPool.Spec spec) {
        return requireNonNullElse(spec.reclaimed(), new VGPUPool.ReclaimedVgpus(List.of(), null));
    }

    private static Map<String, Integer> countsOf(List<VGPUPool.Fixed> entries) {
        return entries.stream()
                .collect(toMap(VGPUPool.Fixed::type, VGPUPool.Fixed::count, Integer::sum, LinkedHashMap::new));
    }

    private static List<String> typesOf(VGPUPool.@Nullable OnDemand onDemand) {
        return onDemand == null ? List.of() : onDemand.types();
    }

    private static Selector selectorOf(VGPUPool.NodeSelector selector) {
        return Selector.of(
                selector.matchLabels(),
                selector.matchExpressions().stream()
                        .map(each -> new Selector.Requirement(each.key(), each.operator(), each.values()))
                        .toList());
    }

    private static GpuFilter filterOf(VGPUPool.GpuSelector selector) {
        return new GpuFilter(
                selector.models(),
                selector.pciIds(),
                selector.addresses().stream()
                        .flatMap(address -> PciAddress.parse(address).stream())
                        .toList(),
                selector.indexes());
    }
}

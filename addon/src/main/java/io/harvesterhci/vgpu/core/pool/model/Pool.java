package io.harvesterhci.vgpu.core.pool.model;

import static java.util.Comparator.comparingInt;

import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.common.Selector;
import io.harvesterhci.vgpu.core.gpu.naming.TypeNames;
import io.harvesterhci.vgpu.core.gpu.type.GpuMode;
import io.harvesterhci.vgpu.core.gpu.type.ServedType;
import io.harvesterhci.vgpu.core.gpu.type.Tier;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What a VGPUPool asks for. Its types are as they were written, and mean something only beside a GPU.
 *
 * @param fixed how many of each type every GPU keeps
 */
public record Pool(
        String name,
        int priority,
        Selector nodes,
        GpuFilter gpus,
        GpuMode mode,
        Map<String, Integer> fixed,
        List<String> onDemand,
        ReclaimedVgpus reclaimed,
        OtherVgpus otherVgpus) {
    /** What becomes of the vGPUs on its GPUs that were enabled by hand, as are all that it finds after a take-over. */
    public enum OtherVgpus {
        REPORT,
        ADOPT,
        KEEP
    }

    /** What it offers to reclaimed VMs. */
    public record ReclaimedVgpus(Map<String, Integer> fixed, List<String> onDemand) {
        public Stream<String> typeNames() {
            return Stream.concat(fixed.keySet().stream(), onDemand.stream());
        }
    }

    /** The winner of an overlap comes first. Age plays no part, so the order of applying them does not either. */
    public static final Comparator<Pool> PRECEDENCE =
            comparingInt(Pool::priority).reversed().thenComparing(Pool::name);

    public Stream<String> typeNames() {
        return Stream.of(fixed.keySet().stream(), onDemand.stream(), reclaimed.typeNames())
                .flatMap(names -> names)
                .distinct();
    }

    /** What VMs may ask of a GPU with these types though no such vGPU exists, by the full names. */
    public List<ServedType> onDemandAmong(Collection<String> gpuTypes, boolean servesReclaimed) {
        return askable(text -> TypeNames.resolve(text, gpuTypes).stream(), servesReclaimed);
    }

    /** The same, with {@code fullName} resolving each type. A regular VM may claim a fixed reclaimed vGPU's room. */
    public List<ServedType> askable(Function<String, Stream<String>> fullName, boolean servesReclaimed) {
        Stream<ServedType> types = onDemand.stream().flatMap(fullName).map(ServedType::regular);
        if (servesReclaimed) {
            types = Stream.concat(
                    types, reclaimed.fixed().keySet().stream().flatMap(fullName).map(ServedType::regular));
            types = Stream.concat(types, reclaimed.typeNames().flatMap(fullName).map(ServedType::reclaimed));
        }
        return types.distinct().toList();
    }

    /** Says so if one of these types is written with the ending that only a resource has. */
    public static Optional<Finding> reclaimedNameAmong(Stream<String> typeNames) {
        return typeNames
                .filter(name -> Tier.ofName(name.strip().toLowerCase(Locale.ROOT)) == Tier.RECLAIMED)
                .findFirst()
                .map(name -> Reason.UNKNOWN_TYPE.because("No GPU has a type \"" + name + "\": only a resource ends in"
                        + " -reclaimed. For reclaimed VMs, list the type without that ending under spec.reclaimed."));
    }

    public boolean adopts() {
        return otherVgpus == OtherVgpus.ADOPT;
    }

    /** A pool without types leaves the vGPUs to its administrator. */
    public boolean reportsOtherVgpus() {
        return otherVgpus == OtherVgpus.REPORT && typeNames().findAny().isPresent();
    }

    /** A clause: how vGPUs that were enabled by hand become its own. */
    public String wayToAdopt() {
        return "run kubectl vgpu adopt " + name;
    }

    public boolean selects(PoolGpu gpu) {
        return nodes.matches(gpu.node().labels()) && gpus.matches(gpu.identity());
    }

    /** A GPU of an unknown model has to be enabled to tell. */
    public boolean hasUseFor(PoolGpu gpu) {
        return typeNames().findAny().isEmpty() || typeNames().anyMatch(gpu.identity()::mayHave);
    }
}

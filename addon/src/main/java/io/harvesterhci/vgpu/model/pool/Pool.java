package io.harvesterhci.vgpu.model.pool;

import static java.util.Comparator.comparingInt;

import io.harvesterhci.vgpu.model.Finding;
import io.harvesterhci.vgpu.model.GpuMode;
import io.harvesterhci.vgpu.model.Reason;
import io.harvesterhci.vgpu.model.Reclaimed;
import io.harvesterhci.vgpu.model.Selector;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What a VGPUPool asks for. Its types are as they were written, and mean something only beside a card.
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
        Spares spares) {
    /** What it lends to reclaimed VMs. */
    public record Spares(Map<String, Integer> fixed, List<String> onDemand) {
        Stream<String> typeNames() {
            return Stream.concat(fixed.keySet().stream(), onDemand.stream());
        }
    }

    /** The winner of an overlap comes first. Age plays no part, so the order of applying them does not either. */
    static final Comparator<Pool> PRECEDENCE =
            comparingInt(Pool::priority).reversed().thenComparing(Pool::name);

    public Stream<String> typeNames() {
        return Stream.of(fixed.keySet().stream(), onDemand.stream(), spares.typeNames())
                .flatMap(names -> names)
                .distinct();
    }

    /** What VMs may ask of a card with these types though no such vGPU exists, by the full names. */
    public List<String> onDemandAmong(Collection<String> cardTypes, boolean lends) {
        return askable(text -> TypeNames.resolve(text, cardTypes).stream(), lends);
    }

    /** A fixed spare is only lent, so a regular VM may ask for it as well. Takes the way to a type's full name. */
    List<String> askable(Function<String, Stream<String>> full, boolean lends) {
        Stream<String> lent = Stream.concat(
                spares.fixed().keySet().stream().flatMap(full),
                spares.typeNames().flatMap(full).map(Reclaimed::of));
        return Stream.concat(onDemand.stream().flatMap(full), lent.filter(type -> lends))
                .distinct()
                .toList();
    }

    /** Says so if one of these types is written with the ending that only a resource has. */
    static Optional<Finding> reclaimedNameAmong(Stream<String> typeNames) {
        return typeNames
                .filter(name -> Reclaimed.is(name.strip().toLowerCase(Locale.ROOT)))
                .findFirst()
                .map(name -> Reason.UNKNOWN_TYPE.because("No card has a type \"" + name + "\": only a resource ends in"
                        + " -reclaimed. To lend a type, list it without that ending under spec.reclaimed."));
    }

    boolean selects(PoolCard card) {
        return nodes.matches(card.node().labels()) && gpus.matches(card.identity());
    }

    /** A card of an unknown model has to be enabled to tell. */
    boolean hasUseFor(PoolCard card) {
        return typeNames().findAny().isEmpty() || typeNames().anyMatch(card.identity()::mayHave);
    }
}

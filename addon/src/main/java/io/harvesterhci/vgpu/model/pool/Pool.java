package io.harvesterhci.vgpu.model.pool;

import static java.util.Comparator.comparingInt;

import io.harvesterhci.vgpu.model.GpuMode;
import io.harvesterhci.vgpu.model.Selector;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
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
        List<String> onDemand) {

    /** The winner of an overlap comes first. Age plays no part, so the order of applying them does not either. */
    static final Comparator<Pool> PRECEDENCE =
            comparingInt(Pool::priority).reversed().thenComparing(Pool::name);

    public Stream<String> typeNames() {
        return Stream.concat(fixed.keySet().stream(), onDemand.stream()).distinct();
    }

    /** Its on-demand types that a card with these types has, by their full names. */
    public List<String> onDemandAmong(Collection<String> cardTypes) {
        return onDemand.stream()
                .flatMap(text -> TypeNames.resolve(text, cardTypes).stream())
                .distinct()
                .toList();
    }

    boolean selects(PoolCard card) {
        return nodes.matches(card.node().labels()) && gpus.matches(card.identity());
    }

    /** A card of an unknown model has to be enabled to tell. */
    boolean hasUseFor(PoolCard card) {
        return typeNames().findAny().isEmpty() || typeNames().anyMatch(card.identity()::mayHave);
    }
}

package io.harvesterhci.vgpu.model.pool;

import io.harvesterhci.vgpu.model.PciAddress;
import java.util.List;
import java.util.function.Predicate;

/** A pool's choice among a node's GPUs. A card must match some item of each list that has any. */
public record GpuFilter(List<String> models, List<String> pciIds, List<PciAddress> addresses, List<Integer> indexes) {
    boolean matches(CardIdentity card) {
        return (models.isEmpty() || card.isSurelyOneOf(models))
                && anyOf(pciIds, card::hasId)
                && matchesAddressOf(card)
                && anyOf(indexes, index -> index == card.index());
    }

    boolean matchesAddressOf(CardIdentity card) {
        return anyOf(addresses, card.address()::equals);
    }

    private static <T> boolean anyOf(List<T> items, Predicate<T> test) {
        return items.isEmpty() || items.stream().anyMatch(test);
    }
}

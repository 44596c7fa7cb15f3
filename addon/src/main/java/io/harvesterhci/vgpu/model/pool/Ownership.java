package io.harvesterhci.vgpu.model.pool;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Which pool has which card. A pool takes the cards that it selects and has a type for, unless an earlier one does. */
final class Ownership {
    private final List<Pool> pools;

    /** By pool: its types that are of no selected card's model. */
    private final Map<String, List<String>> strays = new HashMap<>();

    Ownership(List<Pool> pools, List<PoolCard> cards) {
        this.pools = pools.stream().sorted(Pool.PRECEDENCE).toList();
        for (Pool pool : pools) {
            List<PoolCard> selected = cards.stream().filter(pool::selects).toList();
            strays.put(
                    pool.name(),
                    pool.typeNames()
                            .filter(type -> !selected.isEmpty()
                                    && selected.stream()
                                            .noneMatch(card -> card.identity().mayHave(type)))
                            .toList());
        }
    }

    /** The pools that want a card, the winner first. */
    List<Pool> contendersFor(PoolCard card) {
        Optional<Pool> last = pools.stream()
                .filter(pool -> pool.name().equals(card.settings().pool()))
                .findFirst();
        // After a reboot a card lists no types for a while, and its model may be unknown.
        boolean keeps = card.settings().enabled()
                && last.map(pool -> pool.nodes().matches(card.node().labels())
                                && pool.gpus().matchesAddressOf(card.identity()))
                        .orElse(false);
        if (keeps && (card.identity().types().isEmpty() || card.isMissing())) {
            return last.stream().toList();
        }
        // Disabling a card that is gone is how it is retired, so no pool may enable it.
        if (card.isMissing()) {
            return List.of();
        }
        List<Pool> contenders = pools.stream()
                .filter(pool -> pool.selects(card) && pool.hasUseFor(card))
                .toList();
        // A misspelt model must not read as the wish to give the card up.
        return contenders.isEmpty()
                ? last.filter(pool -> pool.selects(card) && !straysOf(pool).isEmpty()).stream()
                        .toList()
                : contenders;
    }

    List<String> straysOf(Pool pool) {
        return strays.getOrDefault(pool.name(), List.of());
    }
}

package io.harvesterhci.vgpu.model.pool;

import static java.util.Comparator.comparingInt;

import java.util.Comparator;
import java.util.List;

/**
 * A way to serve a VM on a node. The cheapest stops no VM, stays on one NUMA node, takes nothing away, waits for
 * nothing, begins no new card, and leaves the least room over, so that whole cards stay free.
 *
 * @param forGood nothing can be released there again
 * @param split it may have put the VM's vGPUs on several NUMA nodes
 */
record Option(
        NodeDraft result,
        boolean forGood,
        int evictions,
        boolean split,
        int removals,
        int drains,
        int freshCards,
        int roomLeft) {
    static final Comparator<Option> CHEAPEST = comparingInt(Option::evictions)
            .thenComparing(Option::forGood)
            .thenComparing(Option::split)
            .thenComparingInt(Option::removals)
            .thenComparingInt(Option::drains)
            .thenComparingInt(Option::freshCards)
            .thenComparingInt(Option::roomLeft);

    static Option start(NodeDraft node, boolean split) {
        return new Option(node, false, 0, split, 0, 0, 0, 0);
    }

    /**
     * Takes a card before and after it got a vGPU of the type. A VM that does not share costs it all reclaimed ones.
     */
    static Option of(NodeDraft result, Draft before, Draft after, String type, boolean fresh) {
        int evictions = before.takesReclaimedVms() && !after.takesReclaimedVms()
                ? Clearing.vmsLost(before.recallable())
                : Clearing.vmsLost(after.recalls().stream()) - Clearing.vmsLost(before.recalls().stream());
        return new Option(
                result,
                before.card.onlyGrows(),
                evictions,
                false,
                after.removals().size() - before.removals().size(),
                after.isDraining() && !after.roomNow().takes(List.of(type)) ? 1 : 0,
                fresh ? 1 : 0,
                after.room().count(type));
    }

    Option then(Option next) {
        return new Option(
                next.result,
                forGood || next.forGood,
                evictions + next.evictions,
                split,
                removals + next.removals,
                drains + next.drains,
                freshCards + next.freshCards,
                next.roomLeft);
    }
}

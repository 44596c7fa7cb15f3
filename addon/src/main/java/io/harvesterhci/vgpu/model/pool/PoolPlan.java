package io.harvesterhci.vgpu.model.pool;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import io.harvesterhci.vgpu.model.Finding;
import io.harvesterhci.vgpu.model.Reason;
import io.harvesterhci.vgpu.model.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Where one pool stands.
 *
 * @param ownProblem what is wrong with it that is about no one GPU
 * @param cards those that it has
 * @param problems by GPU: why it is not as the pool asks
 */
public record PoolPlan(
        Pool pool,
        Finding finding,
        Optional<Finding> ownProblem,
        List<CardPlan> cards,
        SortedMap<String, Finding> problems,
        List<String> warnings) {

    /**
     * Losing a card to a higher priority is what that priority is for, and so no fault unless nothing is left.
     *
     * @param lost the cards that it wants and another pool has
     * @param strays its types that are of no selected card's model
     */
    static PoolPlan of(
            Pool pool, List<CardPlan> cards, List<CardPlan> lost, List<String> strays, PoolWarnings warnings) {
        SortedMap<String, Finding> problems = new TreeMap<>();
        Optional<Finding> ownProblem =
                Pool.reclaimedNameAmong(pool.typeNames()).or(() -> ownProblem(strays, cards.size() + lost.size()));
        List<Finding> open = new ArrayList<>(ownProblem.stream().toList());
        for (CardPlan card : lost) {
            Pool winner = requireNonNull(card.pool());
            Finding overlap = overlapWith(pool, winner);
            problems.put(card.card().name(), overlap);
            if (winner.priority() == pool.priority() || cards.isEmpty()) {
                open.add(about(card, overlap));
            }
        }
        cards.stream().filter(card -> !card.finding().is(Reason.READY)).forEach(card -> {
            problems.put(card.card().name(), card.finding());
            open.add(about(card, card.finding()));
        });
        return new PoolPlan(
                pool, summarise(open, cards.size(), lost.size()), ownProblem, cards, problems, warnings.about(cards));
    }

    /** The VMs that hold up a change. */
    public List<String> waitingFor() {
        return cards.stream()
                .flatMap(card -> card.waitsFor().stream())
                .map(place -> String.valueOf(place.use()))
                .distinct()
                .sorted()
                .toList();
    }

    private static Optional<Finding> ownProblem(List<String> strays, int wantedCards) {
        if (!strays.isEmpty()) {
            return Optional.of(Reason.UNKNOWN_TYPE.because("No selected GPU is of the model of " + Text.some(strays)
                    + ". Correct that, or the selectors; the VGPUNodes list each card's types."));
        }
        return Optional.of(Reason.NO_GPUS.because(
                        "It selects no GPU that can be shared. Check its selectors, or wait for such a node to join."))
                .filter(none -> wantedCards == 0);
    }

    private static Finding summarise(List<Finding> open, int cards, int lost) {
        return open.stream()
                .min(comparing(finding -> finding.reason().severity() != Reason.Severity.FAULT))
                .map(first -> open.size() > 1 ? first.and("Others are listed in status.problems.") : first)
                .orElse(Reason.READY.because((cards == 1 ? "Its GPU is" : "Its " + cards + " GPUs are") + " as it asks."
                        + (lost == 0 ? "" : " Pools of a higher priority have " + lost + " more that it selects.")));
    }

    private static Finding overlapWith(Pool loser, Pool winner) {
        return Reason.OVERLAP.because("Pool " + winner.name() + " also selects it, and has it because "
                + (winner.priority() > loser.priority() ? "its priority is higher" : "its name comes first")
                + ". Narrow the selectors of one, or set spec.priority.");
    }

    private static Finding about(CardPlan card, Finding finding) {
        return finding.reason().because("GPU " + card.card().name() + ": " + finding.message());
    }
}

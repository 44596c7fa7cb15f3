package io.harvesterhci.vgpu.model.pool;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.partitioningBy;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.harvesterhci.vgpu.model.Reason;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Decides what pools ask of every card. In order: pods that have a node keep their vGPUs, layouts are kept, regular VMs
 * are served, what is left is lent, and what nobody needs is released. It keeps nothing between calls.
 */
public final class PoolPlanner {
    private final Map<String, List<String>> bound;
    private final boolean keepsWarm;
    private final Ownership ownership;
    private final Map<String, List<Pool>> contenders = new HashMap<>();
    private final Map<String, Standing> standings = new HashMap<>();

    private PoolPlanner(List<Pool> pools, List<PoolCard> cards, Map<String, List<String>> bound, boolean keepsWarm) {
        this.bound = bound;
        this.keepsWarm = keepsWarm;
        ownership = new Ownership(pools, cards);
        cards.forEach(card -> contenders.put(card.name(), ownership.contendersFor(card)));
    }

    public static FleetPlan plan(List<Pool> pools, List<PoolCard> cards, Demand demand) {
        PoolPlanner planner = new PoolPlanner(pools, cards, demand.bound(), demand.keepsWarm());
        SortedMap<String, NodeDraft> nodes = new TreeMap<>();
        byNode(cards).forEach((node, ofNode) -> nodes.put(node, planner.keepLayouts(node, ofNode)));

        Dispatcher dispatcher =
                new Dispatcher(nodes, demand, draft -> planner.standingOf(draft).finding());
        dispatcher.serve(request -> !request.isReclaimed());
        Set<String> cold = planner.keepWarm(dispatcher);
        planner.topUpSpares(dispatcher.drafts());
        dispatcher.serve(Request::isReclaimed);
        List<Outcome> outcomes = dispatcher.outcomes();
        List<CardPlan> plans = planner.finish(dispatcher, outcomes);
        return new FleetPlan(
                pools.stream()
                        .sorted(Pool.PRECEDENCE)
                        .map(pool -> planner.summarise(pool, plans, cold))
                        .toList(),
                plans,
                outcomes);
    }

    /** Whether some node could serve the request, if it could run anywhere and no other were waiting. */
    public static boolean couldServe(List<Pool> pools, List<PoolCard> cards, Request request) {
        PoolPlanner planner = new PoolPlanner(pools, cards, Map.of(), false);
        return byNode(cards).entrySet().stream()
                .map(node -> planner.keepLayouts(node.getKey(), node.getValue()))
                .anyMatch(node -> planner.couldServe(node, request));
    }

    /** As in a whole plan, the spares are made after regular VMs are served, and before reclaimed ones are. */
    private boolean couldServe(NodeDraft node, Request request) {
        if (request.isReclaimed()) {
            topUpSpares(node.cards().stream());
        }
        return node.withFree(request).isPresent() || node.withNew(request).isPresent();
    }

    private void topUpSpares(Stream<Draft> drafts) {
        drafts.filter(draft -> accessTo(draft) == NodeDraft.Access.ON_DEMAND).forEach(SpareKeeper::topUp);
    }

    private static Map<String, List<PoolCard>> byNode(List<PoolCard> cards) {
        return cards.stream().collect(groupingBy(card -> card.node().name()));
    }

    private NodeDraft keepLayouts(String node, List<PoolCard> cards) {
        List<Draft> drafts = cards.stream()
                .map(card -> poolOf(card)
                        .map(pool -> new Draft(card, Cut.of(pool, card), true))
                        .orElseGet(() -> new Draft(card, Cut.NONE, false)))
                .toList();

        // The kubelet has yet to choose for these pods, and a report has yet to show it.
        List<String> arriving = new ArrayList<>(bound.getOrDefault(node, List.of()));
        cards.stream()
                .flatMap(card -> card.places().stream())
                .filter(Place::isHeld)
                .forEach(place -> arriving.remove(place.served()));
        new NodeDraft(drafts, Map.of()).keepFor(arriving);

        for (Draft draft : drafts) {
            standings.put(
                    draft.card.name(),
                    poolOf(draft.card)
                            .map(pool -> CardKeeper.keep(draft, pool))
                            .orElseGet(() -> CardKeeper.release(draft)));
        }
        return new NodeDraft(drafts, drafts.stream().collect(toMap(draft -> draft.card.name(), this::accessTo)));
    }

    /** The layout comes first, and a card that fails to make one vGPU is not asked for more. */
    private NodeDraft.Access accessTo(Draft draft) {
        if (!standingOf(draft).inMode() || draft.kept().anyMatch(Place::cannotBeMade)) {
            return NodeDraft.Access.NONE;
        }
        return LayoutKeeper.missingOn(draft).isEmpty() ? NodeDraft.Access.ON_DEMAND : NodeDraft.Access.LAYOUT;
    }

    /** Returns the types for which that fails. */
    private Set<String> keepWarm(Dispatcher dispatcher) {
        List<String> types = dispatcher
                .drafts()
                .filter(draft -> keepsWarm && standingOf(draft).inMode())
                .flatMap(draft -> draft.cut.onDemand().stream()
                        .filter(type -> draft.card.identity().types().contains(type)
                                && !draft.cut.ceilings().containsKey(type)))
                .distinct()
                .toList();
        Set<String> cold = new HashSet<>();
        for (String type : types) {
            if (!dispatcher.keepWarm(type)) {
                cold.add(type);
            }
        }
        return cold;
    }

    private List<CardPlan> finish(Dispatcher dispatcher, List<Outcome> outcomes) {
        Set<String> served = outcomes.stream()
                .filter(outcome -> outcome.node() != null)
                .map(outcome -> outcome.request().key())
                .collect(toSet());
        List<CardPlan> plans = new ArrayList<>();
        for (Draft draft : dispatcher.drafts().toList()) {
            if (standingOf(draft).inMode()) {
                draft.remove(draft.spare().stream()
                        .filter(place -> isOver(draft, place, served))
                        .toList());
            }
            Standing standing = standingOf(draft);
            plans.add(CardPlan.of(
                    draft,
                    poolOf(draft.card).orElse(null),
                    SpareKeeper.progressOn(draft)
                            .filter(wait -> standing.finding().is(Reason.READY))
                            .map(standing::with)
                            .orElse(standing)));
        }
        return plans;
    }

    /**
     * It need not wait if its VM has moved on to another node, or if it is only left from a larger layout. One that
     * cannot be made does wait, or the next VM would ask the same card again at once.
     */
    private static boolean isOver(Draft draft, Place spare, Set<String> served) {
        return requireNonNull(spare.mark()).idleness() == Place.Idleness.LONG_ENOUGH
                || (spare.madeFor().filter(served::contains).isPresent() && !(spare.isAwaited() && spare.hasFault()))
                || draft.kept()
                        .noneMatch(
                                place -> place.madeFor().isPresent() && Objects.equals(place.asked(), spare.asked()));
    }

    private PoolPlan summarise(Pool pool, List<CardPlan> plans, Set<String> cold) {
        Map<Boolean, List<CardPlan>> won = plans.stream()
                .filter(plan -> contendersFor(plan.card()).contains(pool))
                .collect(partitioningBy(plan -> pool.equals(plan.pool())));
        return PoolPlan.of(
                pool,
                requireNonNull(won.get(true)),
                requireNonNull(won.get(false)),
                ownership.straysOf(pool),
                new PoolWarnings(pool, cold, keepsWarm));
    }

    private Optional<Pool> poolOf(PoolCard card) {
        return contendersFor(card).stream().findFirst();
    }

    private List<Pool> contendersFor(PoolCard card) {
        return requireNonNull(contenders.get(card.name()));
    }

    private Standing standingOf(Draft draft) {
        return requireNonNull(standings.get(draft.card.name()));
    }
}

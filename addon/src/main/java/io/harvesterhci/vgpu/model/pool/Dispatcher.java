package io.harvesterhci.vgpu.model.pool;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.harvesterhci.vgpu.model.Holder;
import io.harvesterhci.vgpu.model.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Finds each waiting VM a node. It keeps nothing between passes: a vGPU that has been asked for counts as free, so an
 * earlier decision, also another leader's, is found again and not made twice.
 */
final class Dispatcher {
    /** What a vGPU is made for if it is only to exist. No pod has such a key. */
    static final String WARM = "warm";

    private final SortedMap<String, NodeDraft> nodes;
    private final Demand demand;
    private final Map<String, Outcome> outcomes = new HashMap<>();

    /** By node, the requests that it has no room for. Room only shrinks within a pass. */
    private final Map<String, Set<Request>> hopeless = new HashMap<>();

    /** By node and request, why not. Many VMs may wait for the same. */
    private final Map<Map.Entry<String, Request>, String> causes = new HashMap<>();

    Dispatcher(SortedMap<String, NodeDraft> nodes, Demand demand) {
        this.nodes = nodes;
        this.demand = demand;
    }

    /** Free vGPUs are promised before any is made, so that no card is re-cut under a VM that is about to land on it. */
    void serve(Predicate<Request> these) {
        unserved(these).forEach(request -> promiseFree(request, node -> node.hasVgpuMadeFor(request)));
        unserved(these).forEach(request -> promiseFree(request, node -> true));
        unserved(these).forEach(this::create);
    }

    /** Once all have been served. */
    List<Outcome> outcomes() {
        return demand.waiting().stream()
                .map(request -> requireNonNull(outcomes.get(request.key())))
                .toList();
    }

    /** Sees that a vGPU of the type exists, without taking any other away. False if there is no room for it. */
    boolean keepWarm(String type) {
        List<Draft> having = drafts().filter(card -> card.countOf(type) > 0).toList();
        if (having.isEmpty()) {
            Optional<Map.Entry<String, Option>> best =
                    cheapest(nodes.keySet().stream(), node -> nodeCalled(node).withWarm(type, WARM));
            best.ifPresent(found -> nodes.put(found.getKey(), found.getValue().result()));
            return best.isPresent();
        }
        Function<Draft, List<Place>> spare =
                card -> card.spare().stream().filter(place -> place.asks(type)).toList();
        if (having.stream().allMatch(card -> spare.apply(card).size() == card.countOf(type))) {
            List<Place> last = spare.apply(having.get(0));
            having.get(0).promise(last.get(last.size() - 1));
        }
        return true;
    }

    Stream<Draft> drafts() {
        return nodes.values().stream().flatMap(node -> node.cards().stream());
    }

    private List<Request> unserved(Predicate<Request> these) {
        return demand.waiting().stream()
                .filter(request -> these.test(request) && !outcomes.containsKey(request.key()))
                .toList();
    }

    private void promiseFree(Request request, Predicate<NodeDraft> eligible) {
        promise(request, node -> eligible.test(node) ? node.withFree(request) : Optional.empty());
    }

    /** Settles on the first node that serves it so, and says whether there was one. */
    private boolean promise(Request request, Function<NodeDraft, Optional<NodeDraft>> serving) {
        for (String name : nodes.keySet()) {
            Optional<NodeDraft> served =
                    serving.apply(nodeCalled(name)).filter(node -> canRun(request, name, node.leaving()));
            if (served.isPresent()) {
                settle(request, name, served.get());
                return true;
            }
        }
        return false;
    }

    private boolean canRun(Request request, String node, Set<Holder> leaving) {
        return demand.nodes().obstacle(request, node, leaving).isEmpty();
    }

    /** No reclaimed vGPU is taken away for a VM whose own are about to be free. */
    private void take(Request request, String node, NodeDraft served) {
        if (served.reclaimedLost() == nodeCalled(node).reclaimedLost()
                || !demand.nodes().isPatient(request)
                || !promise(request, other -> other.withFreeSoon(request))) {
            settle(request, node, served);
        }
    }

    private void create(Request request) {
        if (request.veto() != null) {
            outcomes.put(request.key(), new Outcome(request, null, request.veto()));
            return;
        }
        Stream<String> candidates = nodes.keySet().stream()
                .filter(node -> !hopelessOn(node).contains(request.shape()))
                .filter(node -> canRun(request, node, nodeCalled(node).dispensable()));
        cheapest(candidates, node -> {
                    Optional<Option> option = nodeCalled(node).withNew(request);
                    if (option.isEmpty()) {
                        hopelessOn(node).add(request.shape());
                    }
                    return option.filter(
                            found -> canRun(request, node, found.result().leaving()));
                })
                .ifPresentOrElse(
                        best -> take(request, best.getKey(), best.getValue().result()),
                        () -> outcomes.put(request.key(), new Outcome(request, null, whyNot(request))));
    }

    private static Optional<Map.Entry<String, Option>> cheapest(
            Stream<String> candidates, Function<String, Optional<Option>> optionOn) {
        return candidates
                .flatMap(node -> optionOn.apply(node).map(option -> Map.entry(node, option)).stream())
                .min(Map.Entry.comparingByValue(Option.CHEAPEST));
    }

    private void settle(Request request, String node, NodeDraft served) {
        nodes.replace(node, served);
        demand.nodes().assume(request, node);
        outcomes.put(request.key(), new Outcome(request, node, "Its vGPUs are due on node " + node + "."));
    }

    private String whyNot(Request request) {
        Map<String, List<String>> nodesByCause = new TreeMap<>();
        nodes.forEach((name, node) -> {
            if (node.knows(request)) {
                nodesByCause
                        .computeIfAbsent(
                                demand.nodes()
                                        .obstacle(request, name, node.leaving())
                                        .orElseGet(() -> causes.computeIfAbsent(
                                                Map.entry(name, request.shape()), key -> node.whyNot(request))),
                                cause -> new ArrayList<>())
                        .add(name);
            }
        });
        String need = "No node can give it " + TypeNames.counted(request.types()) + ". ";
        return nodesByCause.isEmpty()
                ? need + "None has enabled GPUs with what it asks for. Check its devices, or add a VGPUPool."
                : need
                        + nodesByCause.entrySet().stream()
                                .map(cause -> "On " + Text.some(cause.getValue()) + ", " + cause.getKey() + ".")
                                .collect(joining(" "));
    }

    private NodeDraft nodeCalled(String name) {
        return requireNonNull(nodes.get(name));
    }

    private Set<Request> hopelessOn(String node) {
        return hopeless.computeIfAbsent(node, key -> new HashSet<>());
    }
}

package io.harvesterhci.vgpu.model.pool;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.harvesterhci.vgpu.model.Holder;
import io.harvesterhci.vgpu.model.VmWish;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The cards of one node while VMs are served. An attempt works on copies, so that one that fails leaves nothing. */
final class NodeDraft {
    /** What may be made on a card for a VM. */
    enum Access {
        NONE,
        /** Only what its layout still lacks. */
        LAYOUT,
        ON_DEMAND
    }

    /** The vGPUs that no pool would release are promised first, so that the others can go. */
    private static final Comparator<Place> SUREST =
            comparing((Place place) -> place.madeFor().isPresent()).thenComparing(place -> !place.isFilled());

    private final List<Draft> cards;
    private final Map<String, Access> access;

    NodeDraft(List<Draft> cards, Map<String, Access> access) {
        this.cards = cards;
        this.access = access;
    }

    List<Draft> cards() {
        return cards;
    }

    boolean hasVgpuMadeFor(Request request) {
        return cards.stream().flatMap(Draft::kept).anyMatch(place -> isFor(place, request));
    }

    /** Keeps vGPUs for pods that have this node. */
    void keepFor(List<String> types) {
        promise(new Request("", types, null, new VmWish(true, false)), card -> true, Draft::free);
    }

    /** The node with the VM's vGPUs promised, if it has all of them free. */
    Optional<NodeDraft> withFree(Request request) {
        return Optional.of(copy())
                .filter(node ->
                        node.promise(request, suits(request), Draft::free).isEmpty());
    }

    /** The same, if it will have them free soon without anything being done. */
    Optional<NodeDraft> withFreeSoon(Request request) {
        return Optional.of(copy())
                .filter(node ->
                        node.promise(request, suits(request), Draft::freeSoon).isEmpty());
    }

    /** The reclaimed VMs that are to stop. */
    Set<Holder> leaving() {
        return holdersOf(cards.stream().flatMap(card -> card.recalls().stream()));
    }

    /** Those, and all that could be stopped. */
    Set<Holder> dispensable() {
        return holdersOf(cards.stream().flatMap(card -> Stream.concat(card.recalls().stream(), card.recallable())));
    }

    /** How many reclaimed vGPUs it loses, idle or not. */
    long reclaimedLost() {
        return cards.stream()
                .flatMap(card -> Stream.concat(
                        card.recalls().stream(), card.removals().stream().filter(Place::asksReclaimed)))
                .count();
    }

    /** The node with the VM's vGPUs promised or added, on one NUMA node if that stops no more VMs. */
    Optional<Option> withNew(Request request) {
        Stream<Option> together = cards.stream()
                .filter(card -> request.types().size() > 1)
                .map(card -> card.card.site().numaNode())
                .distinct()
                .flatMap(numaNode -> optionsFor(
                        request, suits(request).and(card -> card.card.site().numaNode() == numaNode), false));
        return Stream.concat(
                        together,
                        optionsFor(request, suits(request), request.types().size() > 1))
                .min(Option.CHEAPEST);
    }

    /** The node as it would be if no VM held or counted on any of its vGPUs. */
    NodeDraft withoutVms() {
        return new NodeDraft(cards.stream().map(Draft::withoutVms).toList(), access);
    }

    /** Null while the node and its agent are up. */
    @Nullable
    Obstacle outage() {
        return cards.get(0).card.node().outage();
    }

    boolean knows(Request request) {
        return request.types().stream()
                .allMatch(type -> cards.stream().anyMatch(card -> CardObstacles.mayServe(card.card, type)));
    }

    static Predicate<Draft> suits(Request request) {
        return card -> (!request.wish().nearNic() || card.card.site().nearNic())
                && (!request.isReclaimed() || card.takesReclaimedVms());
    }

    /** The types for which the node has no free vGPU left, after promising those that it has. */
    private List<String> promise(
            Request request, Predicate<Draft> eligible, BiFunction<Draft, String, Stream<Place>> source) {
        List<String> lacking = new ArrayList<>();
        for (String type : request.types()) {
            Optional<Map.Entry<Draft, Place>> free = cards.stream()
                    .filter(eligible)
                    .flatMap(card -> source.apply(card, type).map(place -> Map.entry(card, place)))
                    .min(Map.Entry.<Draft, Place>comparingByValue(
                            comparing((Place place) -> !isFor(place, request)).thenComparing(SUREST)));
            free.ifPresent(found -> {
                found.getKey().promise(found.getValue());
                expect(request, found.getKey());
            });
            if (free.isEmpty() && cards.stream().filter(eligible).noneMatch(card -> card.promiseAddition(type))) {
                lacking.add(type);
            }
        }
        return lacking;
    }

    /** Each vGPU is placed for good, so a second order gets its chance. */
    private Stream<Option> optionsFor(Request request, Predicate<Draft> eligible, boolean split) {
        NodeDraft next = copy();
        List<String> lacking = next.promise(request, eligible, Draft::free);
        List<String> reversed = new ArrayList<>(lacking);
        Collections.reverse(reversed);
        return Stream.of(lacking, reversed).distinct().flatMap(types -> {
            Optional<Option> sum = Optional.of(Option.start(next, split));
            for (String type : types) {
                sum = sum.flatMap(before ->
                        before.result().adding(type, request, eligible).map(before::then));
            }
            return sum.stream();
        });
    }

    /** A vGPU that is only to exist. */
    Optional<Option> withWarm(String type, String key) {
        return adding(type, new Request(key, List.of(type), null, new VmWish(true, false)), card -> true)
                .filter(option -> option.removals() == 0 && option.result().reclaimedLost() == reclaimedLost());
    }

    private Optional<Option> adding(String type, Request request, Predicate<Draft> eligible) {
        return cards.stream()
                .filter(card -> eligible.test(card) && mayGet(card, type))
                .flatMap(card -> adding(card, type, request).stream())
                .min(Option.CHEAPEST);
    }

    private Optional<Option> adding(Draft card, String type, Request request) {
        List<String> missing = LayoutKeeper.missingOn(card);
        Function<Draft, List<String>> moved = draft -> {
            List<String> types = new ArrayList<>(LayoutKeeper.missingOn(draft));
            missing.forEach(types::remove);
            return types;
        };
        Predicate<Draft> hasRoom = draft -> draft.room()
                .takes(Stream.concat(moved.apply(draft).stream(), Stream.of(type))
                        .toList());
        Optional<Draft> cleared =
                request.isReclaimed() ? Clearing.forReclaimedVm(card, hasRoom) : Clearing.forRegularVm(card, hasRoom);
        return cleared.map(next -> {
            moved.apply(next).forEach(again -> next.add(again, null));
            boolean fresh = next.isEmpty();
            next.add(type, request.key());
            expect(request, next);
            NodeDraft result = new NodeDraft(
                    cards.stream().map(each -> each.equals(card) ? next : each).toList(), access);
            return Option.of(result, card, next, type, fresh);
        });
    }

    private boolean mayGet(Draft card, String type) {
        return switch (accessTo(card)) {
            case NONE -> false;
            case LAYOUT ->
                card.recallable().findAny().isPresent()
                        && LayoutKeeper.missingOn(card).contains(type);
            case ON_DEMAND -> card.cut.allowsMore(type, card.countOf(type));
        };
    }

    Access accessTo(Draft card) {
        return access.getOrDefault(card.card.name(), Access.NONE);
    }

    private NodeDraft copy() {
        return new NodeDraft(cards.stream().map(Draft::copy).toList(), access);
    }

    private static Set<Holder> holdersOf(Stream<Place> places) {
        return places.flatMap(
                        place -> Stream.ofNullable(requireNonNull(place.use()).holder()))
                .collect(toSet());
    }

    private static void expect(Request request, Draft card) {
        if (!request.wish().shares()) {
            card.close();
        }
    }

    private static boolean isFor(Place place, Request request) {
        return place.madeFor().filter(request.key()::equals).isPresent();
    }
}

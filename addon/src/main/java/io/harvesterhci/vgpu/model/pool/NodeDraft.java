package io.harvesterhci.vgpu.model.pool;

import static java.util.Comparator.comparing;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The cards of one node while VMs are served. An attempt works on copies, so that one that fails leaves nothing. */
final class NodeDraft {
    /**
     * A way to serve a VM here. The cheapest takes nothing away, waits for nothing, begins no new card, and leaves the
     * least room over, so that whole cards stay free.
     */
    record Option(NodeDraft result, boolean forGood, int removals, int drains, int freshCards, int roomLeft) {
        static final Comparator<Option> CHEAPEST = comparing(Option::forGood)
                .thenComparingInt(Option::removals)
                .thenComparingInt(Option::drains)
                .thenComparingInt(Option::freshCards)
                .thenComparingInt(Option::roomLeft);

        Option then(Option next) {
            return new Option(
                    next.result,
                    forGood || next.forGood,
                    removals + next.removals,
                    drains + next.drains,
                    freshCards + next.freshCards,
                    next.roomLeft);
        }
    }

    /** The vGPUs that no pool would release are promised first, so that the others can go. */
    private static final Comparator<Place> SUREST =
            comparing((Place place) -> place.madeFor().isPresent()).thenComparing(place -> !place.isFilled());

    private final List<Draft> cards;

    /** The cards that may get vGPUs on demand. */
    private final Set<String> open;

    NodeDraft(List<Draft> cards, Set<String> open) {
        this.cards = cards;
        this.open = open;
    }

    List<Draft> cards() {
        return cards;
    }

    boolean hasVgpuMadeFor(Request request) {
        return cards.stream().flatMap(Draft::kept).anyMatch(place -> isFor(place, request.key()));
    }

    /** The types for which the node has no free vGPU left, after promising those that it has. */
    List<String> promise(List<String> types, String key) {
        List<String> lacking = new ArrayList<>();
        for (String type : types) {
            Optional<Map.Entry<Draft, Place>> free = cards.stream()
                    .flatMap(card -> card.free(type).map(place -> Map.entry(card, place)))
                    .min(Map.Entry.<Draft, Place>comparingByValue(
                            comparing((Place place) -> !isFor(place, key)).thenComparing(SUREST)));
            free.ifPresent(found -> found.getKey().promise(found.getValue()));
            if (free.isEmpty() && cards.stream().noneMatch(card -> card.promiseAddition(type))) {
                lacking.add(type);
            }
        }
        return lacking;
    }

    /** The node with the VM's vGPUs promised, if it has all of them free. */
    Optional<NodeDraft> withFree(Request request) {
        NodeDraft next = copy();
        return Optional.of(next)
                .filter(node -> node.promise(request.types(), request.key()).isEmpty());
    }

    /** The node with the VM's vGPUs promised or added. Each is placed for good, so a second order gets its chance. */
    Optional<Option> withNew(Request request) {
        NodeDraft next = copy();
        List<String> lacking = next.promise(request.types(), request.key());
        List<String> reversed = new ArrayList<>(lacking);
        Collections.reverse(reversed);
        return Stream.of(lacking, reversed)
                .distinct()
                .flatMap(types -> next.adding(types, request.key()).stream())
                .min(Option.CHEAPEST);
    }

    Optional<Option> adding(List<String> types, String key) {
        Optional<Option> sum = Optional.of(new Option(this, false, 0, 0, 0, 0));
        for (String type : types) {
            sum = sum.flatMap(before -> before.result.adding(type, key).map(before::then));
        }
        return sum;
    }

    /** Why the node cannot serve a VM that could run on it. */
    String whyNot(Request request) {
        for (String type : request.types()) {
            List<Draft> allowing = cards.stream()
                    .filter(card -> card.cut.onDemand().contains(type))
                    .toList();
            boolean lacks = !copy().promise(
                            request.types().stream().filter(type::equals).toList(), "")
                    .isEmpty();
            if (lacks && allowing.isEmpty() && cards.stream().noneMatch(card -> isComingUpWith(card, type))) {
                return "too few " + type + " are free, and no VGPUPool makes that type on demand there";
            }
            if (lacks && allowing.stream().noneMatch(this::isOpen)) {
                return "its GPUs are not ready, as the VGPUNode or their VGPUPool says";
            }
        }
        return new NodeDraft(cards.stream().map(Draft::withoutVms).toList(), open)
                        .withNew(request)
                        .isPresent()
                ? "no GPU has room until a VM stops"
                : "that would not fit even without other VMs, given the GPUs' size, mode and fixed layout, and any"
                        + " vGPUs that were enabled by hand";
    }

    boolean knows(Request request) {
        return request.types().stream()
                .allMatch(type -> cards.stream()
                        .anyMatch(card -> card.card.identity().types().contains(type) || isComingUpWith(card, type)));
    }

    /** As after a reboot, when a card lists no types yet. */
    private static boolean isComingUpWith(Draft card, String type) {
        CardIdentity identity = card.card.identity();
        return card.card.settings().enabled() && identity.types().isEmpty() && identity.mayHave(type);
    }

    private Optional<Option> adding(String type, String key) {
        return cards.stream()
                .filter(card -> isOpen(card) && card.cut.onDemand().contains(type))
                .flatMap(card -> adding(card, type, key).stream())
                .min(Option.CHEAPEST);
    }

    private Optional<Option> adding(Draft card, String type, String key) {
        Predicate<Draft> hasRoom = draft -> draft.room()
                .takes(Stream.concat(LayoutKeeper.missingOn(draft).stream(), Stream.of(type))
                        .toList());
        Optional<Draft> cleared = hasRoom.test(card)
                ? Optional.of(card.copy())
                : card.clearedUntil(card.spare(), hasRoom).or(() -> card.clearedUntil(card.movable(), hasRoom));
        return cleared.map(next -> {
            LayoutKeeper.missingOn(next).forEach(moved -> next.add(moved, null));
            boolean fresh = next.isEmpty();
            next.add(type, key);
            return new Option(
                    new NodeDraft(
                            cards.stream()
                                    .map(each -> each.equals(card) ? next : each)
                                    .toList(),
                            open),
                    card.card.onlyGrows(),
                    next.removals().size() - card.removals().size(),
                    next.isDraining() && !next.roomNow().takes(List.of(type)) ? 1 : 0,
                    fresh ? 1 : 0,
                    next.room().count(type));
        });
    }

    private boolean isOpen(Draft card) {
        return open.contains(card.card.name());
    }

    private NodeDraft copy() {
        return new NodeDraft(cards.stream().map(Draft::copy).toList(), open);
    }

    private static boolean isFor(Place place, String key) {
        return place.madeFor().filter(key::equals).isPresent();
    }
}

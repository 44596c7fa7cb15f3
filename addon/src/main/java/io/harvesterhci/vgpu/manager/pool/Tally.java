package io.harvesterhci.vgpu.manager.pool;

import io.harvesterhci.vgpu.api.VGPUCapacity.Counts;
import io.harvesterhci.vgpu.manager.Catalogue;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.model.pool.CardPlan;
import io.harvesterhci.vgpu.model.pool.Place;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Counts a type's vGPUs as a new VM would find them, which a Node's allocatable does not. */
final class Tally {
    private final NodeAvailability availability;
    private final Catalogue catalogue;
    private final List<Waiter> waiters;

    Tally(Fleet fleet, Survey survey) {
        this.availability = new NodeAvailability(fleet);
        this.catalogue = survey.catalogue();
        this.waiters = survey.waiters();
    }

    /** While no card lists its types, as after a reboot, a VM's request is known only by its resource. */
    List<Waiter> waitersFor(String type) {
        String resource = catalogue.resourceOf(type);
        return waiters.stream()
                .filter(waiter ->
                        waiter.types().contains(type) || waiter.types().contains(resource))
                .map(waiter -> waiter.calling(resource, type))
                .toList();
    }

    /** By node, for those of the cards that have the type. */
    SortedMap<String, Counts> byNode(List<CardPlan> cards, String type) {
        SortedMap<String, Counts> counts = new TreeMap<>();
        cards.stream()
                .filter(card -> card.card().identity().types().contains(type)
                        || card.types().anyMatch(type::equals)
                        || vgpusOf(card, type).findAny().isPresent())
                .forEach(card -> counts.merge(card.card().node().name(), on(card, type), Counts::plus));
        waitersFor(type).stream()
                .filter(waiter -> waiter.node() != null)
                .forEach(waiter ->
                        counts.computeIfPresent(waiter.node(), (node, sum) -> sum.plus(waiting(waiter.countOf(type)))));
        return counts;
    }

    /** Over those nodes, with the VMs that no node can serve. */
    Counts sum(Map<String, Counts> byNode, String type) {
        int unserved = waitersFor(type).stream()
                .filter(waiter -> waiter.node() == null)
                .mapToInt(waiter -> waiter.countOf(type))
                .sum();
        return byNode.values().stream().reduce(waiting(unserved), Counts::plus);
    }

    /** How many more the cards' pools would make for VMs. */
    int onDemand(List<CardPlan> cards, String type) {
        return cards.stream()
                .filter(card -> card.cut().makesOnDemand(type) && isOpen(card))
                .mapToInt(card -> card.roomFor(type))
                .sum();
    }

    static Stream<Place> vgpusOf(CardPlan card, String type) {
        return card.card().places().stream().filter(place -> type.equals(place.served()));
    }

    private Counts on(CardPlan card, String type) {
        boolean open = isOpen(card);
        return new Counts(
                (int) vgpusOf(card, type).count(),
                (int) vgpusOf(card, type).filter(Place::isHeld).count(),
                (int) vgpusOf(card, type)
                        .filter(place -> open
                                && place.isFilled()
                                && place.isInService()
                                && !place.isHeld()
                                && !card.removals().contains(place))
                        .count(),
                open ? card.roomFor(type) : 0,
                0);
    }

    private boolean isOpen(CardPlan card) {
        return availability.takesVms(card.card().node().name());
    }

    private static Counts waiting(int count) {
        return new Counts(0, 0, 0, 0, count);
    }
}

package io.harvesterhci.vgpu.manager.pool;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.harvesterhci.vgpu.api.VGPUCapacity;
import io.harvesterhci.vgpu.api.VGPUCapacity.Counts;
import io.harvesterhci.vgpu.kube.ApiWriter;
import io.harvesterhci.vgpu.kube.Metadata;
import io.harvesterhci.vgpu.kube.OwnWrites;
import io.harvesterhci.vgpu.kube.Pass;
import io.harvesterhci.vgpu.kube.Store;
import io.harvesterhci.vgpu.model.Names;
import io.harvesterhci.vgpu.model.Reclaimed;
import io.harvesterhci.vgpu.model.pool.CardPlan;
import io.harvesterhci.vgpu.model.pool.FleetPlan;
import io.harvesterhci.vgpu.model.pool.Place;
import io.harvesterhci.vgpu.model.pool.TypeNames;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Keeps a VGPUCapacity for each type that exists, that a pool has, or that a VM waits for. */
final class Capacities {
    private static final int LISTED = 200;

    private final ApiWriter writer;
    private final OwnWrites<VGPUCapacity> stored;

    Capacities(Store<VGPUCapacity> stored, ApiWriter writer) {
        this.stored = new OwnWrites<>(stored);
        this.writer = writer;
    }

    void publish(Pass pass, Survey survey, Tally tally) {
        stored.prune();
        Map<String, String> typesByName = new TreeMap<>();
        typesIn(survey, tally).forEach(type -> typesByName.putIfAbsent(Names.typeObject(type), type));
        typesByName.forEach((name, type) -> stored.get(name)
                .or(() -> create(pass, name))
                .ifPresent(object -> {
                    VGPUCapacity.Status status = statusOf(type, survey, tally);
                    if (!status.equals(object.getStatus())) {
                        pass.attempt("write VGPUCapacity " + name, () -> writer.replaceStatus(object, status))
                                .ifPresent(written -> stored.note(object, written));
                    }
                }));
        stored.list().stream()
                .filter(object -> !typesByName.containsKey(Metadata.nameOf(object)) && !object.isMarkedForDeletion())
                .forEach(object -> pass.delete(writer, object));
    }

    /** After a reboot a card has no vGPUs and lists no types at first, so a type also stays while it is asked for. */
    private Set<String> typesIn(Survey survey, Tally tally) {
        Set<String> types = new TreeSet<>();
        for (CardPlan card : survey.plan().cards()) {
            card.card().places().stream()
                    .flatMap(place -> Stream.ofNullable(place.served()))
                    .forEach(types::add);
            card.types().forEach(types::add);
        }
        survey.catalogue().types().stream()
                .flatMap(type -> Stream.of(type, Reclaimed.of(type)))
                .filter(type -> !tally.waitersFor(type).isEmpty())
                .forEach(types::add);
        stored.list().stream()
                .flatMap(object -> Stream.ofNullable(object.getStatus()))
                .flatMap(status -> Stream.ofNullable(status.type()))
                .filter(type -> !types.contains(type) && isAskedFor(type, survey.plan()))
                .forEach(types::add);
        return types;
    }

    private static boolean isAskedFor(String type, FleetPlan plan) {
        return plan.cards().stream()
                .anyMatch(card -> card.card().places().stream().anyMatch(place -> type.equals(place.asked()))
                        || card.cut()
                                .types()
                                .filter(text -> Reclaimed.is(text) == Reclaimed.is(type))
                                .anyMatch(text -> TypeNames.resolve(
                                                Reclaimed.regular(text), List.of(Reclaimed.regular(type)))
                                        .isPresent()));
    }

    private static VGPUCapacity.Status statusOf(String type, Survey survey, Tally tally) {
        List<CardPlan> cards = survey.plan().cards();
        SortedMap<String, Counts> byNode = tally.byNode(cards, type);
        return new VGPUCapacity.Status(
                type,
                survey.catalogue().resourceOf(type),
                tally.sum(byNode, type),
                cards.stream()
                        .filter(card -> card.cut().makesOnDemand(type))
                        .map(card -> requireNonNull(card.pool()).name())
                        .distinct()
                        .sorted()
                        .toList(),
                byNode.entrySet().stream()
                        .map(node -> new VGPUCapacity.NodeEntry(node.getKey(), node.getValue()))
                        .toList(),
                cards.stream()
                        .flatMap(card -> Tally.vgpusOf(card, type))
                        .flatMap(place -> Stream.ofNullable(place.use()))
                        .map(Place.Use::toString)
                        .distinct()
                        .sorted()
                        .limit(LISTED)
                        .toList(),
                tally.waitersFor(type).stream()
                        .limit(LISTED)
                        .map(waiter -> new VGPUCapacity.Waiter(
                                waiter.vm().namespace(),
                                waiter.vm().name(),
                                waiter.countOf(type),
                                waiter.node(),
                                waiter.why().message(),
                                waiter.why().reason().code(),
                                waiter.why().nextStep()))
                        .toList(),
                tally.onDemand(cards, type));
    }

    private Optional<VGPUCapacity> create(Pass pass, String name) {
        VGPUCapacity object = new VGPUCapacity();
        object.setMetadata(new ObjectMetaBuilder().withName(name).build());
        return pass.attempt("create VGPUCapacity " + name, () -> writer.create(object));
    }
}

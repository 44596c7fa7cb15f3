package io.harvesterhci.vgpu.model.pool;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.harvesterhci.vgpu.model.DriverReport;
import io.harvesterhci.vgpu.model.Finding;
import io.harvesterhci.vgpu.model.GpuMode;
import io.harvesterhci.vgpu.model.MigLayout;
import io.harvesterhci.vgpu.model.Reason;
import io.harvesterhci.vgpu.model.Reclaimed;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is to happen to one card.
 *
 * @param pool null if no pool has it
 * @param settings what its SRIOVGPUDevice and MigConfiguration should say
 * @param creations the vGPUs that can be asked for now, in the order in which they fit
 * @param later the types of those that follow once the card is ready for them
 * @param spare on-demand vGPUs that go if they stay idle
 * @param recalls the reclaimed vGPUs whose VMs have to make way for a regular one
 * @param waitsFor the held vGPUs that keep it from its layout
 * @param room what more it takes afterwards; null while it takes nothing
 */
public record CardPlan(
        PoolCard card,
        @Nullable Pool pool,
        Cut cut,
        Finding finding,
        PoolCard.Settings settings,
        List<Place> removals,
        List<Creation> creations,
        List<String> later,
        List<Place> spare,
        List<Place> recalls,
        List<Place> waitsFor,
        @Nullable Room room) {

    /** A vGPU to ask for in a slot, with the key of its {@link Request} if it is made on demand. */
    public record Creation(
            Place place, String type, @Nullable String madeFor) {}

    static CardPlan of(Draft draft, @Nullable Pool pool, Standing standing) {
        List<Creation> creations = standing.inMode() ? creationsOf(draft) : List.of();
        List<String> later = new ArrayList<>(
                draft.additions().stream().map(Draft.Addition::type).toList());
        creations.forEach(creation -> later.remove(creation.type()));
        if (standing.finding().reason().severity() != Reason.Severity.FAULT
                || standing.finding().is(Reason.IN_USE)) {
            later.addAll(LayoutKeeper.missingOn(draft));
        }
        return new CardPlan(
                draft.card,
                pool,
                draft.cut,
                standing.finding(),
                standing.inMode() && isMig(draft)
                        ? standing.settings().withLayout(instancesOf(draft))
                        : standing.settings(),
                draft.removals(),
                creations,
                later,
                standing.inMode() ? draft.spare() : List.of(),
                draft.recalls(),
                standing.waitsFor(),
                draft.card.outage().isEmpty() ? draft.room() : null);
    }

    /** The slots whose specs stay as they are. */
    public List<Place> untouched() {
        Set<String> changed = Stream.concat(
                        removals.stream(), creations.stream().map(Creation::place))
                .map(Place::name)
                .collect(toSet());
        return card.places().stream()
                .filter(place -> !changed.contains(place.name()))
                .toList();
    }

    /** The pool that has had the card until now, if another takes it. */
    public Optional<String> takenFrom() {
        return Optional.ofNullable(card.settings().pool()).filter(last -> pool != null && !last.equals(pool.name()));
    }

    /** Its pool's types, as far as the card lists them. */
    public Stream<String> types() {
        return cut.types().filter(card.identity()::lists);
    }

    /** How many more of a type fit. The driver has the last word, unless a pool would cut the instances for it. */
    public int roomFor(String type) {
        boolean possible = (pool != null && pool.mode() == GpuMode.MIG)
                || card.places().stream().anyMatch(place -> place.offered().contains(Reclaimed.regular(type)));
        boolean allowed = !Reclaimed.is(type) || (card.site().shareable() && cut.makesOnDemand(type));
        return room != null && possible && allowed ? room.count(type) : 0;
    }

    /** Whether the card has all that it is to have. */
    public boolean isEmpty() {
        return removals.isEmpty() && creations.isEmpty() && settings.equals(card.settings());
    }

    /** A slot is asked only for what the driver offers there. Harvester's validator refuses anything else. */
    private static List<Creation> creationsOf(Draft draft) {
        List<Draft.Addition> left = new ArrayList<>(draft.additions());
        if (left.isEmpty() || !isCutFor(draft)) {
            return List.of();
        }
        List<Place> vacant = new ArrayList<>(draft.card.places().stream()
                .filter(place -> place.asked() == null && place.vgpu() == null && place.usable())
                .toList());
        List<Creation> creations = new ArrayList<>();
        for (String type :
                draft.roomNow().admit(left.stream().map(Draft.Addition::type).toList())) {
            Optional<Place> place = vacant.stream()
                    .filter(each -> each.offered().contains(Reclaimed.regular(type)))
                    .findFirst();
            if (place.isEmpty()) {
                break;
            }
            Draft.Addition addition = left.stream()
                    .filter(each -> each.type().equals(type))
                    .findFirst()
                    .orElseThrow();
            left.remove(addition);
            vacant.remove(place.get());
            creations.add(new Creation(place.get(), type, addition.madeFor()));
        }
        return creations;
    }

    /** Where vGPUs have places, one that is made too early can land where another was meant to. */
    private static boolean isCutFor(Draft draft) {
        DriverReport card = requireNonNull(draft.card.hardware()).card();
        return switch (card.mode()) {
            case EQUAL_SIZE -> true;
            case MIXED_SIZE -> !draft.isDraining();
            case MIG ->
                !draft.isDraining()
                        && instancesOf(draft).equals(draft.card.settings().layout())
                        && card.layout().covering(instancesOf(draft)).equals(card.layout());
        };
    }

    /** A card without instances would report a fault, so an empty one is cut for the first on-demand type. */
    private static MigLayout instancesOf(Draft draft) {
        MigLayout needed = draft.room().instances();
        return needed.counts().isEmpty()
                ? requireNonNull(draft.card.hardware())
                        .card()
                        .layoutFor(draft.cut.onDemand().stream()
                                .filter(draft.card.identity()::lists)
                                .map(Reclaimed::regular)
                                .limit(1)
                                .toList())
                : needed;
    }

    private static boolean isMig(Draft draft) {
        return requireNonNull(draft.card.hardware()).card().mode() == GpuMode.MIG;
    }
}

package io.harvesterhci.vgpu.model;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * How many more vGPUs of each type a card takes, and in which order to create them. It knows no model of card: sizes,
 * limits and placements are the driver's, and come from a type's name only where the driver is silent.
 *
 * @param types every type of the card
 * @param slotCount the slots that can be used, taken or not
 */
public record Fit(DriverReport card, List<VgpuType> types, int slotCount, List<Vgpu> vgpus) {
    /** Without a report the card counts as being in the driver's default mode. */
    public static Fit of(Gpu gpu, DriverView driver) {
        DriverReport card = driver.known()
                .orElse(new DriverReport(
                        GpuMode.EQUAL_SIZE,
                        false,
                        Set.of(DriverReport.Ability.MIXED_TYPES),
                        List.of(),
                        List.of(),
                        List.of()));
        return new Fit(
                card,
                gpu.supportedTypes().stream().map(card::detail).toList(),
                (int) gpu.slots().stream()
                        .filter(slot -> slot.vgpu() != null || slot.problem() == null)
                        .count(),
                gpu.vgpus().stream()
                        .map(vgpu -> vgpu.withType(card.detail(vgpu.type())))
                        .toList());
    }

    /** The same card, empty and in another time-sliced mode. */
    public Fit emptiedInto(GpuMode mode) {
        return new Fit(
                new DriverReport(mode, false, card.abilities(), card.types(), card.profiles(), List.of()),
                types,
                slotCount,
                List.of());
    }

    /** How many more of the type fit, if nothing else is added. */
    public int room(String typeName) {
        return typeCalled(typeName)
                .filter(type -> type.isMigBacked() == (card.mode() == GpuMode.MIG))
                .map(type -> switch (card.mode()) {
                    case EQUAL_SIZE -> roomAmongEquals(type);
                    case MIXED_SIZE -> placementsOf(type).roomBeside(taken());
                    case MIG -> roomInInstances(type);
                })
                .map(room -> Math.max(0, Math.min(room, slotCount - vgpus.size())))
                .orElse(0);
    }

    /** As many of the wanted types as fit together, in the order in which to create them. Earlier wishes win. */
    public List<String> order(List<String> wanted) {
        if (card.mode() == GpuMode.MIXED_SIZE) {
            return pack(wanted);
        }
        List<String> order = new ArrayList<>();
        Set<String> full = new HashSet<>();
        Fit fit = this;
        for (String typeName : wanted) {
            if (!full.contains(typeName) && fit.room(typeName) > 0) {
                order.add(typeName);
                fit = fit.after(List.of(typeName));
            } else {
                full.add(typeName);
            }
        }
        return order;
    }

    /** The card as it will be once these have been created, in this order. */
    public Fit after(List<String> created) {
        Fit fit = this;
        for (String typeName : created) {
            fit = fit.plus(typeCalled(typeName).orElseThrow());
        }
        return fit;
    }

    private Fit plus(VgpuType type) {
        Integer start = card.mode() == GpuMode.MIXED_SIZE
                ? placementsOf(type)
                        .freeOf(taken())
                        .findFirst()
                        .map(Span::start)
                        .orElse(null)
                : null;
        List<Vgpu> more = new ArrayList<>(vgpus);
        more.add(new Vgpu("", type, null, null, start, null));
        return new Fit(card, types, slotCount, Collections.unmodifiableList(more));
    }

    private int roomAmongEquals(VgpuType type) {
        boolean alike = vgpus.stream()
                .allMatch(vgpu -> card.has(DriverReport.Ability.MIXED_TYPES)
                        ? vgpu.type().sizeMib().equals(type.sizeMib())
                        : vgpu.typeName().equals(type.name()));
        return alike ? limitOf(type) - vgpus.size() : 0;
    }

    private int limitOf(VgpuType type) {
        return Optional.ofNullable(type.maxInstances())
                .or(() -> type.sizeGib().map(size -> cardGib() / size))
                .orElse(slotCount);
    }

    private int roomInInstances(VgpuType type) {
        Optional<MigFilling> own = MigFilling.of(card, type.name());
        if (own.isEmpty()) {
            return 0;
        }
        List<Vgpu> others = vgpus.stream()
                .filter(vgpu -> !MigFilling.of(card, vgpu.typeName()).equals(own))
                .toList();
        MigProfile profile = own.get().profile();
        int instances = card.layout().count(profile)
                - MigFilling.layoutFor(card, others, List.of()).count(profile);
        return instances * own.get().most() - (vgpus.size() - others.size());
    }

    private List<String> pack(List<String> wanted) {
        Packing packing = new Packing(placementsOf(types), taken());
        List<VgpuType> accepted = new ArrayList<>();
        for (String typeName : wanted) {
            if (room(typeName) > 0 && accepted.size() < slotCount - vgpus.size()) {
                accepted.add(typeCalled(typeName).orElseThrow());
                if (packing.order(placementsOf(accepted)).isEmpty()) {
                    accepted.remove(accepted.size() - 1);
                }
            }
        }
        List<String> order = new ArrayList<>();
        for (Placements next : packing.order(placementsOf(accepted)).orElseThrow()) {
            order.add(accepted.remove(placementsOf(accepted).indexOf(next)).name());
        }
        return order;
    }

    /** vGPUs whose place the driver does not show are taken to lie where we would have put them. */
    private List<Span> taken() {
        List<Span> taken = new ArrayList<>();
        List<Placements> unplaced = new ArrayList<>();
        for (Vgpu vgpu : vgpus) {
            Placements placements = placementsOf(vgpu.type());
            if (vgpu.placement() == null) {
                unplaced.add(placements);
            } else {
                taken.add(new Span(vgpu.placement(), placements.size()));
            }
        }
        new Packing(unplaced, taken)
                .order(unplaced)
                .orElse(unplaced)
                .forEach(each -> each.freeOf(taken).findFirst().ifPresent(taken::add));
        return taken;
    }

    private List<Placements> placementsOf(List<VgpuType> items) {
        return items.stream().map(this::placementsOf).toList();
    }

    private Placements placementsOf(VgpuType type) {
        return type.placements() == null
                ? Placements.byHalving(type.sizeGib().orElse(1), cardGib())
                : type.placements();
    }

    /** Every card has a type that takes all of it. */
    private int cardGib() {
        return types.stream()
                .flatMap(type -> type.sizeGib().stream())
                .max(Comparator.naturalOrder())
                .orElse(1);
    }

    private Optional<VgpuType> typeCalled(String name) {
        for (VgpuType type : types) {
            if (type.name().equals(name)) {
                return Optional.of(type);
            }
        }
        return Optional.empty();
    }
}

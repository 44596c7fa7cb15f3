package io.harvesterhci.vgpu.model.pool;

import io.harvesterhci.vgpu.model.Finding;
import io.harvesterhci.vgpu.model.Fit;
import io.harvesterhci.vgpu.model.GpuMode;
import io.harvesterhci.vgpu.model.Reason;
import io.harvesterhci.vgpu.model.VgpuType;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A pool's types as one card has them, by their full names.
 *
 * @param fixed how many of each the card keeps
 */
public record Cut(Map<String, Integer> fixed, List<String> onDemand) {
    static final Cut NONE = new Cut(Map.of(), List.of());

    /** Types that the card does not list stay as they were written. Those of other models are left out. */
    static Cut of(Pool pool, CardIdentity card) {
        UnaryOperator<String> full =
                text -> TypeNames.resolve(text, card.types()).orElse(text);
        Map<String, Integer> fixed = new LinkedHashMap<>();
        pool.fixed().forEach((text, count) -> {
            if (card.mayHave(text)) {
                fixed.merge(full.apply(text), count, Integer::sum);
            }
        });
        return new Cut(
                fixed,
                pool.onDemand().stream()
                        .filter(card::mayHave)
                        .map(full)
                        .distinct()
                        .toList());
    }

    public Stream<String> types() {
        return Stream.concat(fixed.keySet().stream(), onDemand.stream()).distinct();
    }

    public int floorOf(String type) {
        return fixed.getOrDefault(type, 0);
    }

    /** Why an empty card could not have the fixed layout. */
    Optional<Finding> problemOn(Fit hardware, GpuMode mode) {
        return canBeChecked(hardware, mode)
                ? unknownAmong(fixed.keySet(), hardware, mode).or(() -> overflowOn(hardware, mode))
                : Optional.empty();
    }

    Optional<Finding> unknownOnDemand(Fit hardware, GpuMode mode) {
        return canBeChecked(hardware, mode) ? unknownAmong(onDemand, hardware, mode) : Optional.empty();
    }

    /** The on-demand types of the card that the fixed layout leaves no room for, and does not have. */
    Stream<String> shutOutOn(Fit hardware, GpuMode mode) {
        List<String> layout = TypeNames.listed(fixed);
        if (!canBeChecked(hardware, mode)
                || layout.isEmpty()
                || !emptyRoom(hardware, mode).takes(layout)) {
            return Stream.empty();
        }
        return onDemand.stream()
                .filter(type -> floorOf(type) == 0 && typesOf(hardware, mode).contains(type))
                .filter(type -> !emptyRoom(hardware, mode)
                        .takes(Stream.concat(layout.stream(), Stream.of(type)).toList()));
    }

    /** What some drivers do not list outside a mode is checked once the card is in it. */
    private static boolean canBeChecked(Fit hardware, GpuMode mode) {
        return hardware.card().mode() == mode
                || (!typesOf(hardware, mode).isEmpty()
                        && (mode != GpuMode.MIG || !hardware.card().profiles().isEmpty()));
    }

    private static List<String> typesOf(Fit hardware, GpuMode mode) {
        return hardware.types().stream()
                .filter(type -> type.isMigBacked() == (mode == GpuMode.MIG))
                .map(VgpuType::name)
                .toList();
    }

    private static Optional<Finding> unknownAmong(Collection<String> wanted, Fit hardware, GpuMode mode) {
        List<String> names = typesOf(hardware, mode);
        return wanted.stream()
                .filter(type -> !names.contains(type))
                .findFirst()
                .map(type -> Reason.UNKNOWN_TYPE.because("The card has no type \"" + type + "\" in " + mode.code()
                        + " mode. Choose another mode, or from: " + String.join(", ", names) + "."));
    }

    private Optional<Finding> overflowOn(Fit hardware, GpuMode mode) {
        List<String> wanted = TypeNames.listed(fixed);
        List<String> fitting = emptyRoom(hardware, mode).admit(wanted);
        if (fitting.size() == wanted.size()) {
            return Optional.empty();
        }
        boolean couldMix = mode == GpuMode.EQUAL_SIZE
                && hardware.card().supports(GpuMode.MIXED_SIZE)
                && emptyRoom(hardware, GpuMode.MIXED_SIZE).takes(wanted);
        return Optional.of(Reason.NO_ROOM.because("In " + mode.code() + " mode the card cannot hold "
                + TypeNames.counted(wanted) + ", but only " + TypeNames.counted(fitting)
                + (couldMix ? ". Choose MixedSize mode." : ". Ask for fewer.")));
    }

    static Room emptyRoom(Fit hardware, GpuMode mode) {
        return new Room(hardware.emptiedInto(mode), List.of(), List.of(), hardware.slotCount(), true);
    }
}

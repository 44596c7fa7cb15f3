package io.harvesterhci.vgpu.model.pool;

import io.harvesterhci.vgpu.model.Finding;
import io.harvesterhci.vgpu.model.Fit;
import io.harvesterhci.vgpu.model.GpuMode;
import io.harvesterhci.vgpu.model.Reason;
import io.harvesterhci.vgpu.model.VgpuType;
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

    /** Why an empty card could not be cut so. What the driver does not list outside the mode is checked once in it. */
    Optional<Finding> problemOn(Fit hardware, GpuMode mode) {
        boolean mig = mode == GpuMode.MIG;
        List<VgpuType> ofMode = hardware.types().stream()
                .filter(type -> type.isMigBacked() == mig)
                .toList();
        if (hardware.card().mode() != mode
                && (ofMode.isEmpty() || (mig && hardware.card().profiles().isEmpty()))) {
            return Optional.empty();
        }
        List<String> names = ofMode.stream().map(VgpuType::name).toList();
        return types().filter(type -> !names.contains(type))
                .findFirst()
                .map(type -> Reason.UNKNOWN_TYPE.because("The card has no type \"" + type + "\" in " + mode.code()
                        + " mode. Choose another mode, or from: " + String.join(", ", names) + "."))
                .or(() -> overflowOn(hardware, mode));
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

package io.harvesterhci.vgpu.model.pool;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.harvesterhci.vgpu.model.Fit;
import io.harvesterhci.vgpu.model.GpuMode;
import io.harvesterhci.vgpu.model.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What of a pool cannot work as it is written.
 *
 * @param cold the on-demand types of which a vGPU has to exist, and cannot
 * @param besideOldStock whether Harvester's own controller knows a VM's {@code gpus} by their types' names alone
 */
record PoolWarnings(Pool pool, Set<String> cold, boolean besideOldStock) {
    List<String> about(List<CardPlan> cards) {
        Map<Cut, Fit> models = cards.stream()
                .filter(card -> card.card().hardware() != null)
                .collect(toMap(
                        CardPlan::cut,
                        card -> requireNonNull(card.card().hardware()),
                        (first, alike) -> first,
                        LinkedHashMap::new));
        return Stream.of(
                        models.entrySet().stream().flatMap(model -> misfits(model.getKey(), model.getValue())),
                        noWarm(cards),
                        on(
                                cards,
                                PoolCard::onlyGrows,
                                " the pool only adds vGPUs, because"
                                        + " pcidevices-controller runs there and checks no holders."),
                        lending(cards))
                .flatMap(warnings -> warnings)
                .distinct()
                .toList();
    }

    private Stream<String> misfits(Cut cut, Fit hardware) {
        String advice = pool.mode() == GpuMode.EQUAL_SIZE ? "Choose MixedSize mode, or keep fewer." : "Keep fewer.";
        return Stream.concat(
                cut.shutOutOn(hardware, pool.mode())
                        .map(type -> type + " cannot be made on demand, because it never fits beside the fixed layout. "
                                + advice),
                Stream.of("A card never has room for all of " + TypeNames.counted(TypeNames.listed(cut.spares())) + ". "
                                + advice)
                        .filter(warning -> cut.lendsTooMuchOn(hardware, pool.mode())));
    }

    private Stream<String> noWarm(List<CardPlan> cards) {
        return cards.stream()
                .flatMap(card -> card.cut().onDemand().stream())
                .filter(cold::contains)
                .map(type -> "pcidevices-controller refuses a VM that asks for " + type + " until a vGPU of that type"
                        + " exists, and no GPU has room to keep one warm. Add a GPU, or choose MixedSize mode.");
    }

    private Stream<String> lending(List<CardPlan> cards) {
        if (pool.spares().typeNames().findAny().isEmpty()) {
            return Stream.empty();
        }
        return Stream.concat(
                on(
                        cards,
                        card -> !card.site().lends(),
                        " the pool lends nothing. That takes the chart's"
                                + " reclaim.enabled, and a node without pcidevices-controller."),
                Stream.of("This pcidevices-controller refuses a reclaimed vGPU under"
                                + " a VM's gpus. List it under hostDevices.")
                        .filter(warning -> besideOldStock));
    }

    private static Stream<String> on(List<CardPlan> cards, Predicate<PoolCard> concerned, String what) {
        List<String> nodes = cards.stream()
                .map(CardPlan::card)
                .filter(concerned)
                .map(card -> card.node().name())
                .distinct()
                .toList();
        return nodes.isEmpty() ? Stream.empty() : Stream.of("On " + Text.some(nodes) + what);
    }
}

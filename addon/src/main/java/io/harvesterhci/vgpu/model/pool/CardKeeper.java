package io.harvesterhci.vgpu.model.pool;

import static java.util.Objects.requireNonNull;

import io.harvesterhci.vgpu.model.Finding;
import io.harvesterhci.vgpu.model.Fit;
import io.harvesterhci.vgpu.model.GpuMode;
import io.harvesterhci.vgpu.model.Reason;
import io.harvesterhci.vgpu.model.Text;
import java.util.List;
import java.util.Optional;

/** Brings a card to its pool: enabled, in the mode, and then with the layout. A pool that is wrong costs it nothing. */
final class CardKeeper {
    private final Draft draft;
    private final PoolCard card;
    private final Pool pool;

    private CardKeeper(Draft draft, Pool pool) {
        this.draft = draft;
        this.card = draft.card;
        this.pool = pool;
    }

    static Standing keep(Draft draft, Pool pool) {
        return new CardKeeper(draft, pool).keep();
    }

    /** A card that no pool has stays enabled and in its mode, since vGPUs that were enabled by hand may need both. */
    static Standing release(Draft draft) {
        draft.remove(draft.removable());
        List<Place> held = draft.kept()
                .filter(place -> place.mark() != null && place.isHeld())
                .toList();
        return new Standing(
                held.isEmpty()
                        ? Reason.DISABLED.because("No pool has it.")
                        : Standing.waitingFor(held, "as no pool has it"),
                draft.card.settings().withPool(null),
                held,
                false);
    }

    private Standing keep() {
        PoolCard.Settings settings = card.settings().withPool(pool.name());
        if (card.onlyGrows() && pool.mode() != GpuMode.EQUAL_SIZE) {
            return Standing.halted(
                    Reason.ADDS_ONLY.because("pcidevices-controller manages its node, so the pool cannot put it in "
                            + pool.mode().code() + " mode. Select the node in the chart's ownedNodes."),
                    settings);
        }
        if (!pool.hasUseFor(card)) {
            return Standing.halted(
                    Reason.UNKNOWN_TYPE.because("None of the pool's types is of this card's model, so it stays as it"
                            + " is. Correct them, or leave it out with gpuSelector."),
                    settings);
        }
        // As with any unknown type, a card that is already serving VMs goes on with the other on-demand ones.
        Optional<Finding> misnamed = Pool.reclaimedNameAmong(
                settings.enabled()
                        ? pool.fixed().keySet().stream().filter(card.identity()::mayHave)
                        : pool.typeNames());
        if (misnamed.isPresent()) {
            return Standing.halted(misnamed.get(), settings);
        }
        if (!settings.enabled()) {
            PoolCard.Settings enabled = new PoolCard.Settings(true, pool.name(), settings.mode(), settings.layout());
            // Only an enabled card tells its modes and types, and a wrong mode would outlast the pool as a fault.
            return Standing.halted(
                    Reason.ENABLING.because("Enabling the GPU."),
                    pool.mode() == GpuMode.EQUAL_SIZE ? inPoolsMode(enabled) : enabled);
        }
        Optional<Finding> problem = card.outage().or(this::misfit);
        if (problem.isPresent()) {
            return Standing.halted(problem.get(), settings);
        }
        Standing standing = hardware().card().mode() == pool.mode()
                ? new LayoutKeeper(draft).keep(inPoolsMode(settings))
                : changeMode(inPoolsMode(settings));
        // The other types are served meanwhile, or one misspelling would keep every VM from starting.
        return draft.cut
                .unknownOnDemand(hardware(), pool.mode())
                .map(standing::with)
                .orElse(standing);
    }

    private PoolCard.Settings inPoolsMode(PoolCard.Settings settings) {
        return card.onlyGrows() ? settings : settings.withMode(pool.mode());
    }

    private Optional<Finding> misfit() {
        if (!hardware().card().supports(pool.mode())) {
            return Optional.of(Reason.MODE_UNSUPPORTED.because("The card or its driver has no "
                    + pool.mode().code() + " mode. Choose another, or leave it out with gpuSelector."));
        }
        List<Place> byHand = draft.kept().filter(Place::isByHand).toList();
        if (hardware().card().mode() != pool.mode() && !surviveTheChange(byHand)) {
            return Optional.of(Reason.MODE_BLOCKED.because(
                    "The card keeps its mode, because " + pool.mode().code()
                            + " mode would cost it vGPUs that were enabled by hand. Disable VGPUDevice "
                            + Text.some(byHand.stream().map(Place::name).toList()) + "."));
        }
        return draft.cut.problemOn(hardware(), pool.mode());
    }

    /** The idle vGPUs go at once, or new VMs could hold the card up for ever. */
    private Standing changeMode(PoolCard.Settings settings) {
        draft.remove(draft.removable());
        String goal = pool.mode().code() + " mode";
        List<Place> held = card.places().stream().filter(Place::isHeld).toList();
        Finding finding = held.isEmpty()
                ? Optional.ofNullable(card.problem())
                        .filter(problem -> problem.is(Reason.MODE_FAILED))
                        .orElse(Reason.CHANGING_MODE.because("Putting the card in " + goal + "."))
                : Standing.waitingFor(held, "to put the card in " + goal);
        return new Standing(finding, settings, held, false);
    }

    private boolean surviveTheChange(List<Place> places) {
        if (pool.mode() == GpuMode.MIG || hardware().card().mode() == GpuMode.MIG) {
            return places.isEmpty();
        }
        return Cut.emptyRoom(hardware(), pool.mode())
                .takes(places.stream()
                        .map(place -> requireNonNull(place.asked()))
                        .toList());
    }

    private Fit hardware() {
        return requireNonNull(card.hardware());
    }
}

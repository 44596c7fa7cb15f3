package io.harvesterhci.vgpu.model;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A card as it is and as it should be, and what follows for its mode from those two alone. */
public record Situation(Gpu gpu, DriverView driver, CardIntent intent) {
    /** The mode to go to. Empty if the card is to keep whichever it has. */
    public Optional<GpuMode> targetMode() {
        DriverReport report = driver.report();
        if (report == null || !intent.enabled() || intent.invalid() != null) {
            return Optional.empty();
        }
        ModeIntent mode = intent.mode();
        if (mode.asked().isPresent()) {
            return mode.asked().filter(report::supports).filter(asked -> !isForABadLayoutAlone(report));
        }
        // Until a MigConfiguration has been made from the card, or found, nobody has said what its MIG mode is for.
        boolean migUndecided = report.mode() == GpuMode.MIG
                && (mode.mig() == null || mode.mig().invalid() != null);
        boolean undecided = mode.invalid() != null || migUndecided || isFoundMixed();
        return undecided ? Optional.empty() : Optional.of(GpuMode.EQUAL_SIZE);
    }

    /** Whether nobody has chosen a mode, and the card has vGPUs that depend on its being in mixed-size mode. */
    public boolean isFoundMixed() {
        return intent.mode().asked().isEmpty()
                && intent.mode().invalid() == null
                && isIn(GpuMode.MIXED_SIZE)
                && !gpu.isEmpty();
    }

    public boolean isIn(GpuMode mode) {
        return driver.known().filter(report -> report.mode() == mode).isPresent();
    }

    /** The mode to go to, if the card is not in it. */
    Optional<GpuMode> nextMode() {
        return targetMode().filter(target -> !isIn(target));
    }

    /** Whether the card's vGPUs are to be removed for a change of mode, and made again. Only if none is lost by it. */
    public boolean needsRecutting() {
        List<String> kept = occupied().stream()
                .filter(slot -> !intent.rejects(slot))
                .flatMap(slot -> Stream.ofNullable(slot.vgpu()))
                .map(Vgpu::typeName)
                .toList();
        return gpu.outage().isEmpty()
                && !gpu.isEmpty()
                && occupied().stream().allMatch(this::canBeMadeAgain)
                && nextMode()
                        .filter(next -> next != GpuMode.MIG && !isIn(GpuMode.MIG))
                        .filter(next -> fit().emptiedInto(next).order(kept).size() == kept.size())
                        .isPresent();
    }

    public Fit fit() {
        return Fit.of(gpu, driver);
    }

    /** The slots that have a vGPU, or may have. */
    List<Slot> occupied() {
        return gpu.slots().stream().filter(slot -> !slot.isEmpty()).toList();
    }

    private boolean canBeMadeAgain(Slot slot) {
        SlotIntent wish = intent.slots().get(slot.address());
        if (wish == null || wish.invalid() != null || slot.problem() != null) {
            return false;
        }
        return wish.typeName() == null || (wish.outOfService() == null && slot.supports(wish.typeName()));
    }

    /** A layout that cannot be had is no reason to touch the mode, unless an earlier one has to be restored. */
    private boolean isForABadLayoutAlone(DriverReport report) {
        MigIntent mig = intent.mode().mig();
        return intent.mode().chosen() == null
                && mig != null
                && mig.remembered().isEmpty()
                && mig.problemWith(report.profiles()).isPresent();
    }
}

package io.harvesterhci.vgpu.model;

import static java.util.Objects.requireNonNullElse;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What we have heard from the driver's tools about a card. With no report and no failure, they have not been asked yet.
 *
 * @param report the last one that still holds
 * @param failure why the last attempt brought none, or only a part
 * @param refusal why the driver has lately refused to change the card's time-sliced mode
 */
public record DriverView(
        @Nullable DriverReport report,
        @Nullable Finding failure,
        @Nullable Finding refusal) {
    public static final DriverView UNASKED = new DriverView(null, null, null);

    public Optional<DriverReport> known() {
        return Optional.ofNullable(report);
    }

    /** Whether an answer can be expected once the driver is there. */
    public boolean isPending() {
        return report == null && (failure == null || failure.waitsForDriver());
    }

    /** Why there is no report. */
    Finding silence() {
        return requireNonNullElse(failure, Reason.ENABLING.because("Asking the driver about the card."));
    }
}

package io.harvesterhci.vgpu.model;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the administrator has said about a card's mode.
 *
 * @param chosen null if nothing, or nothing that makes sense
 * @param invalid why the choice makes no sense; the card then keeps its mode
 * @param mig null while the card has no MigConfiguration
 */
public record ModeIntent(
        @Nullable GpuMode chosen,
        @Nullable Finding invalid,
        @Nullable MigIntent mig) {
    /** Enabling a MigConfiguration chooses MIG, as it does in Harvester, unless another mode is chosen outright. */
    public Optional<GpuMode> asked() {
        boolean byLayout = chosen == null && invalid == null && mig != null && mig.enabled();
        return byLayout ? Optional.of(GpuMode.MIG) : Optional.ofNullable(chosen);
    }
}

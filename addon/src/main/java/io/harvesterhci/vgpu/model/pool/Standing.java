package io.harvesterhci.vgpu.model.pool;

import io.harvesterhci.vgpu.model.Finding;
import io.harvesterhci.vgpu.model.Reason;
import io.harvesterhci.vgpu.model.Text;
import java.util.List;

/**
 * Where a card stands with its pool, before any VM is served.
 *
 * @param settings what its SRIOVGPUDevice should say
 * @param waitsFor the held vGPUs that keep it from its layout
 * @param inMode whether it works, in its pool's mode, and the pool's types make sense for it
 */
record Standing(Finding finding, PoolCard.Settings settings, List<Place> waitsFor, boolean inMode) {
    static Standing halted(Finding finding, PoolCard.Settings settings) {
        return new Standing(finding, settings, List.of(), false);
    }

    Standing with(Finding graver) {
        return new Standing(graver, settings, waitsFor, inMode);
    }

    static Finding waitingFor(List<Place> held, String what) {
        return Reason.IN_USE.because("Waiting for "
                + Text.some(held.stream()
                        .map(place -> String.valueOf(place.use()))
                        .distinct()
                        .toList())
                + " to stop, " + what + ".");
    }
}

package io.harvesterhci.vgpu.manager;

import io.harvesterhci.vgpu.kube.Stock;
import io.harvesterhci.vgpu.model.Text;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * The vGPUs that Harvester's own controller would remove on arrival. Each counts as held, with or without a known
 * holder: the agent would have removed an idle one, and it names no holder while it cannot ask the kubelet.
 */
public final class PendingDisables {
    private PendingDisables() {}

    /** For a message: their slots, and any holders. Empty if these nodes have none. */
    public static Optional<String> on(Fleet fleet, Collection<String> nodes) {
        List<String> slots = ReportedVgpu.on(fleet, nodes).stream()
                .filter(vgpu -> Stock.wouldRemove(
                        fleet.gpus().get(vgpu.parent()), fleet.slots().get(vgpu.name())))
                .map(ReportedVgpu::name)
                .toList();
        if (slots.isEmpty()) {
            return Optional.empty();
        }
        List<Holding> held = Holding.allIn(fleet).stream()
                .filter(holding -> slots.contains(holding.slot()))
                .toList();
        return Optional.of(Text.some(slots) + ", "
                + (held.isEmpty() ? "which may be in use" : "in use by " + Holding.holdersOf(held)));
    }
}

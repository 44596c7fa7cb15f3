package io.harvesterhci.vgpu.agent;

import io.harvesterhci.vgpu.api.VGPUNode.GpuEntry;
import io.harvesterhci.vgpu.model.PciAddress;
import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** What the agent keeps of each card between its passes. Any thread may call. */
final class CardRegistry {
    private final Map<PciAddress, CardReconciler> reconcilers = new ConcurrentHashMap<>();
    private final Map<PciAddress, GpuEntry> entries = new ConcurrentHashMap<>();
    private final Offers offers;
    private final Lingerers lingerers;
    private final Consumer<PciAddress> forgetElsewhere;

    CardRegistry(Offers offers, Lingerers lingerers, Consumer<PciAddress> forgetElsewhere) {
        this.offers = offers;
        this.lingerers = lingerers;
        this.forgetElsewhere = forgetElsewhere;
    }

    CardReconciler reconcilerOf(PciAddress card, Function<PciAddress, CardReconciler> create) {
        return reconcilers.computeIfAbsent(card, create);
    }

    /** The cards that have had a pass, as it left them. */
    Map<PciAddress, GpuEntry> entries() {
        return Collections.unmodifiableMap(entries);
    }

    /** Says whether that is news. */
    boolean note(PciAddress card, GpuEntry entry) {
        return !entry.equals(entries.put(card, entry));
    }

    /** Forgets all other cards, and the vGPUs that have gone. */
    void retain(Predicate<PciAddress> stays) {
        Set<PciAddress> known = new HashSet<>(reconcilers.keySet());
        known.addAll(entries.keySet());
        for (PciAddress card : known) {
            if (!stays.test(card)) {
                reconcilers.remove(card);
                entries.remove(card);
                offers.forget(card);
                forgetElsewhere.accept(card);
            }
        }
        lingerers.retain(offers.deviceIds());
    }
}

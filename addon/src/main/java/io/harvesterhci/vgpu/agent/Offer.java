package io.harvesterhci.vgpu.agent;

import io.harvesterhci.vgpu.deviceplugin.Device;
import io.harvesterhci.vgpu.model.Finding;
import io.harvesterhci.vgpu.model.Gpu;
import io.harvesterhci.vgpu.model.PciAddress;
import io.harvesterhci.vgpu.model.Reason;
import io.harvesterhci.vgpu.model.Slot;
import io.harvesterhci.vgpu.model.Surroundings;
import io.harvesterhci.vgpu.model.VgpuIdentity;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * A vGPU as it is put to the kubelet.
 *
 * @param withdrawn left out of the list because it is about to be removed
 */
record Offer(Gpu gpu, PciAddress slot, VgpuIdentity identity, boolean healthy, boolean withdrawn) {
    /** Every vGPU on the card, and as unhealthy each lost one that is due back: the kubelet knows it by its id. */
    static List<Offer> allOf(CardView view) {
        Gpu gpu = view.gpu();
        SortedMap<PciAddress, Offer> offers = new TreeMap<>();
        if (view.intent().enabled()) {
            view.intent()
                    .slots()
                    .forEach((slot, intent) -> intent.toRestore(gpu.slot(slot))
                            .ifPresent(lost -> offers.put(slot, new Offer(gpu, slot, lost, false, false))));
        }
        for (Slot slot : gpu.slots()) {
            if (slot.vgpu() != null) {
                boolean withdrawn = view.plan().withdraws(slot.address());
                offers.put(
                        slot.address(),
                        new Offer(gpu, slot.address(), slot.vgpu().identity(), gpu.isHealthy(slot), withdrawn));
            }
        }
        return offers.values().stream()
                .filter(offer -> !offer.isVirtHandlers(view.surroundings()))
                .toList();
    }

    String deviceId() {
        return identity.deviceId();
    }

    Device device() {
        return new Device(deviceId(), healthy, gpu.numaNode());
    }

    private boolean isVirtHandlers(Surroundings surroundings) {
        Finding permit = surroundings.unpermitted().get(identity.typeName());
        return permit != null && permit.is(Reason.PERMIT_CONFLICT);
    }
}

package io.harvesterhci.vgpu.model;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What an SRIOVGPUDevice and its VGPUDevices ask for. A slot without an entry has no object yet, and is left alone.
 *
 * @param invalid why the spec cannot be followed; the card is then left as it is
 */
public record CardIntent(
        boolean enabled,
        Map<PciAddress, SlotIntent> slots,
        @Nullable Finding invalid) {
    public CardIntent {
        slots = Collections.unmodifiableMap(new TreeMap<>(slots));
    }

    /** Whether the slot has a vGPU that should go. */
    public boolean rejects(Slot slot) {
        SlotIntent intent = slots.get(slot.address());
        Vgpu vgpu = slot.vgpu();
        if (invalid != null || vgpu == null || intent == null || intent.invalid() != null) {
            return false;
        }
        return !enabled || !vgpu.typeName().equals(intent.typeName());
    }
}

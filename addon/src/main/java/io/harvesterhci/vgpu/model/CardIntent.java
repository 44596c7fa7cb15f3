package io.harvesterhci.vgpu.model;

import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a card's objects ask for. A slot without an entry has no object yet, and is left alone.
 *
 * @param invalid why the spec cannot be followed; the card is then left as it is
 */
public record CardIntent(
        boolean enabled,
        ModeIntent mode,
        Map<SlotAddress, SlotIntent> slots,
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
        return !enabled
                || !vgpu.typeName().equals(intent.typeName())
                || intent.loan().isChanging();
    }

    /**
     * Whether the slot is ours. A disabled card with numbered slots has no switch that could be off, so vGPUs that
     * others make on it stay theirs until it is enabled.
     */
    public boolean covers(Gpu gpu, Slot slot) {
        return enabled
                || !gpu.hasNumberedSlots()
                || slots.containsKey(slot.address())
                || (slot.vgpu() != null
                        && Names.slotNumberIn(slot.vgpu().deviceId()).isPresent());
    }

    public boolean isOutOfService(SlotAddress slot) {
        SlotIntent intent = slots.get(slot);
        return intent != null && intent.outOfService() != null;
    }

    public Loan loanOf(SlotAddress slot) {
        SlotIntent intent = slots.get(slot);
        return intent == null ? Loan.NONE : intent.loan();
    }

    public Numbering numbering() {
        Numbering numbering = new Numbering(new HashMap<>(), new HashSet<>(), new HashSet<>());
        slots.forEach((slot, intent) -> {
            Integer number = slot.number();
            if (number != null) {
                (intent.typeName() == null ? numbering.disabled() : numbering.enabled()).add(number);
                Optional.ofNullable(intent.remembered())
                        .ifPresent(vgpu -> numbering.claims().putIfAbsent(vgpu.deviceId(), number));
            }
        });
        return numbering;
    }
}

package io.harvesterhci.vgpu.model;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Decides a card's next steps from what is and what should be. It keeps nothing between calls, so the agent may be
 * killed after any step.
 */
public final class Planner {
    private Planner() {}

    public static Plan plan(Gpu gpu, CardIntent intent, Surroundings surroundings) {
        SlotPlanner slotPlanner = new SlotPlanner(gpu, intent, surroundings);
        Map<PciAddress, Decision> slots = new HashMap<>();
        intent.slots().forEach((address, slot) -> slots.put(address, slotPlanner.decide(address, slot)));
        return new Plan(decide(gpu, intent, surroundings.usage()), slots);
    }

    private static Decision decide(Gpu gpu, CardIntent intent, Usage usage) {
        if (intent.invalid() != null) {
            return Decision.stay(intent.invalid());
        }
        // With no driver the step is still tried: looking for the driver finds out what is wrong with it.
        Optional<Finding> outage = gpu.outage().filter(found -> gpu.hasVfs() || !found.is(Reason.NO_DRIVER));
        if (outage.isPresent()) {
            return Decision.stay(outage.get());
        }
        return intent.enabled() ? up(gpu) : down(gpu, usage);
    }

    private static Decision up(Gpu gpu) {
        if (gpu.maySwitchVfs(true)) {
            return Decision.take(
                    new Step.SwitchVfs(true), Reason.ENABLING.because("Switching the virtual functions on."));
        }
        return Decision.stay(
                gpu.problem().orElse(Reason.READY.because(gpu.slots().size() + " virtual functions are on.")));
    }

    private static Decision down(Gpu gpu, Usage usage) {
        if (!gpu.hasVfs()) {
            String unbound = gpu.outage().map(outage -> " " + outage.message()).orElse("");
            return Decision.stay(Reason.DISABLED.because("Set spec.enabled to share this GPU." + unbound));
        }
        List<String> holds = gpu.slots().stream()
                .flatMap(slot -> holdOn(slot, usage).map(hold -> slot.address() + " is " + hold).stream())
                .toList();
        if (!holds.isEmpty()) {
            return Decision.stay(Reason.IN_USE.because("The GPU stays on until it is idle: " + Text.some(holds) + "."));
        }
        if (!gpu.maySwitchVfs(false)) {
            return Decision.stay(Reason.DISABLING.because("Waiting for its vGPUs to be removed; see its VGPUDevices."));
        }
        return Decision.take(
                new Step.SwitchVfs(false), Reason.DISABLING.because("Switching the virtual functions off."));
    }

    private static Optional<String> holdOn(Slot slot, Usage usage) {
        if (slot.isOpaque()) {
            return Optional.of("unreadable or passed through");
        }
        return Optional.ofNullable(slot.vgpu()).flatMap(usage::holdOn);
    }
}

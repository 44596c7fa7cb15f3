package io.harvesterhci.vgpu.core.gpu.plan;

import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.gpu.naming.SlotAddress;
import io.harvesterhci.vgpu.core.gpu.spec.GpuIntent;
import io.harvesterhci.vgpu.core.gpu.spec.SlotIntent;
import io.harvesterhci.vgpu.core.gpu.state.DriverStatus;
import io.harvesterhci.vgpu.core.gpu.state.Gpu;
import io.harvesterhci.vgpu.core.gpu.state.GpuDiagnosis;
import io.harvesterhci.vgpu.core.gpu.state.Slot;
import io.harvesterhci.vgpu.core.gpu.state.Vgpu;
import io.harvesterhci.vgpu.core.gpu.type.ServedType;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/** Says where a GPU stands while Harvester's own controller writes it. Its plan has no steps. */
public final class CompanionPlanner {
    private CompanionPlanner() {}

    public static Plan plan(GpuSituation situation, PlanInputs inputs) {
        Map<SlotAddress, Decision> slots = new TreeMap<>();
        Gpu gpu = situation.gpu();
        GpuIntent intent = situation.intent();
        intent.slots()
                .forEach((address, asked) ->
                        slots.put(address, Decision.noStep(slot(gpu.slot(address), asked, inputs))));
        Finding layout =
                Reason.DISABLED.because("pcidevices-controller keeps this GPU's layout; see its MigConfiguration.");
        return new Plan(Decision.noStep(gpu(gpu, intent)), Decision.noStep(layout), slots, List.of());
    }

    private static Finding gpu(Gpu gpu, GpuIntent intent) {
        if (intent.invalid() != null) {
            return intent.invalid();
        }
        if (!gpu.hasNumberedSlots() && gpu.outage().isEmpty() && gpu.hasVfs() != intent.enabled()) {
            return waitingTo("switch the virtual functions " + (intent.enabled() ? "on" : "off"));
        }
        if (!intent.enabled()) {
            return GpuPlanner.OFF;
        }
        return GpuDiagnosis.of(gpu, DriverStatus.UNASKED)
                .filter(found -> !found.is(Reason.GPU_FULL))
                .orElse(Reason.READY.because("pcidevices-controller shares it."));
    }

    private static Finding slot(Optional<Slot> slot, SlotIntent intent, PlanInputs inputs) {
        Optional<Finding> problem = Optional.ofNullable(intent.invalid()).or(() -> slot.map(Slot::problem));
        if (problem.isPresent()) {
            return problem.get();
        }
        String present = slot.map(Slot::vgpu).map(Vgpu::typeName).orElse(null);
        String wanted = intent.typeName();
        if (!Objects.equals(present, wanted)) {
            return waitingTo(present == null ? "create " + wanted : "remove " + present);
        }
        return present == null
                ? SlotPlanner.OFF
                : Reason.READY.because(
                        "pcidevices-controller serves it as " + inputs.resourceOf(ServedType.regular(present)) + ".");
    }

    private static Finding waitingTo(String what) {
        return Reason.WAITING_FOR_STOCK.because("Waiting for the node's pcidevices-controller pod to " + what
                + ". If this lasts, see that pod's log, or take the node over with kubectl vgpu take-over.");
    }
}

package io.harvesterhci.vgpu.lab.simulator;

import io.harvesterhci.vgpu.lab.simulator.CardModel.Trait;
import io.harvesterhci.vgpu.lab.simulator.Errno.Code;
import java.util.Optional;

/** The two attributes that say where on its card a vGPU is. Both interfaces have them. */
final class PlacementFiles {
    private PlacementFiles() {}

    /** Without a vGPU, as on a free VF, they cannot be read. */
    static void fill(Directory nvidia, Machine machine, Card card, Optional<Vgpu> vgpu) {
        boolean reportsPlacements = card.mixedSizes || card.model.has(Trait.EQUAL_SIZE_PLACEMENTS);
        Optional<Integer> placement = vgpu.filter(each -> reportsPlacements).map(each -> each.placement);
        Optional<Integer> instance = vgpu.map(each -> each.instance).map(each -> each.id);
        nvidia.attribute("placement_id", () -> show(machine, vgpu.isPresent(), placement), null);
        nvidia.attribute("gpu_instance_id", () -> show(machine, vgpu.isPresent(), instance), null);
    }

    private static String show(Machine machine, boolean hasVgpu, Optional<Integer> value) throws Errno {
        boolean filledIn = !machine.has(Quirk.NO_PLACEMENT_FILES);
        Errno.throwIf(filledIn && !hasVgpu, Code.ENXIO);
        return (filledIn && value.isPresent() ? value.get().toString() : "Not Applicable") + "\n";
    }
}

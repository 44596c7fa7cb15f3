package io.harvesterhci.vgpu.host;

import io.harvesterhci.vgpu.model.Numbering;
import io.harvesterhci.vgpu.model.SlotAddress;
import io.harvesterhci.vgpu.model.VgpuType;
import java.util.List;
import java.util.Map;

/**
 * What sysfs does not say of a card, and has to be told.
 *
 * @param types those known from elsewhere. Under vendor VFIO sysfs names only the ones that still fit
 * @param lastTypes what each slot had when it was last seen, in case nothing else can name its vGPU
 */
public record Hints(List<VgpuType> types, Map<SlotAddress, VgpuType> lastTypes, Numbering numbering) {
    public static final Hints NONE = new Hints(List.of(), Map.of(), Numbering.NONE);
}

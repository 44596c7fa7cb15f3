package io.harvesterhci.vgpu.kube;

import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.model.Holder;
import io.harvesterhci.vgpu.model.Reclaimed;

/** Reads a node's report. */
public final class Reports {
    private Reports() {}

    /** The type that a vGPU is served as, which for a reclaimed one is not the driver's name alone. */
    public static String typeOf(VGPUNode.VgpuEntry vgpu) {
        return Reclaimed.nameIf(vgpu.reclaimed(), vgpu.type());
    }

    public static Holder holderOf(VGPUNode.HolderEntry holder) {
        return new Holder(holder.namespace(), holder.pod(), holder.virtualMachine());
    }
}

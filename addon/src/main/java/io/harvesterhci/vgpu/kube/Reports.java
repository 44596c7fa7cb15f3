package io.harvesterhci.vgpu.kube;

import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.model.Holder;
import io.harvesterhci.vgpu.model.Reclaimed;
import java.util.Optional;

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

    /** The id that the kubelet gives the node's present boot. */
    public static Optional<String> bootOf(Node node) {
        return Optional.ofNullable(node.getStatus())
                .map(status -> status.getNodeInfo())
                .map(info -> info.getBootID())
                .filter(id -> !id.isEmpty());
    }
}

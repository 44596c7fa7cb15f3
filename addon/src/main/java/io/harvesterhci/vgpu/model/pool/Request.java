package io.harvesterhci.vgpu.model.pool;

import io.harvesterhci.vgpu.model.Reclaimed;
import io.harvesterhci.vgpu.model.VmWish;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A VM that waits for a node.
 *
 * @param key the same in every pass, and for no other request
 * @param types one item for each vGPU, all of which must be on one node
 * @param veto why a new vGPU would not help it now
 */
public record Request(
        String key, List<String> types, @Nullable Wait veto, VmWish wish) {
    boolean isReclaimed() {
        return types.stream().anyMatch(Reclaimed::is);
    }

    /** Whether it could not start even on a vGPU that is free. */
    boolean isBlocked() {
        return veto != null
                && (veto.reason() == WaitReason.VOLUME_NOT_READY || veto.reason() == WaitReason.SCHEDULING_GATED);
    }

    /** Equal for VMs to which every card would give the same answer. */
    Request shape() {
        return new Request("", types, null, wish);
    }
}

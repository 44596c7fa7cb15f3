package io.harvesterhci.vgpu.manager.pool;

import io.harvesterhci.vgpu.kube.ObjectName;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A VM that has not got its vGPUs.
 *
 * @param types one item for each vGPU
 * @param node where they are due; null if it cannot be served
 * @param message names no other VM
 */
record Waiter(ObjectName vm, List<String> types, @Nullable String node, String message) {
    int countOf(String type) {
        return Collections.frequency(types, type);
    }
}

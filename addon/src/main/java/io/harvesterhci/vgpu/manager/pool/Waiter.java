package io.harvesterhci.vgpu.manager.pool;

import io.harvesterhci.vgpu.kube.ObjectName;
import io.harvesterhci.vgpu.model.pool.Wait;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A VM that has not got its vGPUs.
 *
 * @param types one item for each vGPU
 * @param node where they are due; null if it cannot be served
 */
record Waiter(ObjectName vm, List<String> types, @Nullable String node, Wait why) {
    int countOf(String type) {
        return Collections.frequency(types, type);
    }

    Waiter calling(String resource, String type) {
        return new Waiter(
                vm,
                types.stream().map(each -> each.equals(resource) ? type : each).toList(),
                node,
                why);
    }
}

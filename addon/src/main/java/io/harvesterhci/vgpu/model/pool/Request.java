package io.harvesterhci.vgpu.model.pool;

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
        String key, List<String> types, @Nullable String veto) {}

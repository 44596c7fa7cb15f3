package io.harvesterhci.vgpu.kubevirt;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;

/** Applies a JSON merge patch (RFC 7386), as the API server does. */
public final class MergePatch {
    private MergePatch() {}

    public static void apply(ObjectNode target, JsonNode patch) {
        patch.forEachEntry((name, value) -> {
            if (value.isNull()) {
                target.remove(name);
            } else if (value.isObject()) {
                apply(target.withObjectProperty(name), value);
            } else {
                target.set(name, value);
            }
        });
    }
}

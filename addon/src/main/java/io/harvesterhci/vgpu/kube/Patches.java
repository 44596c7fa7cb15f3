package io.harvesterhci.vgpu.kube;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.HasMetadata;

/** JSON merge patches for labels and annotations. A null value removes its key. */
public final class Patches {
    private Patches() {}

    public static ObjectNode empty() {
        return JsonNodeFactory.instance.objectNode();
    }

    /** A patch that applies only to this version of the object. */
    public static ObjectNode against(HasMetadata object) {
        ObjectNode patch = empty();
        patch.putObject("metadata").put("resourceVersion", object.getMetadata().getResourceVersion());
        return patch;
    }

    public static ObjectNode labels(ObjectNode patch) {
        return patch.withObject("/metadata/labels");
    }

    public static ObjectNode annotations(ObjectNode patch) {
        return patch.withObject("/metadata/annotations");
    }
}

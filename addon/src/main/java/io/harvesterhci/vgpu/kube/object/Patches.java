package io.harvesterhci.vgpu.kube.object;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** JSON merge patches for labels and annotations. A null value removes its key. */
public final class Patches {
    private static final KubernetesSerialization JSON = new KubernetesSerialization();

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

    /** Sets these annotations on this version of the object, and removes the empty ones. Empty if it has them so. */
    public static Optional<ObjectNode> toAnnotate(HasMetadata object, Map<String, Optional<String>> values) {
        if (values.entrySet().stream()
                .allMatch(entry -> entry.getValue().equals(Metadata.annotation(object, entry.getKey())))) {
            return Optional.empty();
        }
        ObjectNode patch = against(object);
        values.forEach((key, value) -> annotations(patch).put(key, value.orElse(null)));
        return Optional.of(patch);
    }

    /** Takes the owners of one kind off this version of the object. Empty if it has none. */
    public static Optional<ObjectNode> toDisown(HasMetadata object, Class<? extends HasMetadata> ownerKind) {
        List<OwnerReference> others = new ArrayList<>(object.getMetadata().getOwnerReferences());
        if (!others.removeIf(owner -> HasMetadata.getKind(ownerKind).equals(owner.getKind()))) {
            return Optional.empty();
        }
        ObjectNode patch = against(object);
        patch.withObject("/metadata").set("ownerReferences", json(others));
        return Optional.of(patch);
    }

    /** Takes a finalizer off this version of the object. Empty if it has none such. */
    public static Optional<ObjectNode> toRemoveFinalizer(HasMetadata object, String finalizer) {
        List<String> others = new ArrayList<>(object.getFinalizers());
        if (!others.removeIf(finalizer::equals)) {
            return Optional.empty();
        }
        ObjectNode patch = against(object);
        patch.withObject("/metadata").set("finalizers", json(others));
        return Optional.of(patch);
    }

    /** A part of an object, as it goes into a patch. */
    public static JsonNode json(Object value) {
        return JSON.convertValue(value, JsonNode.class);
    }

    public static ObjectNode labels(ObjectNode patch) {
        return patch.withObject("/metadata/labels");
    }

    public static ObjectNode annotations(ObjectNode patch) {
        return patch.withObject("/metadata/annotations");
    }
}

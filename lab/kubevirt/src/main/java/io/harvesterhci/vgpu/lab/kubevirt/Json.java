package io.harvesterhci.vgpu.lab.kubevirt;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;

/** KubeVirt's objects as plain JSON, so that the stand-in shares no model with the product. */
final class Json {
    private static final KubernetesSerialization SERIALIZATION = new KubernetesSerialization();

    private Json() {}

    static ObjectNode of(Object value) {
        return SERIALIZATION.convertValue(value, ObjectNode.class);
    }

    static <T> T to(JsonNode node, Class<T> type) {
        return SERIALIZATION.convertValue(node, type);
    }

    static String name(JsonNode object) {
        return object.at("/metadata/name").asText();
    }

    static String namespace(JsonNode object) {
        return object.at("/metadata/namespace").asText();
    }

    static String uid(JsonNode object) {
        return object.at("/metadata/uid").asText();
    }

    static String phase(JsonNode object) {
        return object.at("/status/phase").asText();
    }

    static boolean isDeleting(JsonNode object) {
        return object.path("metadata").has("deletionTimestamp");
    }

    static boolean isFinished(JsonNode object) {
        return Set.of("Failed", "Succeeded").contains(phase(object));
    }

    static Optional<JsonNode> condition(JsonNode object, String type) {
        return object.at("/status/conditions")
                .valueStream()
                .filter(each -> each.path("type").asText().equals(type))
                .findFirst();
    }

    static boolean is(JsonNode object, String type, String status) {
        return condition(object, type)
                .filter(found -> found.path("status").asText().equals(status))
                .isPresent();
    }

    /** A new object that belongs to another, with the labels and annotations of a template. */
    static ObjectNode childOf(JsonNode owner, String apiVersion, String kind, String name, JsonNode template) {
        ObjectNode child = JsonNodeFactory.instance
                .objectNode()
                .put("apiVersion", apiVersion)
                .put("kind", kind);
        ObjectNode metadata = child.putObject("metadata").put("name", name).put("namespace", namespace(owner));
        copy(template.path("metadata"), metadata, "labels", "annotations");
        metadata.putArray("ownerReferences")
                .addObject()
                .put("apiVersion", owner.path("apiVersion").asText())
                .put("kind", owner.path("kind").asText())
                .put("name", name(owner))
                .put("uid", uid(owner))
                .put("controller", true);
        return child;
    }

    static void copy(JsonNode from, ObjectNode to, String... fields) {
        Arrays.stream(fields)
                .filter(from::has)
                .forEach(field -> to.set(field, from.get(field).deepCopy()));
    }
}

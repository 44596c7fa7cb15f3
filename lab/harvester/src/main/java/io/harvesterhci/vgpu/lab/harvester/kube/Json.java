package io.harvesterhci.vgpu.lab.harvester.kube;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.List;

/** Reading and making objects. */
public final class Json {
    private static final KubernetesSerialization SERIALIZATION = new KubernetesSerialization();

    private Json() {}

    public static ObjectNode object() {
        return JsonNodeFactory.instance.objectNode();
    }

    public static ObjectNode of(Object value) {
        return SERIALIZATION.convertValue(value, ObjectNode.class);
    }

    /** Reads JSON or YAML. */
    public static ObjectNode parse(String text) {
        return SERIALIZATION.unmarshal(text, ObjectNode.class);
    }

    public static <T> T to(JsonNode node, Class<T> type) {
        return SERIALIZATION.convertValue(node, type);
    }

    /** The text at a JSON pointer, which is empty if there is none. */
    public static String text(JsonNode object, String pointer) {
        return object.at(pointer).asText("");
    }

    public static String name(JsonNode object) {
        return text(object, "/metadata/name");
    }

    public static String namespace(JsonNode object) {
        return text(object, "/metadata/namespace");
    }

    public static String uid(JsonNode object) {
        return text(object, "/metadata/uid");
    }

    /** Differs between any two objects, and between any two states of one. */
    public static String version(JsonNode object) {
        return uid(object) + "@" + text(object, "/metadata/resourceVersion");
    }

    /** {@code NAMESPACE/NAME}, or the name alone of an object that has no namespace. */
    public static String key(JsonNode object) {
        return namespace(object).isEmpty() ? name(object) : namespace(object) + "/" + name(object);
    }

    public static String label(JsonNode object, String key) {
        return object.at("/metadata/labels").path(key).asText("");
    }

    public static String annotation(JsonNode object, String key) {
        return object.at("/metadata/annotations").path(key).asText("");
    }

    /** The texts of the list at a JSON pointer. */
    public static List<String> texts(JsonNode object, String pointer) {
        return object.at(pointer).valueStream().map(JsonNode::asText).toList();
    }

    public static void addOwner(ObjectNode object, JsonNode owner) {
        object.withArray("/metadata/ownerReferences")
                .addObject()
                .put("apiVersion", text(owner, "/apiVersion"))
                .put("kind", text(owner, "/kind"))
                .put("name", name(owner))
                .put("uid", uid(owner));
    }

    public static boolean isEnabled(JsonNode object) {
        return object.at("/spec/enabled").asBoolean();
    }

    public static boolean isDeleting(JsonNode object) {
        return object.path("metadata").has("deletionTimestamp");
    }
}

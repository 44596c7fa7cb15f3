package io.harvesterhci.vgpu.lab.faults;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import org.jspecify.annotations.Nullable;

/** Objects as plain JSON, so that the checker shares no model with the product. */
public final class Json {
    /** The prefix of the add-on's labels and annotations. */
    public static final String OURS = "vgpu.harvesterhci.io/";

    private static final ObjectMapper MAPPER = JsonMapper.builder()
            .enable(JsonReadFeature.ALLOW_SINGLE_QUOTES, JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES)
            .build();

    private Json() {}

    /** Also reads single quotes and bare keys. */
    public static JsonNode parse(String text) {
        try {
            return MAPPER.readTree(text);
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException("not JSON: " + text, e);
        }
    }

    public static String name(JsonNode object) {
        return object.at("/metadata/name").asText();
    }

    static String kind(JsonNode object) {
        return object.path("kind").asText();
    }

    /** The merge patch that sets an annotation, or with null removes it. */
    static ObjectNode annotating(String key, @Nullable String value) {
        ObjectNode patch = MAPPER.createObjectNode();
        patch.withObject("/metadata/annotations").put(key, value);
        return patch;
    }

    static boolean isDeleted(JsonNode object) {
        return object.path("metadata").has("deletionTimestamp");
    }

    /** The manager makes claims too, for vGPUs. */
    static boolean isCampaignsClaim(JsonNode claim) {
        return claim.at("/spec/userName").asText().equals(DeviceAdministrator.USER);
    }

    static boolean isReady(JsonNode entry) {
        return entry.at("/conditions/0/status").asText().equals("True");
    }

    /** A missing node if the list has none of this name. */
    static JsonNode entryIn(JsonNode entries, String name) {
        return entries.valueStream()
                .filter(entry -> entry.path("name").asText().equals(name))
                .findFirst()
                .orElse(MissingNode.getInstance());
    }

    static String annotation(JsonNode object, String key) {
        return object.at("/metadata/annotations").path(OURS + key).asText();
    }

    static boolean isEnabled(JsonNode object) {
        return object.at("/spec/enabled").asBoolean();
    }

    static boolean hasPool(JsonNode object) {
        return object.at("/metadata/labels").has(OURS + "pool");
    }
}

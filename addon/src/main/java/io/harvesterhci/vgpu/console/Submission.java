package io.harvesterhci.vgpu.console;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.kube.ObjectName;
import io.harvesterhci.vgpu.kube.Patches;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * What the page asks of a form.
 *
 * @param object an empty name is a new object, or with {@code gpu} that card's next vacant slot
 * @param stored the object's answers when the form was opened
 */
record Submission(Action action, ObjectName object, String gpu, JsonNode stored, ObjectNode answers) {
    enum Action {
        OPEN,
        YAML,
        PREVIEW,
        APPLY,
        DELETE
    }

    private static final Pattern NAME = Pattern.compile("([a-z0-9][-.a-z0-9]{0,252})?");

    /** Throws {@link IllegalArgumentException} for anything else. Names go into paths. */
    static Submission of(JsonNode json) {
        Action action = Action.valueOf(json.path("action").asText().toUpperCase(Locale.ROOT));
        if (!json.path("answers").isObject() && action != Action.OPEN && action != Action.DELETE) {
            throw new IllegalArgumentException("no answers");
        }
        return new Submission(
                action,
                new ObjectName(name(json, "namespace"), name(json, "name")),
                name(json, "gpu"),
                json.path("stored"),
                json.path("answers") instanceof ObjectNode given ? given : Patches.empty());
    }

    private static String name(JsonNode json, String field) {
        String name = json.path(field).asText("");
        if (!NAME.matcher(name).matches()) {
            throw new IllegalArgumentException(field);
        }
        return name;
    }
}

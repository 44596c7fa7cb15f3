package io.harvesterhci.vgpu.ui;

import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLGenerator;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Generates the chart's values.schema.json and Rancher's questions.yaml from the form of the values. */
final class ChartFiles {
    private static final String ORIGIN = "Generated from ui-schema/forms/values.schema.json. Edit that.";

    /** As --set and Rancher's fields write them. The templates check the text, and say what they expect. */
    private static final Map<String, List<String>> SPELLINGS = Map.of(
            "boolean", List.of("boolean", "string", "null"),
            "string", List.of("string", "number", "null"),
            "integer", List.of("integer", "string", "null"),
            "array", List.of("array", "null"),
            "words", List.of("array", "string", "number", "null"),
            "object", List.of("object", "null"));

    private ChartFiles() {}

    static String valuesSchema() throws IOException {
        ObjectNode schema = JsonNodeFactory.instance
                .objectNode()
                .put("$schema", "http://json-schema.org/draft-07/schema#")
                .put("$comment", ORIGIN);
        schema.setAll(forHelm(FormSchema.VALUES.read()));
        schema.withObject("/properties/global")
                .put("description", "Set by Rancher and by parent charts, and not read.");
        DefaultPrettyPrinter printer = new DefaultPrettyPrinter(
                Separators.createDefaultInstance().withObjectFieldValueSpacing(Separators.Spacing.AFTER));
        return new ObjectMapper().writer(printer).writeValueAsString(schema) + "\n";
    }

    static String questions() throws IOException {
        ObjectNode file = JsonNodeFactory.instance.objectNode();
        ask(file.putArray("questions"), "", "General", FormSchema.VALUES.read());
        return "# " + ORIGIN + "\n"
                + YAMLMapper.builder()
                        .disable(YAMLGenerator.Feature.WRITE_DOC_START_MARKER, YAMLGenerator.Feature.SPLIT_LINES)
                        .build()
                        .writeValueAsString(file);
    }

    private static ObjectNode forHelm(JsonNode field) {
        ObjectNode schema = field.<ObjectNode>deepCopy().retain("title", "description", "propertyNames");
        String kind = field.path("format").asText().equals("words") || field.has("x-or-list")
                ? "words"
                : field.path("type").asText();
        boolean isAlsoASwitch = field.path("enum")
                .valueStream()
                .anyMatch(choice -> choice.asText().equals("true"));
        SPELLINGS.get(isAlsoASwitch ? "boolean" : kind).forEach(schema.putArray("type")::add);
        if (field.has("properties")) {
            schema.put("additionalProperties", false);
            field.path("properties")
                    .forEachEntry((name, child) ->
                            schema.withObjectProperty("properties").set(name, forHelm(child)));
        }
        return schema;
    }

    /** Lists and maps are left to Rancher's YAML tab. It takes each field's value from values.yaml. */
    private static void ask(ArrayNode questions, String prefix, String group, JsonNode section) {
        section.path("properties").forEachEntry((name, field) -> {
            String type = field.path("type").asText();
            if (field.has("properties")) {
                ask(questions, prefix + name + ".", field.path("title").asText(), field);
            } else if (!type.equals("array") && !type.equals("object")) {
                ObjectNode question = questions
                        .addObject()
                        .put("variable", prefix + name)
                        .put("label", field.path("title").asText())
                        .put("group", group)
                        .put("type", field.has("enum") ? "enum" : type.replace("integer", "int"));
                field.optional("enum").ifPresent(options -> question.set("options", options));
                field.optional("description").ifPresent(text -> question.set("description", text));
            }
        });
    }
}

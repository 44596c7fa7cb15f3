package io.harvesterhci.vgpu.form;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.kube.Patches;
import io.harvesterhci.vgpu.model.Text;
import io.harvesterhci.vgpu.ui.FormSchema;
import java.io.IOException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;

/** The chart's values, in an Addon's {@code valuesContent}. Only the answers that were changed are written there. */
final class ValuesForm extends Form {
    private final ObjectNode values;
    private final Map<JsonPointer, JsonNode> fields = new LinkedHashMap<>();

    ValuesForm(ObjectNode object) throws IOException {
        super(FormSchema.VALUES, object);
        values = parse(object.at("/spec/valuesContent").asText(""));
        collect(JsonPointer.empty(), schema);
    }

    @Override
    public List<String> notes() {
        if (!isStored()) {
            return List.of("The cluster has no Addon harvester-vgpu, so these are the"
                    + " defaults. Give the YAML to helm upgrade --values.");
        }
        return object.at("/spec/valuesContent").asText("").contains("#")
                ? List.of("Applying a change drops the comments in the Addon's values.")
                : List.of();
    }

    @Override
    public ObjectNode stored() {
        ObjectNode answers = Patches.empty();
        fields.forEach((path, field) -> answers.withObject(path.head())
                .set(path.last().getMatchingProperty(), answerFor(field, values.at(path))));
        return answers;
    }

    @Override
    public ObjectNode with(ObjectNode answers) {
        ObjectNode stored = stored();
        ObjectNode edited = values.deepCopy();
        fields.keySet().stream()
                .filter(path ->
                        !answers.at(path).isMissingNode() && !answers.at(path).equals(stored.at(path)))
                .forEach(path -> edited.withObject(path.head(), JsonNode.OverwriteMode.ALL, false)
                        .set(path.last().getMatchingProperty(), answers.at(path)));
        ObjectNode addon = object.deepCopy();
        if (!edited.equals(values)) {
            addon.withObjectProperty("spec").put("valuesContent", Manifest.yaml(edited));
        }
        return addon;
    }

    @Override
    public String yamlOf(ObjectNode edited) throws IOException {
        return isStored()
                ? super.yamlOf(edited)
                : edited.at("/spec/valuesContent").asText("{}\n");
    }

    /** Kubernetes' own structures, such as an affinity, are for YAML. */
    private void collect(JsonPointer path, JsonNode section) {
        ObjectNode children = section.withObjectProperty("properties");
        children.removeIf(field -> field.at("/options/hidden").asBoolean());
        children.forEachEntry((name, field) -> {
            if (field.has("properties")) {
                collect(path.appendProperty(name), field);
            } else {
                fields.put(path.appendProperty(name), field);
            }
        });
    }

    /** The chart also takes a switch, a number or a list as text. */
    private static JsonNode answerFor(JsonNode field, JsonNode value) {
        JsonNodeFactory json = JsonNodeFactory.instance;
        if (value.isMissingNode() || value.isNull()) {
            return field.path("default");
        }
        return switch (field.path("type").asText()) {
            case "boolean" -> json.booleanNode(value.asText().equalsIgnoreCase("true"));
            case "integer" -> json.numberNode(value.asInt());
            case "string" -> json.textNode(value.asText());
            case "array" ->
                json.arrayNode()
                        .addAll((value.isArray()
                                        ? value.valueStream()
                                        : Arrays.stream(value.asText().split(",", -1))
                                                .filter(word -> !word.isBlank())
                                                .map(json::textNode))
                                .map(item -> answerFor(field.path("items"), item))
                                .toList());
            default -> value;
        };
    }

    private static ObjectNode parse(String yaml) throws IOException {
        String unreadable = "The Addon's valuesContent is not a YAML map. Mend it with kubectl edit first.";
        Object parsed;
        try {
            parsed = new Load(LoadSettings.builder().setSchema(new HelmSchema()).build()).loadFromString(yaml);
        } catch (YamlEngineException e) {
            throw new IOException(unreadable + " " + Text.line(String.valueOf(e.getMessage())), e);
        }
        if (parsed != null && !(parsed instanceof Map)) {
            throw new IOException(unreadable);
        }
        return parsed == null ? Patches.empty() : new ObjectMapper().valueToTree(parsed);
    }
}

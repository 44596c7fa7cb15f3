package io.harvesterhci.vgpu.cli.form;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.cluster.handover.OwnedNodes;
import io.harvesterhci.vgpu.kube.nodefeatures.NodeResources;
import io.harvesterhci.vgpu.kube.object.Patches;
import io.harvesterhci.vgpu.ui.FormSchema;
import java.io.IOException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;

/** The chart's values, in an Addon's {@code valuesContent}. Only the answers that were changed are written there. */
final class ValuesForm extends Form {
    private static final JsonPointer OWNED_NODES = JsonPointer.compile("/ownedNodes");

    private final ValuesText text;
    private final ObjectNode values;
    private final Map<JsonPointer, JsonNode> fields = new LinkedHashMap<>();

    ValuesForm(ObjectNode object) throws IOException {
        super(FormSchema.VALUES, object);
        text = ValuesText.of(object);
        values = text.values();
        collect(JsonPointer.empty(), schema);
        fields.forEach(this::offerWhatIsStored);
        ObjectNode nodes = schema.withObject("/properties/ownedNodes");
        nodes.put("description", nodes.path("description").asText() + " Put ; between several selectors.");
        if (!isStored(object)) {
            notes.add("The cluster has no Addon harvester-vgpu, so these are the"
                    + " defaults. Give the YAML to helm upgrade --values.");
        } else if (!object.at("/spec/enabled").asBoolean()) {
            notes.add("The add-on is switched off. These values apply once it is on.");
        }
    }

    @Override
    public ObjectNode stored() {
        ObjectNode answers = Patches.empty();
        fields.forEach((path, field) -> answers.withObject(path.head())
                .set(path.last().getMatchingProperty(), answerFor(field, values.at(path))));
        return answers;
    }

    @Override
    public ObjectNode with(ObjectNode answers) throws IOException {
        check(answers);
        ObjectNode stored = stored();
        ValuesText edited = text;
        for (JsonPointer path : fields.keySet()) {
            if (!answers.at(path).isMissingNode() && !answers.at(path).equals(stored.at(path))) {
                edited = edited.with(
                        path, path.equals(OWNED_NODES) ? ownedNodesIn(answers).value() : answers.at(path));
            }
        }
        ObjectNode addon = object.deepCopy();
        if (!edited.equals(text)) {
            addon.withObjectProperty("spec").put("valuesContent", edited.text());
        }
        return addon;
    }

    @Override
    public String yamlOf(ObjectNode edited) throws IOException {
        return isStored(object)
                ? super.yamlOf(edited)
                : edited.at("/spec/valuesContent").asText("{}\n");
    }

    /** What no pattern can say. A refusal by Helm comes late, and leaves the Addon stuck until it is switched off. */
    private static void check(ObjectNode answers) throws IOException {
        ownedNodesIn(answers);
        try {
            Stream<JsonNode> plugins = answers.at("/nodeResources/plugins").valueStream();
            NodeResources.parse(plugins.map(JsonNode::asText).collect(joining(",")));
        } catch (IllegalArgumentException e) {
            throw new IOException("Plugins: " + e.getMessage(), e);
        }
    }

    /** A selector has commas of its own, so the field has semicolons between those of a list. */
    private static OwnedNodes ownedNodesIn(ObjectNode answers) throws IOException {
        String nodes = answers.at(OWNED_NODES).asText();
        try {
            return OwnedNodes.parse(Arrays.stream(nodes.split(";", -1))
                    .filter(text -> !text.isBlank())
                    .toList());
        } catch (IllegalArgumentException e) {
            String hint = "To name nodes, write kubernetes.io/hostname in (node1, node2).";
            throw new IOException("Nodes to take over: \"" + nodes + "\" is not a label selector. " + hint, e);
        }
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
            case "integer" -> value.asText().strip().matches("-?\\d{1,9}") ? json.numberNode(value.asInt()) : value;
            case "string" ->
                json.textNode(
                        value.isArray()
                                ? value.valueStream().map(JsonNode::asText).collect(joining("; "))
                                : value.asText());
            case "array" -> {
                Stream<JsonNode> items = value.isArray()
                        ? value.valueStream()
                        : Arrays.stream(value.asText().split(",", -1))
                                .filter(word -> !word.isBlank())
                                .map(json::textNode);
                yield json.arrayNode()
                        .addAll(items.map(item -> answerFor(field.path("items"), item))
                                .toList());
            }
            default -> value;
        };
    }

    /** A list that lacks a misspelt value would show its first choice, as if that were stored. */
    private void offerWhatIsStored(JsonPointer path, JsonNode field) {
        JsonNode answer = answerFor(field, values.at(path));
        if (field.path("enum") instanceof ArrayNode choices
                && choices.valueStream().noneMatch(answer::equals)) {
            choices.add(answer);
        }
    }
}

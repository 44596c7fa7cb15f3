package io.harvesterhci.vgpu.cli.form;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.kube.object.Patches;
import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;

/**
 * A chart's values as their author wrote them. An edit touches only the text of the value that it sets, since writing
 * the whole document anew would move or drop its comments. New values are written as JSON, which Helm cannot misread.
 */
public record ValuesText(String text) {
    private static final LoadSettings AS_HELM =
            LoadSettings.builder().setSchema(new HelmSchema()).build();
    private static final Pattern COMMENT = Pattern.compile("(?<=\\s)#.*");
    private static final int INDENT = 2;
    private static final String DEFAULTS_ANNOTATION = "harvesterhci.io/addon-defaults";

    /** Harvester gives an Addon that has no values those of this annotation. */
    public static ValuesText of(JsonNode addon) throws IOException {
        String content = addon.at("/spec/valuesContent").asText("");
        String defaults =
                addon.at("/metadata/annotations").path(DEFAULTS_ANNOTATION).asText("");
        try {
            return new ValuesText(
                    content.isEmpty() ? new String(Base64.getDecoder().decode(defaults), UTF_8) : content);
        } catch (IllegalArgumentException e) {
            throw new IOException(
                    "The Addon's annotation " + DEFAULTS_ANNOTATION
                            + " is not base64. Mend it with kubectl edit first.",
                    e);
        }
    }

    public ObjectNode values() throws IOException {
        String unreadable = "The Addon's valuesContent is not a YAML map. Mend it with kubectl edit first.";
        Object parsed;
        try {
            parsed = new Load(AS_HELM).loadFromString(text);
        } catch (YamlEngineException e) {
            throw new IOException(unreadable + " " + Text.line(String.valueOf(e.getMessage())), e);
        }
        if (parsed != null && !(parsed instanceof Map)) {
            throw new IOException(unreadable);
        }
        return parsed == null ? Patches.empty() : new ObjectMapper().valueToTree(parsed);
    }

    /** Fails where the text cannot be made to say this and nothing else. */
    public ValuesText with(JsonPointer path, JsonNode value) throws IOException {
        ObjectNode wanted = values();
        wanted.withObject(path.head(), JsonNode.OverwriteMode.ALL, false)
                .set(path.last().getMatchingProperty(), value);
        ValuesText edited = new ValuesText(
                new Compose(AS_HELM).composeString(text).orElse(null) instanceof MappingNode root
                        ? setIn(root, path, value)
                        : (text.stripTrailing() + lines(path, value, 0)).stripLeading() + "\n");
        String refusal =
                "The Addon's values have " + path.toString().substring(1).replace('/', '.')
                        + " in a form that cannot be changed here, such as a YAML anchor. Change it with kubectl edit.";
        try {
            if (edited.values().equals(wanted)) {
                return edited;
            }
        } catch (IOException e) {
            throw new IOException(refusal, e);
        }
        throw new IOException(refusal);
    }

    private String setIn(MappingNode map, JsonPointer path, JsonNode value) {
        for (NodeTuple entry : map.getValue()) {
            if (entry.getKeyNode() instanceof ScalarNode key && key.getValue().equals(path.getMatchingProperty())) {
                return !path.tail().matches() && entry.getValueNode() instanceof MappingNode section
                        ? setIn(section, path.tail(), value)
                        : replace(entry, nested(path.tail(), value));
            }
        }
        if (map.getFlowStyle() == FlowStyle.FLOW) {
            int start = text.indexOf('{', at(map.getStartMark())) + 1;
            String entry = path.getMatchingProperty() + ": " + nested(path.tail(), value);
            return text.substring(0, start) + entry + (map.getValue().isEmpty() ? "" : ", ") + text.substring(start);
        }
        int lineEnd = (text + "\n").indexOf('\n', endOf(map));
        return text.substring(0, lineEnd)
                + lines(path, value, columnOf(map.getValue().get(0)))
                + text.substring(lineEnd);
    }

    /** The comments from within the old value follow the new one. */
    private String replace(NodeTuple entry, JsonNode value) {
        Node old = entry.getValueNode();
        int start = at(entry.getKeyNode().getEndMark());
        int end = Math.max(start, endOf(old));
        int commentsEnd = old instanceof ScalarNode ? Math.max(start, at(old.getStartMark())) : end;
        List<String> comments = COMMENT.matcher(text.substring(start, commentsEnd))
                .results()
                .map(MatchResult::group)
                .toList();
        String newLine = "\n" + " ".repeat(columnOf(entry) + INDENT);
        String kept = comments.isEmpty() ? "" : newLine + String.join(newLine, comments);
        boolean lineGoesOn = end < text.length() && text.charAt(end) != '\n';
        return text.substring(0, start) + ": " + value + kept + (lineGoesOn && !kept.isEmpty() ? newLine : "")
                + text.substring(end);
    }

    /** By its own mark, a block ends only where the next key starts, and so after that key's comments. */
    private int endOf(Node node) {
        if (node instanceof MappingNode map && map.getFlowStyle() == FlowStyle.BLOCK) {
            NodeTuple last = map.getValue().get(map.getValue().size() - 1);
            return Math.max(endOf(last.getKeyNode()), endOf(last.getValueNode()));
        }
        if (node instanceof SequenceNode list && list.getFlowStyle() == FlowStyle.BLOCK) {
            return endOf(list.getValue().get(list.getValue().size() - 1));
        }
        return text.substring(0, at(node.getEndMark())).stripTrailing().length();
    }

    /** A mark counts code points. */
    private int at(Optional<Mark> mark) {
        return text.offsetByCodePoints(0, mark.orElseThrow().getIndex());
    }

    private static int columnOf(NodeTuple entry) {
        return entry.getKeyNode().getStartMark().orElseThrow().getColumn();
    }

    private static String lines(JsonPointer path, JsonNode value, int column) {
        return path.matches()
                ? " " + value
                : "\n" + " ".repeat(column) + path.getMatchingProperty() + ":"
                        + lines(path.tail(), value, column + INDENT);
    }

    private static JsonNode nested(JsonPointer path, JsonNode value) {
        return path.matches() ? value : Patches.empty().set(path.getMatchingProperty(), nested(path.tail(), value));
    }
}

package io.harvesterhci.vgpu.lab.faults;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The fields that people have set, which the add-on must neither change nor lose. */
public final class Ledger {
    private record Field(String kind, String name, JsonPointer path) {}

    /** Values that a field also has by being left out. */
    private static final Set<String> UNSET = Set.of("null", "false", "0");

    private final Map<Field, JsonNode> values = new LinkedHashMap<>();

    /** Takes a merge patch that was accepted. */
    void note(String kind, String name, JsonNode patch) {
        note(new Field(kind, name, JsonPointer.empty()), patch);
    }

    /** What a person deletes is not lost by the add-on. */
    void forget(String kind, String name) {
        values.keySet()
                .removeIf(field -> field.kind().equals(kind) && field.name().equals(name));
    }

    /** A disabled GPU loses its slots, and all of its objects if it leaves the bus. */
    void forgetPartsOf(String gpu) {
        values.keySet()
                .removeIf(field -> Seat.isSlotOf(gpu, field.name())
                        && !field.kind().startsWith("PCIDevice")
                        && !(field.kind().equals("SRIOVGPUDevice")
                                && field.path().toString().equals("/spec/enabled")));
    }

    /** The fields of these kinds that are not as they were set. */
    Stream<String> changed(Sight sight, Set<String> kinds) {
        return values.entrySet().stream()
                .filter(set -> kinds.contains(set.getKey().kind()))
                .flatMap(set -> {
                    Field field = set.getKey();
                    JsonNode now = valueAt(sight.get(field.kind(), field.name()), field.path());
                    boolean kept = now.isMissingNode()
                            ? UNSET.contains(set.getValue().toString())
                            : now.toString().equals(set.getValue().toString());
                    return Stream.of(field.kind() + " " + field.name() + field.path() + " was set to " + set.getValue()
                                    + ", and is \"" + now + '"')
                            .filter(change -> !kept);
                });
    }

    /** The path may lead into an annotation whose text is JSON. */
    private static JsonNode valueAt(JsonNode node, JsonPointer path) {
        if (path.matches()) {
            return node;
        }
        JsonNode parent = node.isTextual() ? Json.parse(node.asText()) : node;
        return valueAt(parent.path(path.getMatchingProperty()), path.tail());
    }

    private void note(Field field, JsonNode value) {
        if (value.isObject()) {
            value.forEachEntry((key, part) ->
                    note(new Field(field.kind(), field.name(), field.path().appendProperty(key)), part));
        } else {
            values.put(field, value);
        }
    }
}

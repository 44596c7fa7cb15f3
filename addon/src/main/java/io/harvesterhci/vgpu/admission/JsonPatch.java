package io.harvesterhci.vgpu.admission;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.util.Base64;

/** Sets one field of the object under review. Its parent must exist. */
record JsonPatch(String path, JsonNode value) {
    String base64() {
        ArrayNode operations = JsonNodeFactory.instance.arrayNode();
        operations.addObject().put("op", "add").put("path", path).set("value", value);
        return Base64.getEncoder().encodeToString(operations.toString().getBytes(UTF_8));
    }
}

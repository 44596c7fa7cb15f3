package io.harvesterhci.vgpu.ui;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Locale;

/** The forms. Each is a JSON Schema that also says which object it edits, and where in it each field goes. */
public enum FormSchema {
    VALUES,
    GPU,
    VGPU,
    MIG,
    POOL,
    VM;

    private static final ObjectMapper JSON = new ObjectMapper();

    public String id() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** A copy that the caller may change. */
    public ObjectNode read() {
        String file = "/forms/" + id() + ".schema.json";
        try (InputStream json = requireNonNull(FormSchema.class.getResourceAsStream(file), file)) {
            return (ObjectNode) JSON.readTree(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

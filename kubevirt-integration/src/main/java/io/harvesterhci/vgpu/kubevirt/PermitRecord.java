package io.harvesterhci.vgpu.kubevirt;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.List;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Which entries we added, and whether we created the list. Entries have no owner field, so this is kept in an
 * annotation that changes in the same write as they do.
 */
@JsonIgnoreProperties(ignoreUnknown = true)
record PermitRecord(boolean createdList, List<Permit> entries) {
    static final String ANNOTATION = "vgpu.harvesterhci.io/permitted";
    static final PermitRecord NONE = new PermitRecord(false, List.of());

    private static final ObjectMapper JSON = new ObjectMapper();

    PermitRecord {
        // Sorting makes equal records equal text.
        entries = List.copyOf(new TreeSet<>(entries));
    }

    /** A damaged record claims nothing, so it can never cost someone else an entry. */
    static PermitRecord parse(@Nullable String text) {
        try {
            return text == null ? NONE : requireNonNullElse(JSON.readValue(text, PermitRecord.class), NONE);
        } catch (JsonProcessingException e) {
            return NONE;
        }
    }

    @Nullable
    String text() {
        return entries.isEmpty() ? null : JSON.valueToTree(this).toString();
    }
}

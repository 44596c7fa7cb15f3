package io.harvesterhci.vgpu.kubevirt;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** An entry of {@code permittedHostDevices} for a resource that a plugin other than virt-handler's serves. */
public record Permit(DeviceKind kind, String selector, String resourceName) implements Comparable<Permit> {
    private static final Comparator<Permit> ORDER = Comparator.comparing(Permit::resourceName)
            .thenComparing(Permit::kind)
            .thenComparing(Permit::selector);

    static final String RESOURCE_NAME = "resourceName";
    static final String EXTERNAL = "externalResourceProvider";

    public Permit {
        requireNonNull(kind, "kind");
        requireNonNull(selector, "selector");
        requireNonNull(resourceName, "resourceName");
    }

    /** Takes an entry of that kind's list, whoever serves it. */
    static Permit read(DeviceKind kind, JsonNode entry) {
        JsonNode field = entry.path(kind.selectorField);
        String selector = kind == DeviceKind.USB
                ? field.valueStream()
                        .map(ids -> ids.path("vendor").asText() + ":"
                                + ids.path("product").asText())
                        .collect(joining(","))
                : field.asText();
        return new Permit(kind, selector, entry.path(RESOURCE_NAME).asText());
    }

    ObjectNode toJson() {
        ObjectNode entry = JsonNodeFactory.instance.objectNode();
        if (kind == DeviceKind.USB) {
            ArrayNode selectors = entry.putArray(kind.selectorField);
            for (String usbId : selector.split(",", -1)) {
                String[] ids = usbId.split(":", -1);
                selectors.addObject().put("vendor", ids[0]).put("product", ids[ids.length - 1]);
            }
        } else {
            entry.put(kind.selectorField, selector);
        }
        return entry.put(RESOURCE_NAME, resourceName).put(EXTERNAL, true);
    }

    /** virt-handler compares type names after turning spaces into underscores, and ids in any case. */
    public boolean selectsSameAs(Permit other) {
        return kind == other.kind
                && (kind == DeviceKind.MEDIATED
                        ? selector.replace(' ', '_').equals(other.selector.replace(' ', '_'))
                        : !Collections.disjoint(ids(), other.ids()));
    }

    /** An entry for USB devices may have several. */
    private List<String> ids() {
        return List.of(selector.toLowerCase(Locale.ROOT).split(",", -1));
    }

    /** Whether it keeps virt-handler's sweep off the mdevs of this type. */
    public boolean selectsMdevsOf(String type) {
        return selectsSameAs(new Permit(DeviceKind.MEDIATED, type, resourceName));
    }

    @Override
    public int compareTo(Permit other) {
        return ORDER.compare(this, other);
    }
}

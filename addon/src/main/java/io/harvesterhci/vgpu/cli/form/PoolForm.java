package io.harvesterhci.vgpu.cli.form;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.capacity.FramebufferSizes;
import io.harvesterhci.vgpu.cluster.capacity.TypeCapacity;
import io.harvesterhci.vgpu.ui.FormSchema;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A pool. */
final class PoolForm extends Form {
    private static final List<String> TYPE_FIELDS = Stream.of("", "/properties/reclaimed")
            .flatMap(part -> Stream.of(
                    part + "/properties/vgpus/items/properties/type",
                    part + "/properties/onDemand/properties/types/items"))
            .toList();

    PoolForm(ObjectNode object, ClusterCache cluster) {
        super(FormSchema.POOL, object);
        schema.withObject("/properties/name").put("readOnly", isStored(object));
        Set<String> knownModels = cluster.reportedGpus()
                .filter(gpu -> !gpu.supportedTypes().isEmpty())
                .map(gpu -> String.valueOf(gpu.pciId()))
                .collect(toSet());
        boolean knowsAllTypes = !knownModels.isEmpty()
                && cluster.reportedGpus()
                        .allMatch(gpu -> gpu.name() == null || knownModels.contains(String.valueOf(gpu.pciId())));
        Map<String, String> titles = new LinkedHashMap<>();
        for (TypeCapacity each : TypeCapacity.all(cluster)) {
            if (!each.servedType().isReclaimed()) {
                String room = perGpu(cluster, each.type()) + "room for " + each.creatable() + " now";
                titles.put(each.type(), title(each.type(), FramebufferSizes.inWords(each.sizeMib()), room));
            }
        }
        JsonNode spec = object.path("spec");
        Stream.concat(
                        spec.findValues("type").stream(),
                        spec.findValues("types").stream().flatMap(JsonNode::valueStream))
                .filter(JsonNode::isTextual)
                .forEach(type -> titles.putIfAbsent(type.asText(), type.asText()));
        for (String field : TYPE_FIELDS) {
            offer(field, titles);
            if (!knowsAllTypes) {
                ObjectNode open = schema.withObject(field).put("format", "suggestions");
                open.set("examples", open.remove("enum"));
            }
        }
        if (!knowsAllTypes) {
            notes.add("A GPU lists its types only once it is enabled, so you may also write"
                    + " one that is not suggested, such as L40S-4Q. The pool checks it then.");
        }
    }

    @Override
    public ObjectNode with(ObjectNode answers) throws IOException {
        ObjectNode given = answers.deepCopy();
        prune(given);
        if (isStored(object)) {
            given.set("name", object.at("/metadata/name"));
        }
        if (given.path("priority").asInt() == 0) {
            given.remove("priority");
        }
        if (given.path("otherVgpus").asText().equals("Report")
                && !object.path("spec").has("otherVgpus")) {
            given.remove("otherVgpus");
        }
        return super.with(given);
    }

    /** The form has every section, filled in or not. A label's value may well be empty. */
    private static void prune(JsonNode node) {
        node.forEach(PoolForm::prune);
        if (node instanceof ObjectNode section) {
            if (section.path("onDemand").isObject() && !section.path("onDemand").has("types")) {
                section.remove("onDemand");
            }
            section.removeIf(value -> value.isContainerNode() && value.isEmpty());
        }
    }

    private static String perGpu(ClusterCache cluster, String type) {
        return cluster.reportedGpus()
                .flatMap(gpu -> Stream.ofNullable(gpu.geometry()))
                .flatMap(geometry -> geometry.types().stream())
                .filter(known -> known.name().equals(type) && known.maxInstances() != null)
                .findFirst()
                .map(known -> "up to " + known.maxInstances() + " per GPU, ")
                .orElse("");
    }
}

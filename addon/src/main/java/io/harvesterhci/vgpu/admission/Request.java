package io.harvesterhci.vgpu.admission;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.harvesterhci.vgpu.kube.ObjectName;
import java.util.Optional;

/** The request of an AdmissionReview. */
record Request(JsonNode json) {
    private static final KubernetesSerialization JSON = new KubernetesSerialization();

    String kind() {
        return json.at("/kind/kind").asText();
    }

    ObjectName name() {
        return new ObjectName(json.path("namespace").asText(), json.path("name").asText());
    }

    /** No object for a deletion. */
    JsonNode after() {
        return json.path("object");
    }

    /** No object for a creation. */
    JsonNode before() {
        return json.path("oldObject");
    }

    <T extends HasMetadata> Change<T> as(Class<T> type) {
        return new Change<>(read(before(), type), read(after(), type));
    }

    private static <T> Optional<T> read(JsonNode object, Class<T> type) {
        return object.isObject() ? Optional.of(JSON.convertValue(object, type)) : Optional.empty();
    }
}

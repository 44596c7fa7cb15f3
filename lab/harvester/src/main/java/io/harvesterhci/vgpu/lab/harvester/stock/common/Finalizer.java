package io.harvesterhci.vgpu.lab.harvester.stock.common;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.lab.harvester.kube.Cluster;
import io.harvesterhci.vgpu.lab.harvester.kube.Json;
import java.util.function.BooleanSupplier;

/** A finalizer that stock puts on every object of a kind. With no pod of stock left, it blocks their deletion. */
public record Finalizer(String name) {
    /** Adds it to a live object, and takes it from a deleted one once {@code release} agrees. */
    public void keep(Cluster cluster, ObjectNode object, BooleanSupplier release) {
        if (!Json.isDeleting(object)) {
            if (!isOn(object)) {
                cluster.edit(
                        object,
                        edited -> edited.withArray("/metadata/finalizers").add(name));
            }
        } else if (isOn(object) && release.getAsBoolean()) {
            remove(cluster, object);
        }
    }

    public void remove(Cluster cluster, ObjectNode object) {
        cluster.edit(object, edited -> edited.withArray("/metadata/finalizers").removeIf(this::matches));
    }

    private boolean isOn(JsonNode object) {
        return object.at("/metadata/finalizers").valueStream().anyMatch(this::matches);
    }

    private boolean matches(JsonNode finalizer) {
        return finalizer.asText().equals(name);
    }
}

package io.harvesterhci.vgpu.cli.device;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.harvesterhci.vgpu.cli.client.Connection;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.object.Patches;
import java.io.IOException;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** One request to the API server. */
record DeviceWrite(String description, BiFunction<KubernetesClient, Boolean, Object> request) {
    static DeviceWrite create(HasMetadata object) {
        return new DeviceWrite(
                "create " + titleOf(object),
                (client, dryRun) -> client.resource(object).dryRun(dryRun).create());
    }

    static DeviceWrite delete(HasMetadata object) {
        return new DeviceWrite(
                "delete " + titleOf(object),
                (client, dryRun) -> client.resource(object).dryRun(dryRun).delete());
    }

    static DeviceWrite patch(HasMetadata object, ObjectNode mergePatch) {
        return new DeviceWrite(
                "patch " + titleOf(object) + " with " + mergePatch,
                (client, dryRun) -> client.resource(object)
                        .dryRun(dryRun)
                        .patch(PatchContext.of(PatchType.JSON_MERGE), mergePatch.toString()));
    }

    /** A null value removes the annotation. */
    static DeviceWrite annotate(HasMetadata object, String key, @Nullable String value) {
        ObjectNode patch = Patches.empty();
        Patches.annotations(patch).put(key, value);
        return patch(object, patch);
    }

    /** Returns the warnings. */
    List<String> send(Connection connection, boolean dryRun) throws IOException {
        return connection.write(client -> request.apply(client, dryRun)).warnings();
    }

    private static String titleOf(HasMetadata object) {
        return object.getKind() + " " + Metadata.nameOf(object);
    }
}

package io.harvesterhci.vgpu.cli.uninstall;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.harvesterhci.vgpu.cli.client.Connection;
import io.harvesterhci.vgpu.cli.client.RefusedException;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.object.ObjectName;
import io.harvesterhci.vgpu.kube.object.Patches;
import io.harvesterhci.vgpu.kube.runtime.ClientWriter;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.util.stream.Stream;

/**
 * One write that takes away something of the add-on's.
 *
 * @param patch a merge patch, which a deletion does not use
 */
public record Removal(Verb verb, HasMetadata object, ObjectNode patch) {
    /** How it is written. */
    public enum Verb {
        PATCH,
        PATCH_STATUS,
        DELETE
    }

    /** None for a patch that changes nothing. */
    static Stream<Removal> patching(HasMetadata object, ObjectNode patch) {
        return patch.isEmpty() ? Stream.empty() : Stream.of(new Removal(Verb.PATCH, object, patch));
    }

    static Removal deleting(HasMetadata object) {
        return new Removal(Verb.DELETE, object, Patches.empty());
    }

    /** An object that has gone needs none. */
    public void apply(Connection connection) throws IOException {
        try {
            connection.write(client -> switch (verb) {
                case PATCH -> new ClientWriter(client).patch(object, patch);
                case PATCH_STATUS -> new ClientWriter(client).patchStatus(object, patch);
                case DELETE -> client.resource(object).delete();
            });
        } catch (RefusedException e) {
            if (e.code() != HttpURLConnection.HTTP_NOT_FOUND) {
                throw e;
            }
        }
    }

    /** The right that it takes, as "verb resource". */
    String right() {
        return apiVerb() + " " + object.getFullResourceName() + subresource();
    }

    boolean isAllowed(Connection connection) throws IOException {
        String namespace = requireNonNullElse(object.getMetadata().getNamespace(), "");
        return connection.may(
                apiVerb(),
                requireNonNullElse(HasMetadata.getGroup(object.getClass()), ""),
                object.getPlural() + subresource(),
                new ObjectName(namespace, Metadata.nameOf(object)));
    }

    /** Its namespace, if it has one, and its name. */
    String objectName() {
        return object.getMetadata().getNamespace() == null
                ? Metadata.nameOf(object)
                : ObjectName.of(object).toString();
    }

    public String subject() {
        return object.getKind() + " " + objectName();
    }

    private String apiVerb() {
        return verb == Verb.DELETE ? "delete" : "patch";
    }

    private String subresource() {
        return verb == Verb.PATCH_STATUS ? "/status" : "";
    }
}

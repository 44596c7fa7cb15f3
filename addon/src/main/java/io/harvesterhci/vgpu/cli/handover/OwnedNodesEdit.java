package io.harvesterhci.vgpu.cli.handover;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.harvesterhci.vgpu.cli.client.Connection;
import io.harvesterhci.vgpu.cli.client.RefusedException;
import io.harvesterhci.vgpu.cli.form.ValuesText;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.Addon;
import io.harvesterhci.vgpu.cluster.handover.OwnedNodes;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.kube.object.ObjectName;
import io.harvesterhci.vgpu.kube.object.Patches;
import io.harvesterhci.vgpu.kube.runtime.ClientWriter;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.util.List;
import java.util.Optional;

/**
 * Gives {@code ownedNodes} a new value in the Addon, or says how to where that is not ours to write.
 *
 * @param stored the Addon's value, or without an Addon the one in force. Empty if it cannot be read
 */
public record OwnedNodesEdit(Installation installation, Optional<OwnedNodes> stored, OwnedNodes wanted) {
    private static final JsonPointer PATH = JsonPointer.compile("/ownedNodes");
    private static final int ATTEMPTS = 10;

    static OwnedNodesEdit of(Connection connection, Installation installation, OwnedNodes wanted) throws IOException {
        if (installation.chart().managers().isEmpty()) {
            throw new IOException("the add-on is not running; switch it on, or install its chart, first");
        }
        Optional<OwnedNodes> stored = Optional.of(installation.chart().ownedNodes());
        if (installation.source().isPresent()) {
            stored =
                    valueIn(ValuesText.of(read(connection, installation.source().get())));
        }
        return new OwnedNodesEdit(installation, stored, wanted);
    }

    public boolean isNeeded() {
        return !stored.equals(Optional.of(wanted));
    }

    /** The line for the chart's values. */
    public String yaml() {
        return "ownedNodes: " + wanted.value();
    }

    /** What the user has to do in place of {@link #write}, in lines to be shown as they are. */
    public Optional<String> instructions() {
        Optional<String> tool = installation.gitOpsTool();
        if (!isNeeded() || (tool.isEmpty() && installation.source().isPresent())) {
            return Optional.empty();
        }
        if (tool.isPresent()) {
            return Optional.of("The add-on is kept by " + Text.line(tool.get())
                    + ", which would undo an edit. Set this in its values there:\n\n  " + yaml() + "\n");
        }
        return Optional.of("The add-on is a Helm release without an Addon. Set this in its values:\n\n  " + yaml()
                + "\n\nWith the chart that you installed as CHART, this does it:\n\n  helm upgrade "
                + Text.line(installation.helmRelease()) + " CHART --reuse-values --set-json 'ownedNodes="
                + wanted.value() + "'\n");
    }

    /** Keeps the other values and the comments. Helm and the manager then do the rest. */
    public void write(Connection connection) throws IOException {
        if (!isNeeded()) {
            return;
        }
        Addon addon = installation
                .source()
                .filter(any -> instructions().isEmpty())
                .orElseThrow(() -> new IOException("ownedNodes has to be set where the add-on's values are kept"));
        for (int attempt = 1; ; attempt++) {
            try {
                patch(connection, addon);
                return;
            } catch (RefusedException e) {
                if (e.code() != HttpURLConnection.HTTP_CONFLICT || attempt == ATTEMPTS) {
                    throw e;
                }
            }
        }
    }

    /** What has yet to happen before the manager has the new value. */
    public List<String> awaitedIn(Installation now) {
        return now.chart().ownedNodes().equals(wanted)
                ? now.awaitedOfHelm()
                : List.of("Helm has yet to give the manager " + yaml());
    }

    Outline outline(Connection connection) throws IOException {
        Outline outline = Outline.empty();
        OwnedNodes inForce = installation.chart().ownedNodes();
        if (isNeeded() || !inForce.equals(wanted)) {
            installation.helmFailure().ifPresent(outline.refusals()::add);
        }
        if (!isNeeded()) {
            outline.notes().add("The add-on's values already have " + yaml());
            return outline;
        }
        outline.changes().add("The add-on's values get " + yaml());
        if (!installation.chart().takes(wanted)) {
            outline.refusals().add("The installed release of the add-on would refuse that value. Upgrade it first.");
        }
        if (!stored.equals(Optional.of(inForce))) {
            outline.notes()
                    .add("The Addon's ownedNodes is not the one in force, " + inForce.value() + ", and is replaced.");
        }
        installation.awaitedOfHelm().forEach(work -> outline.refusals().add(work + " Try again when it has finished."));
        Optional<Addon> addon =
                installation.source().filter(any -> instructions().isEmpty());
        if (addon.isPresent() && !connection.may("patch", "harvesterhci.io", "addons", ObjectName.of(addon.get()))) {
            outline.refusals()
                    .add("You may not patch addons.harvesterhci.io in namespace "
                            + addon.get().getMetadata().getNamespace() + ". Ask a cluster administrator to run this.");
        }
        return outline;
    }

    private void patch(Connection connection, Addon addon) throws IOException {
        JsonNode current = read(connection, addon);
        ValuesText text = ValuesText.of(current);
        if (valueIn(text).equals(Optional.of(wanted))) {
            return;
        }
        if (!valueIn(text).equals(stored)) {
            throw new IOException("someone else has changed ownedNodes meanwhile; try again");
        }
        ObjectNode patch = Patches.empty();
        patch.putObject("metadata").set("resourceVersion", current.at("/metadata/resourceVersion"));
        patch.putObject("spec")
                .put("valuesContent", text.with(PATH, wanted.value()).text());
        connection.write(client -> new ClientWriter(client).patch(addon, patch));
    }

    private static Optional<OwnedNodes> valueIn(ValuesText text) throws IOException {
        return OwnedNodes.ofValue(text.values().at(PATH));
    }

    /** Whole, since our own class for it has no values. */
    private static JsonNode read(Connection connection, Addon addon) throws IOException {
        ObjectName name = ObjectName.of(addon);
        return Patches.json(connection.read(
                client -> client.genericKubernetesResources(ResourceDefinitionContext.fromResourceType(Addon.class))
                        .inNamespace(name.namespace())
                        .withName(name.name())
                        .require()));
    }
}

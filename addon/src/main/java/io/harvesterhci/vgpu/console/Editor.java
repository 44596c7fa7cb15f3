package io.harvesterhci.vgpu.console;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.harvesterhci.vgpu.admission.Choices;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.MigConfiguration;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUCapacity;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.client.Connection;
import io.harvesterhci.vgpu.client.Lookup;
import io.harvesterhci.vgpu.form.Form;
import io.harvesterhci.vgpu.kube.Metadata;
import io.harvesterhci.vgpu.kube.ObjectName;
import io.harvesterhci.vgpu.kube.Patches;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.model.Names;
import io.harvesterhci.vgpu.ui.FormSchema;
import io.harvesterhci.vgpu.view.PlanReport;
import io.kubevirt.v1.KubeVirt;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Opens forms on the cluster's objects, and writes their answers back as the user. */
final class Editor {
    private static final ObjectName ADDON = new ObjectName("harvester-system", "harvester-vgpu");
    private static final int ATTEMPTS = 5;

    /**
     * A form as the page shows it.
     *
     * @param readOnly why it cannot be applied, if it cannot
     */
    record Opened(
            String namespace,
            String name,
            JsonNode schema,
            JsonNode stored,
            JsonNode answers,
            List<String> notes,
            @Nullable String readOnly) {}

    /** What became, or would become, of the answers. */
    record Outcome(@Nullable String yaml, PlanReport.@Nullable PoolEntry plan, List<String> warnings) {}

    /** The object behind a form. */
    private record Target(FormSchema form, String apiVersion, String kind, String plural, ObjectName name) {
        String path(String object) {
            return Connection.pathOf(apiVersion, plural, name.namespace(), object);
        }
    }

    private final Connection connection;
    private final InstantSource clock;

    Editor(Connection connection, InstantSource clock) {
        this.connection = connection;
        this.clock = clock;
    }

    Object handle(FormSchema form, Submission request) throws IOException {
        JsonNode kind = form.read().path("x-object");
        Target target = new Target(
                form,
                kind.path("apiVersion").asText(),
                kind.path("kind").asText(),
                kind.path("plural").asText(),
                nameFor(form, request));
        return switch (request.action()) {
            case OPEN -> open(target);
            case YAML -> yaml(target, request);
            case PREVIEW, APPLY -> write(target, request);
            case DELETE -> delete(target);
        };
    }

    private ObjectName nameFor(FormSchema form, Submission request) throws IOException {
        if (form == FormSchema.VALUES) {
            return ADDON;
        }
        if (form != FormSchema.VGPU || request.gpu().isEmpty()) {
            if (form != FormSchema.POOL && request.object().name().isEmpty()) {
                throw new IllegalArgumentException("no name");
            }
            return request.object();
        }
        Fleet fleet = cardsOf(connection
                        .send("GET", Connection.pathOf(SRIOVGPUDevice.class, request.gpu()), null)
                        .orThrow())
                .fleet();
        return fleet.gpus()
                .get(request.gpu())
                .flatMap(gpu -> Choices.on(fleet, gpu))
                .flatMap(card -> card.vacantSlots().stream().findFirst())
                .map(slot -> new ObjectName("", Metadata.nameOf(slot)))
                .orElseThrow(() -> new IOException("GPU " + request.gpu() + " has no vacant slot now."));
    }

    private Opened open(Target target) throws IOException {
        ObjectNode object = read(target);
        Form form = formOf(target, object);
        String verb = exists(object) ? "update" : "create";
        String readOnly = null;
        if (target.form() == FormSchema.VALUES && !exists(object)) {
            readOnly = "There is no Addon to apply these to.";
        } else if (!connection.may(verb, target.apiVersion().split("/", -1)[0], target.plural(), target.name())) {
            readOnly = "You may look, but not " + verb + " " + target.plural() + ". Give the YAML to someone who may"
                    + (target.apiVersion().matches("(devices|vgpu)\\..*")
                            ? ", or ask for the ClusterRole harvester-vgpu-admin."
                            : ".");
        }
        return new Opened(
                target.name().namespace(),
                target.name().name(),
                form.schema(),
                form.stored(),
                form.suggested(),
                form.notes(),
                readOnly);
    }

    private Outcome yaml(Target target, Submission request) throws IOException {
        Form form = formOf(target, read(target));
        return new Outcome(form.yamlOf(form.with(request.answers())), null, List.of());
    }

    /** A status that was written meanwhile is no conflict. An edit of what the form shows is. */
    private Outcome write(Target target, Submission request) throws IOException {
        boolean isPreview = request.action() == Submission.Action.PREVIEW;
        for (int attempt = 1; ; attempt++) {
            ObjectNode object = read(target);
            Form form = formOf(target, object);
            if (!form.stored().equals(request.stored())) {
                throw new IOException(
                        "Someone has changed this since you opened it. Close the form and open it again.");
            }
            Connection.Answer answer = connection.send(
                    exists(object) ? "PUT" : "POST",
                    target.path(exists(object) ? target.name().name() : "") + "?fieldValidation=Strict"
                            + (isPreview ? "&dryRun=All" : ""),
                    form.with(request.answers()));
            if (answer.status() != HttpURLConnection.HTTP_CONFLICT || !exists(object) || attempt == ATTEMPTS) {
                JsonNode written = answer.orThrow();
                return isPreview && target.form() == FormSchema.POOL
                        ? planFor(written)
                        : new Outcome(null, null, answer.warnings());
            }
        }
    }

    /** The webhook's warnings are in the plan too. */
    private Outcome planFor(JsonNode pool) throws IOException {
        List<String> warnings = new ArrayList<>();
        try {
            PlanReport plan = PlanReport.preview(
                    Lookup.forPlan(connection, warnings::add),
                    List.of(new KubernetesSerialization().convertValue(pool, VGPUPool.class)),
                    clock.instant());
            return new Outcome(null, plan.pools().stream().findFirst().orElse(null), warnings);
        } catch (IOException e) {
            return new Outcome(
                    null,
                    null,
                    List.of("The API server would take this pool, but there is no plan: " + e.getMessage()));
        }
    }

    private Outcome delete(Target target) throws IOException {
        if (target.form() != FormSchema.POOL || target.name().name().isEmpty()) {
            throw new IllegalArgumentException("only a pool is deleted");
        }
        Connection.Answer answer =
                connection.send("DELETE", target.path(target.name().name()), null);
        answer.orThrow();
        return new Outcome(null, null, answer.warnings());
    }

    private ObjectNode read(Target target) throws IOException {
        ObjectNode blank =
                Patches.empty().put("apiVersion", target.apiVersion()).put("kind", target.kind());
        blank.putObject("metadata");
        blank.putObject("spec");
        if (target.name().name().isEmpty()) {
            return blank;
        }
        Connection.Answer answer =
                connection.send("GET", target.path(target.name().name()), null);
        boolean isAbsent = answer.status() == HttpURLConnection.HTTP_NOT_FOUND;
        if (isAbsent && target.form() == FormSchema.MIG) {
            throw new IOException("The GPU has no MIG layout yet. It gets one when it is first enabled.");
        }
        return isAbsent && target.form() == FormSchema.VALUES ? blank : (ObjectNode) answer.orThrow();
    }

    private Form formOf(Target target, ObjectNode object) throws IOException {
        Lookup lookup = switch (target.form()) {
            case VALUES -> new Lookup(connection);
            case GPU, VGPU, MIG -> cardsOf(object);
            case POOL, VM -> new Lookup(connection).want(List.of(VGPUNode.class, VGPUCapacity.class, KubeVirt.class));
        };
        return Form.of(target.form(), object, lookup.sight());
    }

    /** Of the object's own node, since a fleet has thousands of slots. */
    private Lookup cardsOf(JsonNode object) throws IOException {
        String node = object.at("/spec/nodeName").asText();
        String label = Keys.NODE_LABEL + "=" + Names.labelValue(node);
        return new Lookup(connection)
                .wantNamed(VGPUNode.class, node)
                .require(SRIOVGPUDevice.class, "", label)
                .require(VGPUDevice.class, "", label)
                .want(List.of(MigConfiguration.class));
    }

    private static boolean exists(JsonNode object) {
        return object.at("/metadata/resourceVersion").isTextual();
    }
}

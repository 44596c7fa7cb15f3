package io.harvesterhci.vgpu.lab.bench;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.okhttp.OkHttpClientFactory;
import io.harvesterhci.vgpu.api.HasConditions;
import io.harvesterhci.vgpu.lab.faults.Json;
import io.harvesterhci.vgpu.lab.faults.live.LabNode;
import io.harvesterhci.vgpu.lab.faults.live.Tail;
import io.harvesterhci.vgpu.lab.faults.live.Waits;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** The running lab, from within its namespaces and as its administrator. */
final class Lab {
    static final String SYSTEM = "harvester-system";
    static final String AGENT = "app.kubernetes.io/component=agent";
    static final String MANAGER = "app.kubernetes.io/component=manager";

    /** Longer than a pass that some write has woken takes to write again. */
    private static final Duration QUIET = Duration.ofSeconds(3);

    private static final Duration LONGEST_WAIT = Duration.ofMinutes(3);

    final KubernetesClient api = clientOf(new ConfigBuilder().build());

    private final Path state = Path.of(requireNonNull(System.getenv("LAB_STATE")));
    private final Tail audit = new Tail(state.resolve("log/writes.log"));

    static KubernetesClient clientOf(Config config) {
        return new KubernetesClientBuilder()
                .withConfig(config)
                .withHttpClientFactory(new OkHttpClientFactory())
                .build();
    }

    /** A command that runs a class of this program, with the collector and compiler of the add-on's image. */
    static List<String> java(Class<?> main) {
        return List.of(
                Path.of(System.getProperty("java.home"), "bin/java").toString(),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Xms16m",
                "-Xmx64m",
                "-Xss512k",
                "-cp",
                System.getProperty("java.class.path"),
                main.getName());
    }

    static <T> T await(String what, CompletableFuture<T> result) {
        try {
            return result.get(LONGEST_WAIT.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException | TimeoutException e) {
            throw new IllegalStateException("gave up waiting for " + what, e);
        } catch (InterruptedException e) {
            throw Waits.interrupted(e);
        }
    }

    LabNode node(String name) {
        return new LabNode(name, state.resolve("nodes").resolve(name));
    }

    Path log(String name) {
        return state.resolve("log").resolve(name);
    }

    /** The one running pod with a label on a node, once there is just one. */
    Pod pod(String selector, String node) {
        List<Pod> pods = new ArrayList<>();
        Waits.until("one pod with " + selector + " on " + node, () -> {
            pods.clear();
            pods.addAll(api.pods()
                    .inNamespace(SYSTEM)
                    .withLabelSelector(selector)
                    .withField("spec.nodeName", node)
                    .list()
                    .getItems());
            return pods.size() == 1
                    && !pods.get(0).isMarkedForDeletion()
                    && jsonOf(pods.get(0))
                            .at("/status/containerStatuses/0/state")
                            .has("running");
        });
        return pods.get(0);
    }

    Path processOf(Pod pod) {
        return nodeOf(pod).processOf(jsonOf(pod));
    }

    void signal(Pod pod, String signal) {
        if (!nodeOf(pod).signal(jsonOf(pod), signal)) {
            throw new IllegalStateException("pod " + pod.getMetadata().getName() + " is not running");
        }
    }

    /** Keeps a node's agent out of a baseline's way. Its liveness probe allows that for a minute. */
    void withoutAgent(String node, Runnable baseline) {
        Pod agent = pod(AGENT, node);
        signal(agent, "STOP");
        baseline.run();
        signal(agent, "CONT");
    }

    /** Takes JSON, which may have bare keys and single quotes. */
    void create(String manifest) {
        api.resource(Json.parse(manifest).toString()).inNamespace("default").create();
    }

    void createPool(String name, String spec) {
        create("{apiVersion: 'vgpu.harvesterhci.io/v1alpha1', kind: 'VGPUPool', metadata: {name: '%s'}, spec: {%s}}"
                .formatted(name, spec));
    }

    void patchSpec(HasMetadata object, String fields) {
        api.resource(object)
                .patch(
                        PatchContext.of(PatchType.JSON_MERGE),
                        Json.parse("{spec: {" + fields + "}}").toString());
    }

    boolean isReady(Class<? extends CustomResource<?, ? extends HasConditions>> kind, String name) {
        return Optional.ofNullable(api.resources(kind).withName(name).get())
                .<HasConditions>map(CustomResource::getStatus)
                .flatMap(HasConditions::ready)
                .filter(ready -> "True".equals(ready.getStatus()))
                .isPresent();
    }

    JsonNode jsonOf(Object object) {
        return api.getKubernetesSerialization().convertValue(object, JsonNode.class);
    }

    /** The API writes of agents and managers since the last call, by the audit log. An exec is none. */
    List<JsonNode> takeWrites() {
        return audit.take().stream()
                .map(Json::parse)
                .filter(entry -> !entry.at("/objectRef/subresource").asText().equals("exec"))
                .<JsonNode>map(entry -> entry.path("objectRef"))
                .toList();
    }

    /** Waits until they have stopped, and returns those since the last call. */
    List<JsonNode> awaitQuiet() {
        List<JsonNode> writes = new ArrayList<>();
        Waits.until("the add-on to come to rest", () -> {
            writes.addAll(takeWrites());
            Waits.pause(QUIET);
            return !writes.addAll(takeWrites());
        });
        return writes;
    }

    private LabNode nodeOf(Pod pod) {
        return node(pod.getSpec().getNodeName());
    }
}

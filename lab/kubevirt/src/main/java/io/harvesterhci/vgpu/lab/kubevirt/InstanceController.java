package io.harvesterhci.vgpu.lab.kubevirt;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Gives each VirtualMachineInstance its pod, and a phase that follows the pod. */
final class InstanceController {
    static final String FINALIZER = "kubevirt.io/foregroundDeleteVirtualMachine";

    private static final Duration FIRST_RETRY = Duration.ofMillis(5);
    private static final Duration LAST_RETRY = Duration.ofSeconds(1000);

    /** As in KubeVirt, permitting a device wakes nothing. Only time, or a change to the instance itself, does. */
    private record Refusal(JsonNode annotations, Duration delay, Instant retryAt) {}

    private final Api api;
    private final LauncherPod launcher;
    private final InstantSource clock;
    private final Map<String, Refusal> refusals = new HashMap<>();

    InstanceController(Api api, LauncherPod launcher, InstantSource clock) {
        this.api = api;
        this.launcher = launcher;
        this.clock = clock;
    }

    void reconcile(ObjectNode instance, @Nullable ObjectNode pod, KubeVirtSettings settings) {
        ObjectNode next = instance.deepCopy();
        if (Json.isDeleting(instance)) {
            release(next, pod);
        } else if (Json.phase(instance).isEmpty()) {
            next.withArray("/metadata/finalizers")
                    .removeIf(each -> each.asText().equals(FINALIZER))
                    .add(FINALIZER);
            enter(next, "Pending");
        } else if (Json.phase(instance).equals("Pending") && pod == null) {
            start(next, settings);
        } else if (!Json.isFinished(instance)) {
            follow(next, pod);
        }
        if (!next.equals(instance)) {
            api.update(next);
        }
    }

    private void release(ObjectNode instance, @Nullable ObjectNode pod) {
        refusals.remove(Json.uid(instance));
        if (pod == null) {
            instance.withArray("/metadata/finalizers")
                    .removeIf(each -> each.asText().equals(FINALIZER));
        } else if (!Json.isDeleting(pod)) {
            api.delete(pod);
        }
    }

    private void start(ObjectNode instance, KubeVirtSettings settings) {
        JsonNode annotations = instance.at("/metadata/annotations");
        Refusal last = refusals.get(Json.uid(instance));
        if (last != null
                && last.annotations().equals(annotations)
                && clock.instant().isBefore(last.retryAt())) {
            return;
        }
        Optional<String> refusal = settings.refusal(instance).or(() -> createPod(instance));
        if (refusal.isEmpty()) {
            refusals.remove(Json.uid(instance));
            return;
        }
        Duration delay = last == null
                ? FIRST_RETRY
                : Collections.min(List.of(last.delay().multipliedBy(2), LAST_RETRY));
        refusals.put(
                Json.uid(instance),
                new Refusal(annotations, delay, clock.instant().plus(delay)));
        setCondition(instance, "Synchronized", "False")
                .put("reason", "FailedCreate")
                .put("message", refusal.get());
    }

    /** Returns why the API server forbids it, as a ResourceQuota may. */
    private Optional<String> createPod(ObjectNode instance) {
        try {
            api.create(launcher.render(instance));
            return Optional.empty();
        } catch (KubernetesClientException e) {
            if (e.getCode() != 403 || e.getStatus() == null) {
                throw e;
            }
            return Optional.of(
                    "failed to create virtual machine pod: " + e.getStatus().getMessage());
        }
    }

    private void follow(ObjectNode instance, @Nullable ObjectNode pod) {
        if (pod == null || Json.isDeleting(pod) || Json.isFinished(pod)) {
            // Only a guest that ran can have shut down.
            boolean shutDown = Json.phase(instance).equals("Running")
                    && pod != null
                    && !Json.isDeleting(pod)
                    && Json.phase(pod).equals("Succeeded");
            enter(instance, shutDown ? "Succeeded" : "Failed");
            setCondition(instance, "Ready", "False").put("reason", "GuestNotRunning");
        } else if (Json.phase(instance).equals("Pending")) {
            enter(instance, "Scheduling");
            instance.withArray("/status/conditions").removeAll();
        } else if (Json.phase(instance).equals("Scheduling")) {
            schedule(instance, pod);
        } else if (Json.phase(instance).equals("Scheduled")) {
            // This step is virt-handler's, to which virt-controller has handed the instance.
            enter(instance, "Running");
            setCondition(instance, "Ready", "True");
        }
    }

    private void schedule(ObjectNode instance, ObjectNode pod) {
        if (Json.is(pod, "Ready", "True")) {
            String node = pod.at("/spec/nodeName").asText();
            enter(instance, "Scheduled");
            instance.withObject("/status").put("nodeName", node);
            instance.withObject("/metadata/labels").put("kubevirt.io/nodeName", node);
            setCondition(instance, "Ready", "False").put("reason", "GuestNotRunning");
        } else if (Json.is(pod, "PodScheduled", "False")
                && Json.condition(instance, "PodScheduled").isEmpty()) {
            // KubeVirt keeps the scheduler's first message, however it changes.
            Json.copy(
                    Json.condition(pod, "PodScheduled").orElseThrow(),
                    setCondition(instance, "PodScheduled", "False"),
                    "reason",
                    "message");
        } else if (Json.is(pod, "PodScheduled", "True")) {
            instance.withArray("/status/conditions").removeAll();
        }
    }

    private void enter(ObjectNode instance, String phase) {
        instance.withObject("/status")
                .put("phase", phase)
                .withArray("/phaseTransitionTimestamps")
                .addObject()
                .put("phase", phase)
                .put(
                        "phaseTransitionTimestamp",
                        clock.instant().truncatedTo(ChronoUnit.SECONDS).toString());
    }

    /** The stand-in's instances have one condition at a time. */
    private static ObjectNode setCondition(ObjectNode instance, String type, String status) {
        return instance.withObject("/status")
                .putArray("conditions")
                .addObject()
                .put("type", type)
                .put("status", status);
    }
}

package io.harvesterhci.vgpu.lab.kubevirt;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Starts and stops each VirtualMachine's instance as its run strategy says. */
final class VmController {
    private static final String ALWAYS = "Always";
    private static final String RERUN = "RerunOnFailure";
    private static final String REQUESTS = "stateChangeRequests";
    private static final String FAILURE = "startFailure";
    private static final Duration BACK_OFF_UNIT = Duration.ofMillis(12_500);
    private static final Duration LONGEST_BACK_OFF = Duration.ofMinutes(5);

    /** Finds one by its namespace, which is empty for one of the cluster, and its name. */
    interface Instancetypes {
        JsonNode find(String namespace, String name);
    }

    private final Api api;
    private final Instancetypes instancetypes;
    private final InstantSource clock;

    VmController(Api api, Instancetypes instancetypes, InstantSource clock) {
        this.instancetypes = instancetypes;
        this.api = api;
        this.clock = clock;
    }

    /** The status is saved before anything is done, and the rest follows from the saved status. */
    void reconcile(ObjectNode vm, @Nullable ObjectNode instance) {
        if (Json.isDeleting(vm)) {
            return;
        }
        JsonNode spec = vm.path("spec");
        String strategy = spec.path("runStrategy").asText(spec.path("running").asBoolean() ? ALWAYS : "Halted");
        ObjectNode next = vm.deepCopy();
        ObjectNode status = next.withObject("/status");
        noteRequests(status, strategy, instance);
        noteFailure(status, strategy, instance);
        describe(status, instance);
        if (!next.equals(vm)) {
            api.update(next);
        } else if (instance == null && shouldStart(status, strategy)) {
            JsonNode template = spec.path("template");
            ObjectNode created = Json.childOf(vm, "kubevirt.io/v1", "VirtualMachineInstance", Json.name(vm), template);
            created.set("spec", template.path("spec").deepCopy());
            if (applyInstancetype(vm, created)) {
                api.create(created);
            }
        } else if (instance != null && !Json.isDeleting(instance) && shouldClear(strategy, instance)) {
            api.delete(instance);
        }
    }

    /** False if it is missing, which keeps the VM from starting. KubeVirt would keep a copy of it. */
    private boolean applyInstancetype(ObjectNode vm, ObjectNode instance) {
        JsonNode matcher = vm.at("/spec/instancetype");
        if (!matcher.has("name")) {
            return true;
        }
        boolean namespaced =
                matcher.path("kind").asText().toLowerCase(Locale.ROOT).startsWith("virtualmachineinstancetype");
        JsonNode spec = instancetypes
                .find(namespaced ? Json.namespace(vm) : "", matcher.path("name").asText())
                .path("spec");
        for (String list : List.of("gpus", "hostDevices")) {
            if (spec.has(list)) {
                instance.withObject("/spec/domain/devices").set(list, spec.path(list));
            }
        }
        if (spec.has("memory")) {
            instance.withObject("/spec/domain/memory").set("guest", spec.at("/memory/guest"));
        }
        return spec.isObject();
    }

    /** RerunOnFailure starts when it is chosen and after a failure, but not after its instance is deleted. */
    private static void noteRequests(ObjectNode status, String strategy, @Nullable ObjectNode instance) {
        boolean chosen = !status.path("runStrategy").asText().equals(strategy);
        boolean failed = instance != null && Json.phase(instance).equals("Failed");
        if (strategy.equals(RERUN) && (failed || (chosen && instance == null))) {
            status.putArray(REQUESTS).addObject().put("action", "Start");
        } else if (chosen || (instance != null && !Json.isFinished(instance) && !isToStop(status, instance))) {
            status.remove(REQUESTS);
        }
        status.put("runStrategy", strategy);
    }

    /** A restart's requests stay for as long as the instance that the first of them names. */
    private static boolean isToStop(ObjectNode status, ObjectNode instance) {
        return status.path(REQUESTS).path(0).path("uid").asText().equals(Json.uid(instance));
    }

    private void noteFailure(ObjectNode status, String strategy, @Nullable ObjectNode instance) {
        boolean ran = instance != null
                && instance.at("/status/phaseTransitionTimestamps")
                        .findValuesAsText("phase")
                        .contains("Running");
        if (ran || !Set.of(ALWAYS, RERUN).contains(strategy)) {
            status.remove(FAILURE);
        } else if (instance != null
                && Json.isFinished(instance)
                && !status.path(FAILURE).path("lastFailedVMIUID").asText().equals(Json.uid(instance))) {
            int count = status.path(FAILURE).path("consecutiveFailCount").asInt() + 1;
            Duration delay =
                    Collections.min(List.of(BACK_OFF_UNIT.multipliedBy((long) count * count), LONGEST_BACK_OFF));
            status.putObject(FAILURE)
                    .put("consecutiveFailCount", count)
                    .put("lastFailedVMIUID", Json.uid(instance))
                    .put(
                            "retryAfterTimestamp",
                            clock.instant()
                                    .plus(delay)
                                    .truncatedTo(ChronoUnit.SECONDS)
                                    .toString());
        }
    }

    private static void describe(ObjectNode status, @Nullable ObjectNode instance) {
        status.put("created", instance != null).put("ready", instance != null && Json.is(instance, "Ready", "True"));
        ArrayNode conditions = status.putArray("conditions");
        if (instance != null) {
            instance.at("/status/conditions").forEach(conditions::add);
        }
        boolean off = instance == null || Json.isFinished(instance);
        status.put("printableStatus", off ? whileOff(status) : whileOn(requireNonNull(instance)));
    }

    private static String whileOff(ObjectNode status) {
        return status.has(FAILURE) ? "CrashLoopBackOff" : "Stopped";
    }

    private static String whileOn(ObjectNode instance) {
        if (Json.isDeleting(instance)) {
            return "Stopping";
        }
        if (Json.is(instance, "PodScheduled", "False")) {
            return "ErrorUnschedulable";
        }
        return Json.phase(instance).equals("Running") ? "Running" : "Starting";
    }

    private boolean shouldStart(ObjectNode status, String strategy) {
        JsonNode retryAfter = status.path(FAILURE).path("retryAfterTimestamp");
        if (retryAfter.isTextual() && clock.instant().isBefore(Instant.parse(retryAfter.asText()))) {
            return false;
        }
        return Set.of(ALWAYS, "Once").contains(strategy) || (status.has(REQUESTS) && !strategy.equals("Halted"));
    }

    private static boolean shouldClear(String strategy, ObjectNode instance) {
        return strategy.equals("Halted")
                || (Json.isFinished(instance) && Set.of(ALWAYS, RERUN).contains(strategy));
    }
}

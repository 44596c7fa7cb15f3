package io.harvesterhci.vgpu.manager.pool;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodCondition;
import io.fabric8.kubernetes.api.model.PodSchedulingGate;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.kube.Amounts;
import io.harvesterhci.vgpu.kube.ObjectName;
import io.harvesterhci.vgpu.kubevirt.Launchers;
import io.harvesterhci.vgpu.manager.Catalogue;
import io.harvesterhci.vgpu.model.Text;
import io.harvesterhci.vgpu.model.pool.Request;
import io.harvesterhci.vgpu.model.pool.Wait;
import io.harvesterhci.vgpu.model.pool.WaitReason;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads from the pods what the scheduler has placed, and which VMs it has not. */
final class Launches {
    /** A VM that asks for more than this of one type fits nowhere, and counting further would only take time. */
    private static final int MOST_OF_A_TYPE = 256;

    private static final Comparator<Pod> PRIORITY_THEN_AGE = comparingInt(Launches::priorityOf)
            .reversed()
            .thenComparing(pod -> String.valueOf(pod.getMetadata().getCreationTimestamp()))
            .thenComparing(Launches::keyOf);

    private final Catalogue catalogue;
    private final List<Pod> bound = new ArrayList<>();
    private final List<Pod> unbound = new ArrayList<>();
    private final Map<String, Pod> waiting = new LinkedHashMap<>();

    Launches(List<Pod> pods, Catalogue catalogue) {
        this.catalogue = catalogue;
        pods.stream()
                .filter(pod -> !Launchers.isFinished(pod))
                .forEach(pod -> (pod.getSpec().getNodeName() == null ? unbound : bound).add(pod));
        unbound.stream()
                .filter(pod -> !pod.isMarkedForDeletion()
                        && Launchers.vmName(pod).isPresent()
                        && !typesOf(pod).isEmpty())
                .sorted(PRIORITY_THEN_AGE)
                .forEach(pod -> waiting.put(keyOf(pod), pod));
    }

    static int priorityOf(Pod pod) {
        return requireNonNullElse(pod.getSpec().getPriority(), 0);
    }

    List<Pod> bound() {
        return bound;
    }

    List<Pod> unbound() {
        return unbound;
    }

    /** By the keys of their requests. */
    Map<String, Pod> waiting() {
        return waiting;
    }

    List<Request> requests(Guests guests, Function<Pod, Optional<Wait>> blockerOf) {
        return waiting.values().stream()
                .map(pod -> new Request(
                        keyOf(pod),
                        typesOf(pod),
                        blockerOf.apply(pod).or(() -> vetoOn(pod)).orElse(null),
                        guests.wishOf(pod)))
                .toList();
    }

    /** By node: a type for each vGPU that its pods ask for. */
    Map<String, List<String>> boundTypes() {
        Map<String, List<String>> types = new HashMap<>();
        bound.forEach(pod -> types.computeIfAbsent(pod.getSpec().getNodeName(), node -> new ArrayList<>())
                .addAll(typesOf(pod)));
        return types;
    }

    /** A resource that only looks like a vGPU's stands for itself, so that its VM is told that no card has it. */
    private List<String> typesOf(Pod pod) {
        if (Launchers.resourcesOf(pod).noneMatch(catalogue::isOursToServe)) {
            return List.of();
        }
        return new TreeMap<>(Amounts.requestedBy(pod))
                .entrySet().stream()
                        .filter(need -> catalogue.isOursToServe(need.getKey()))
                        .flatMap(need -> Collections.nCopies(
                                need.getValue()
                                        .min(BigDecimal.valueOf(MOST_OF_A_TYPE))
                                        .intValue(),
                                catalogue.typeOf(need.getKey()))
                                .stream())
                        .toList();
    }

    /** The scheduler's word counts only if it is in the form that we know, and has no lack of a vGPU in it. */
    private Optional<Wait> vetoOn(Pod pod) {
        if (Gates.aloneHolds(pod)) {
            return Optional.empty();
        }
        List<String> gates = pod.getSpec().getSchedulingGates().stream()
                .map(PodSchedulingGate::getName)
                .filter(gate -> !gate.equals(Keys.SCHEDULING_GATE))
                .toList();
        if (!gates.isEmpty()) {
            return Optional.of(
                    WaitReason.SCHEDULING_GATED.because("Its pod has the scheduling gate " + Text.some(gates) + "."));
        }
        Optional<PodCondition> verdict = Stream.ofNullable(pod.getStatus())
                .flatMap(status -> status.getConditions().stream())
                .filter(condition -> "PodScheduled".equals(condition.getType()))
                .findFirst();
        if (verdict.filter(condition -> "Unschedulable".equals(condition.getReason()))
                .isEmpty()) {
            return Optional.of(WaitReason.NOT_SCHEDULED_YET.because("The scheduler has not tried to place it yet."));
        }
        String words = String.valueOf(verdict.get().getMessage());
        boolean otherCause = words.contains("nodes are available")
                && Launchers.resourcesOf(pod)
                        .filter(catalogue::isOursToServe)
                        .noneMatch(resource -> words.contains("Insufficient " + resource));
        return otherCause
                ? Optional.of(
                        WaitReason.UNSCHEDULABLE.because("A new vGPU would not help it. The scheduler says: " + words))
                : Optional.empty();
    }

    static String keyOf(Pod pod) {
        return ObjectName.of(pod).toString();
    }
}

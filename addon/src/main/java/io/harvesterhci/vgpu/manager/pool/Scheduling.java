package io.harvesterhci.vgpu.manager.pool;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.harvesterhci.vgpu.kube.Amounts;
import io.harvesterhci.vgpu.kube.Metadata;
import io.harvesterhci.vgpu.kube.NodeChoice;
import io.harvesterhci.vgpu.kube.ObjectName;
import io.harvesterhci.vgpu.manager.Catalogue;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.model.Holder;
import io.harvesterhci.vgpu.model.pool.Demand;
import io.harvesterhci.vgpu.model.pool.Request;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Foresees where the scheduler would let a waiting pod run, if only its vGPUs were there. */
final class Scheduling implements Demand.Nodes {
    /** A node's cards come up in this, and a VM shuts down. It ends before the VM would give up on the node. */
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final Fleet fleet;
    private final Catalogue catalogue;
    private final Map<String, Pod> waiting;
    private final BiPredicate<Request, String> refused;
    private final Predicate<Instant> reached;
    private final Map<String, Map<String, BigDecimal>> taken = new HashMap<>();
    private final Map<ObjectName, Pod> byName = new HashMap<>();
    private final List<PodRules.Placed> placed = new ArrayList<>();

    /** Takes the waiting pods by the keys of their requests, and the nodes on which each has been tried in vain. */
    Scheduling(
            Fleet fleet,
            Catalogue catalogue,
            Map<String, Pod> waiting,
            List<Pod> bound,
            BiPredicate<Request, String> refused,
            Predicate<Instant> reached) {
        this.reached = reached;
        this.fleet = fleet;
        this.catalogue = catalogue;
        this.waiting = waiting;
        this.refused = refused;
        if (!waiting.isEmpty()) {
            bound.forEach(pod -> place(pod, pod.getSpec().getNodeName()));
        }
    }

    @Override
    public Optional<String> obstacle(Request request, String name, Set<Holder> leaving) {
        Pod pod = podOf(request);
        Node node = fleet.nodes().get(name).orElse(null);
        if (node == null || !fleet.isReady(name)) {
            return Optional.of("the node is not ready");
        }
        if (NodeChoice.isCordonedFor(pod.getSpec(), node)) {
            return Optional.of("the node is cordoned");
        }
        if (!NodeChoice.selects(pod.getSpec(), node)) {
            return Optional.of("its node selector or node affinity does not match");
        }
        return NodeChoice.repelling(pod.getSpec(), node)
                .findFirst()
                .map(taint -> "it does not tolerate the taint " + taint.getKey())
                .or(() -> shortage(pod, node, leaving))
                .or(() -> Optional.of("the affinity between it and other pods does not allow it")
                        .filter(cause -> !PodRules.allow(pod, node.getMetadata().getLabels(), placed)))
                .or(() -> Optional.of("a vGPU was set aside and the VM did not get there; see its pod's Events")
                        .filter(cause -> refused.test(request, name)));
    }

    @Override
    public boolean isPatient(Request request) {
        return Optional.ofNullable(podOf(request).getMetadata().getCreationTimestamp())
                .filter(created -> !reached.test(Instant.parse(created).plus(PATIENCE)))
                .isPresent();
    }

    @Override
    public void assume(Request request, String node) {
        place(podOf(request), node);
    }

    private Optional<String> shortage(Pod pod, Node node, Set<Holder> leaving) {
        Map<String, BigDecimal> used = new HashMap<>(taken.getOrDefault(Metadata.nameOf(node), Map.of()));
        leaving.stream()
                .flatMap(holder -> Stream.ofNullable(byName.get(new ObjectName(holder.namespace(), holder.pod()))))
                .forEach(other -> Amounts.requestedBy(other)
                        .forEach((name, amount) -> used.merge(name, amount.negate(), BigDecimal::add)));
        return Amounts.requestedBy(pod).entrySet().stream()
                .filter(need -> !catalogue.isOursToServe(need.getKey()))
                .filter(need -> need.getValue()
                                .add(used.getOrDefault(need.getKey(), BigDecimal.ZERO))
                                .compareTo(Amounts.allocatable(node, need.getKey()))
                        > 0)
                .map(Map.Entry::getKey)
                .min(Comparator.naturalOrder())
                .map(resource -> "the node is short of " + resource);
    }

    private void place(Pod pod, String node) {
        byName.put(ObjectName.of(pod), pod);
        Amounts.add(taken.computeIfAbsent(node, key -> new HashMap<>()), Amounts.requestedBy(pod));
        fleet.nodes()
                .get(node)
                .ifPresent(found ->
                        placed.add(new PodRules.Placed(pod, found.getMetadata().getLabels())));
    }

    private Pod podOf(Request request) {
        return requireNonNull(waiting.get(request.key()));
    }
}

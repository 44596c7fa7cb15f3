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
import io.harvesterhci.vgpu.model.pool.Obstacle;
import io.harvesterhci.vgpu.model.pool.Request;
import io.harvesterhci.vgpu.model.pool.Wait;
import io.harvesterhci.vgpu.model.pool.WaitReason;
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
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Foresees where the scheduler would let a waiting pod run, if only its vGPUs were there. */
final class Scheduling implements Demand.Nodes {
    /** A node's cards come up in this, and a VM shuts down. It ends before the VM would give up on the node. */
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private static final String KUBEVIRT_SCHEDULABLE = "kubevirt.io/schedulable";

    private final Fleet fleet;
    private final Catalogue catalogue;
    private final Map<String, Pod> waiting;
    private final BiFunction<Request, String, Optional<Obstacle>> failures;
    private final Predicate<Instant> reached;
    private final @Nullable VolumeRules volumes;
    private final Map<String, Map<String, BigDecimal>> taken = new HashMap<>();
    private final Map<ObjectName, Pod> byName = new HashMap<>();
    private final List<PodRules.Placed> placed = new ArrayList<>();

    /** Takes the waiting pods by the keys of their requests, and what came of trying each on a node. */
    Scheduling(
            Fleet fleet,
            Catalogue catalogue,
            Map<String, Pod> waiting,
            List<Pod> bound,
            BiFunction<Request, String, Optional<Obstacle>> failures,
            Predicate<Instant> reached) {
        this.reached = reached;
        this.fleet = fleet;
        this.catalogue = catalogue;
        this.waiting = waiting;
        this.failures = failures;
        volumes = fleet.pooling().storage() == null || waiting.isEmpty()
                ? null
                : new VolumeRules(fleet.pooling().storage(), bound);
        if (!waiting.isEmpty()) {
            bound.forEach(pod -> place(pod, pod.getSpec().getNodeName()));
        }
    }

    /** Why the pod could start on no node, even with its vGPUs. */
    Optional<Wait> blockerOf(Pod pod) {
        return volumes == null ? Optional.empty() : volumes.blockerOf(pod);
    }

    @Override
    public Optional<Obstacle> obstacle(Request request, String name, Set<Holder> leaving) {
        Pod pod = podOf(request);
        Node node = fleet.nodes().get(name).orElse(null);
        if (node == null) {
            return Optional.of(WaitReason.NODE_NOT_READY.as("the node has left the cluster"));
        }
        return mismatch(pod, node)
                .or(() -> closure(pod, node))
                .or(() -> shortage(pod, node, leaving))
                .or(() -> neighbours(pod, node))
                .or(() -> failures.apply(request, name));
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

    private Optional<Obstacle> mismatch(Pod pod, Node node) {
        if (NodeChoice.selects(pod.getSpec(), node)) {
            return volumes == null ? Optional.empty() : volumes.obstacle(pod, node);
        }
        // Every launcher selects this label, which KubeVirt itself turns off.
        if ("false".equals(node.getMetadata().getLabels().get(KUBEVIRT_SCHEDULABLE))) {
            return Optional.of(WaitReason.NODE_NOT_READY.as("KubeVirt's virt-handler is not ready"));
        }
        return Optional.of(WaitReason.NODE_NOT_SELECTED.as("its node selector or node affinity does not match"));
    }

    private static Optional<Obstacle> closure(Pod pod, Node node) {
        if (NodeChoice.isCordonedFor(pod.getSpec(), node)) {
            return Optional.of(WaitReason.NODE_CORDONED.as("the node is cordoned"));
        }
        return NodeChoice.repelling(pod.getSpec(), node)
                .findFirst()
                .map(taint -> WaitReason.NODE_TAINTED.as("it does not tolerate the taint " + taint.getKey()));
    }

    private Optional<Obstacle> neighbours(Pod pod, Node node) {
        if (!PodRules.allow(pod, node.getMetadata().getLabels(), placed)) {
            return Optional.of(WaitReason.POD_AFFINITY.as("the affinity between it and other pods does not allow it"));
        }
        if (!SpreadRules.allow(pod, node, fleet.nodes(), placed)) {
            return Optional.of(WaitReason.POD_AFFINITY.as("its topology spread constraints do not allow it"));
        }
        return Optional.empty();
    }

    private Optional<Obstacle> shortage(Pod pod, Node node, Set<Holder> leaving) {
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
                .map(resource -> WaitReason.NODE_SHORT.as("the node is short of " + resource));
    }

    private void place(Pod pod, String node) {
        byName.put(ObjectName.of(pod), pod);
        Amounts.add(taken.computeIfAbsent(node, key -> new HashMap<>()), Amounts.requestedBy(pod));
        fleet.nodes()
                .get(node)
                .ifPresent(found -> placed.add(
                        new PodRules.Placed(pod, node, found.getMetadata().getLabels())));
    }

    private Pod podOf(Request request) {
        return requireNonNull(waiting.get(request.key()));
    }
}

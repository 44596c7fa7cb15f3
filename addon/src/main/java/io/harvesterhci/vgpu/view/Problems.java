package io.harvesterhci.vgpu.view;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.VGPUNode.GpuEntry;
import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.kube.Metadata;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.model.Reason;
import io.harvesterhci.vgpu.model.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The problems that agents and manager have reported. */
public final class Problems {
    /** A card that is passed through, or that cannot have vGPUs, may well be meant so. */
    private static final Set<String> CHOICES = Set.of(Reason.PASSED_THROUGH.code(), Reason.NO_SRIOV.code());

    private Problems() {}

    static List<Problem> in(Fleet fleet) {
        return Stream.concat(
                        Overview.sorted(fleet.reports()).flatMap(report -> on(fleet, report)),
                        Overview.sorted(fleet.pooling().pools()).flatMap(pool -> of(pool).stream()))
                .sorted(comparing(Problem::severity).thenComparing(Problem::check))
                .toList();
    }

    /** Slots that say the same are one problem, and what they only repeat of their card is none. */
    public static List<Problem> on(GpuEntry gpu) {
        String card = "GPU " + requireNonNullElse(gpu.name(), gpu.address());
        Optional<Problem> own = Problem.of(card, gpu)
                .or(() -> Problem.of(card, gpu.reason(), gpu.problem()))
                .filter(problem -> gpu.name() != null || !CHOICES.contains(problem.reason()));
        Map<Problem, List<String>> slots = new LinkedHashMap<>();
        gpu.slots()
                .forEach(slot -> Problem.of("", slot)
                        .filter(problem ->
                                own.filter(cause -> repeats(problem, cause)).isEmpty())
                        .ifPresent(problem -> slots.computeIfAbsent(problem, key -> new ArrayList<>())
                                .add(requireNonNullElse(slot.name(), slot.address()))));
        return Stream.of(
                        own.stream(),
                        Stream.ofNullable(gpu.mig())
                                .flatMap(layout -> Problem.of("MIG layout of " + card, layout).stream())
                                .filter(problem -> own.filter(cause -> repeats(problem, cause))
                                        .isEmpty()),
                        slots.entrySet().stream()
                                .map(same -> same.getKey().about("vGPU " + Text.some(same.getValue()))))
                .flatMap(problems -> problems)
                .toList();
    }

    private static boolean repeats(Problem problem, Problem cause) {
        return problem.reason().equals(cause.reason()) || problem.reason().equals(Reason.GPU_NOT_READY.code());
    }

    private static Stream<Problem> on(Fleet fleet, VGPUNode report) {
        String node = Metadata.nameOf(report);
        if (report.getStatus() == null) {
            return Stream.empty();
        }
        if (isDown(fleet, node) && !report.reportedGpus().isEmpty()) {
            return Stream.of(Link.KUBELET.fault(
                    "Node " + node,
                    "NodeNotReady",
                    "The node is not ready, so no VM can start there, and its last report may be out of date.",
                    "Bring the node or its kubelet back. Its vGPUs return by themselves."));
        }
        List<Problem> cards = report.reportedGpus().stream()
                .flatMap(gpu -> on(gpu).stream()
                        .map(problem ->
                                gpu.name() == null ? problem.about(problem.subject() + " on " + node) : problem))
                .toList();
        return Stream.concat(
                cards.isEmpty() ? Problem.of("Node " + node, report.getStatus()).stream() : cards.stream(),
                report.getStatus().warnings().stream()
                        .map(warning -> Link.STOCK.fault(
                                "Node " + node,
                                "StockMishandles",
                                warning,
                                "Take the node over with the add-on's ownedNodes.")));
    }

    /** False for a reader who may not see Nodes. */
    static boolean isDown(Fleet fleet, String node) {
        return fleet.nodes().get(node).isPresent() && !fleet.isReady(node);
    }

    private static Optional<Problem> of(VGPUPool pool) {
        return Optional.ofNullable(pool.getStatus())
                .flatMap(status -> Problem.of("Pool " + Metadata.nameOf(pool), status))
                .map(found -> new Problem(
                        Link.POOLS,
                        found.severity(),
                        found.subject(),
                        found.reason(),
                        found.message(),
                        found.nextStep()));
    }
}

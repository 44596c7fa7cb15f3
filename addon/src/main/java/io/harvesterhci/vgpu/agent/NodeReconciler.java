package io.harvesterhci.vgpu.agent;

import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.VGPUNode.GpuEntry;
import io.harvesterhci.vgpu.host.GpuHost;
import io.harvesterhci.vgpu.host.LastLook;
import io.harvesterhci.vgpu.kube.Pass;
import io.harvesterhci.vgpu.model.Finding;
import io.harvesterhci.vgpu.model.Gpu;
import io.harvesterhci.vgpu.model.PciAddress;
import io.harvesterhci.vgpu.model.Reason;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** The node's pass: finds its cards, gives the shareable ones an object, and reports all of them. */
final class NodeReconciler {
    private final GpuHost host;
    private final LastLook<List<PciAddress>> census;
    private final DeviceObjects objects;

    private final NodeReport report;
    private final CardRegistry cards;
    private volatile Optional<String> problem = Optional.of("the node has not been scanned yet");

    NodeReconciler(
            GpuHost host,
            LastLook<List<PciAddress>> census,
            DeviceObjects objects,
            NodeReport report,
            CardRegistry cards) {
        this.host = host;
        this.census = census;
        this.objects = objects;

        this.report = report;
        this.cards = cards;
    }

    Optional<String> problem() {
        return problem;
    }

    void reconcile(Pass pass, Node node) {
        Set<PciAddress> present;
        try {
            present = Set.copyOf(census.take(List.of(), files -> new GpuHost(files).addresses()));
        } catch (IOException e) {
            // Reporting no GPUs here would cost the node its driver, so the last report stands.
            Finding unreadable = Reason.UNREADABLE.because(
                    "Cannot list the node's devices: " + e.getMessage() + ". Check the chart's hostRoot.");
            problem = Optional.of(unreadable.message());
            report.publishFailure(pass, node, unreadable);
            return;
        }
        Set<PciAddress> withObject = objects.gpus().keySet();
        // Asked first, since a card's own pass may end meanwhile.
        boolean allLookedAt = cards.entries().keySet().containsAll(withObject);
        SortedSet<PciAddress> all = new TreeSet<>(present);
        all.addAll(withObject);
        all.addAll(withPartsLeft(node, withObject));
        // A card whose object was deleted under its vGPUs goes on serving them.
        cards.retain(card -> withObject.contains(card)
                || (present.contains(card) && !host.observe(card).isGone()));
        List<GpuEntry> gpus = all.stream()
                .map(address ->
                        withObject.contains(address) ? entryOf(pass, node, address) : discover(pass, node, address))
                .toList();
        report.publish(pass, node, gpus, allLookedAt);
        problem = Optional.empty();
    }

    /** The reported cards whose object has been deleted, and not their slots or their layout. */
    private List<PciAddress> withPartsLeft(Node node, Set<PciAddress> withObject) {
        return report.lastEntries(node).stream()
                .flatMap(entry -> PciAddress.parse(entry.address()).stream())
                .filter(card -> !withObject.contains(card) && objects.areOurs() && objects.hasPartsOf(card))
                .toList();
    }

    /** Until a card's own pass has run, its last report stands: the manager keeps types permitted by it. */
    private GpuEntry entryOf(Pass pass, Node node, PciAddress address) {
        return Optional.ofNullable(cards.entries().get(address))
                .or(() -> report.lastEntry(node, address))
                .orElseGet(() -> bareEntry(pass, node, host.observe(address)));
    }

    private GpuEntry discover(Pass pass, Node node, PciAddress address) {
        Gpu gpu = host.observe(address);
        // Only through its object can the parts of a card that has gone be retired.
        if (objects.areOurs()
                && (gpu.isShareable()
                        || (gpu.isGone() && withPartsLeft(node, Set.of()).contains(address)))) {
            objects.addGpu(pass, gpu);
        }
        return bareEntry(pass, node, gpu);
    }

    private GpuEntry bareEntry(Pass pass, Node node, Gpu gpu) {
        return CardEntries.bare(gpu, report.lastEntry(node, gpu.address()), pass.now());
    }
}

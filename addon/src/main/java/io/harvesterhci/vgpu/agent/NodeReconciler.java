package io.harvesterhci.vgpu.agent;

import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.VGPUNode.GpuEntry;
import io.harvesterhci.vgpu.host.GpuHost;
import io.harvesterhci.vgpu.host.LastLook;
import io.harvesterhci.vgpu.kube.Metadata;
import io.harvesterhci.vgpu.kube.Pass;
import io.harvesterhci.vgpu.model.Finding;
import io.harvesterhci.vgpu.model.Gpu;
import io.harvesterhci.vgpu.model.PciAddress;
import io.harvesterhci.vgpu.model.Reason;
import io.harvesterhci.vgpu.model.Xids;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** The node's pass: finds its cards, gives the shareable ones an object, and reports all of them. */
final class NodeReconciler {
    private final GpuHost host;
    private final LastLook<List<PciAddress>> census;
    private final DeviceObjects objects;
    private final Offers offers;
    private final NodeReport report;
    private final Map<PciAddress, GpuEntry> cardEntries;
    private volatile Optional<String> problem = Optional.of("the node has not been scanned yet");

    NodeReconciler(
            GpuHost host,
            LastLook<List<PciAddress>> census,
            DeviceObjects objects,
            Offers offers,
            NodeReport report,
            Map<PciAddress, GpuEntry> cardEntries) {
        this.host = host;
        this.census = census;
        this.objects = objects;
        this.offers = offers;
        this.report = report;
        this.cardEntries = cardEntries;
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
        forgetDeparted(pass, present, withObject);
        SortedSet<PciAddress> all = new TreeSet<>(present);
        all.addAll(withObject);
        report.publish(
                pass,
                node,
                all.stream()
                        .map(address -> withObject.contains(address)
                                ? entryOf(pass, node, address)
                                : discover(pass, node, address))
                        .toList());
        problem = Optional.empty();
    }

    /** Until a card's own pass has run, its last report stands: the manager keeps types permitted by it. */
    private GpuEntry entryOf(Pass pass, Node node, PciAddress address) {
        return Optional.ofNullable(cardEntries.get(address))
                .or(() -> report.lastEntry(node, address))
                .orElseGet(() -> bareEntry(pass, node, host.observe(address)));
    }

    private GpuEntry discover(Pass pass, Node node, PciAddress address) {
        Gpu gpu = host.observe(address);
        if (gpu.isShareable() && objects.areOurs()) {
            // Everything that we make for a node is collected with it.
            objects.addGpu(pass, gpu, Metadata.referenceTo(node));
        }
        return bareEntry(pass, node, gpu);
    }

    private GpuEntry bareEntry(Pass pass, Node node, Gpu gpu) {
        return CardEntries.bare(gpu, report.lastEntry(node, gpu.address()), pass.now());
    }

    private void forgetDeparted(Pass pass, Set<PciAddress> present, Set<PciAddress> withObject) {
        for (PciAddress address : List.copyOf(cardEntries.keySet())) {
            if (!present.contains(address) && !withObject.contains(address)) {
                cardEntries.remove(address);
                offers.update(pass, address, List.of(), Xids.NONE);
            }
        }
    }
}

package io.harvesterhci.vgpu.agent.node;

import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.agent.context.NodeCache;
import io.harvesterhci.vgpu.agent.gpu.reconcile.GpuReconcilers;
import io.harvesterhci.vgpu.agent.gpu.resources.GpuEntries;
import io.harvesterhci.vgpu.agent.gpu.resources.GpuObjectStore;
import io.harvesterhci.vgpu.api.VGPUNode.GpuEntry;
import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.device.PciAddress;
import io.harvesterhci.vgpu.core.gpu.state.Gpu;
import io.harvesterhci.vgpu.host.nvidia.sysfs.GpuHost;
import io.harvesterhci.vgpu.kube.reconcile.ReconcilePass;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** The node's pass: finds its GPUs, gives the shareable ones an object, and reports all of them. */
public final class NodeReconciler {
    private final NodeCache cache;
    private final GpuHost host;
    private final GpuObjectStore objects;
    private final NodeReportWriter report;
    private final GpuReconcilers reconcilers;
    private volatile Optional<String> problem = Optional.of("the node has not been scanned yet");

    public NodeReconciler(
            NodeCache cache, GpuHost host, GpuObjectStore objects, NodeReportWriter report, GpuReconcilers gpus) {
        this.cache = cache;
        this.host = host;
        this.objects = objects;
        this.report = report;
        this.reconcilers = gpus;
    }

    public Optional<String> problem() {
        return problem;
    }

    public void reconcile(ReconcilePass pass, Node node) {
        Set<PciAddress> present;
        try {
            present = Set.copyOf(host.addresses());
        } catch (IOException e) {
            // Reporting no GPUs here would cost the node its driver, so the last report stands.
            Finding unreadable = Reason.UNREADABLE.because(
                    "Cannot list the node's devices: " + e.getMessage() + ". Check the chart's hostRoot.");
            problem = Optional.of(unreadable.message());
            report.write(pass, node, cache.reportedGpus(), Optional.of(unreadable), false);
            return;
        }
        Set<PciAddress> withObject = objects.gpus();
        // Asked first, since a GPU's own pass may end meanwhile.
        boolean allLookedAt = reconcilers.entries().keySet().containsAll(withObject);
        SortedSet<PciAddress> all = new TreeSet<>(present);
        all.addAll(withObject);
        all.addAll(withPartsLeft(withObject));
        // A GPU whose object was deleted under its vGPUs goes on serving them.
        reconcilers.retain(gpu -> withObject.contains(gpu)
                || (present.contains(gpu) && !host.observe(gpu).isGone()));
        List<GpuEntry> gpus = all.stream()
                .map(address -> withObject.contains(address) ? entryOf(pass, address) : discover(pass, address))
                .toList();
        report.write(pass, node, gpus, Optional.empty(), allLookedAt);
        problem = Optional.empty();
    }

    /** The reported GPUs whose object has been deleted, and not their slots or their layout. */
    private List<PciAddress> withPartsLeft(Set<PciAddress> withObject) {
        return cache.reportedGpus().stream()
                .flatMap(entry -> PciAddress.parse(entry.address()).stream())
                .filter(gpu -> !withObject.contains(gpu) && cache.role().isOwner() && objects.hasPartsOf(gpu))
                .toList();
    }

    /** Until a GPU's own pass has run, its last report stands: the manager keeps types permitted by it. */
    private GpuEntry entryOf(ReconcilePass pass, PciAddress address) {
        return Optional.ofNullable(reconcilers.entries().get(address))
                .or(() -> cache.reportedGpu(address))
                .orElseGet(() -> new GpuEntries(host.observe(address), Optional.empty(), pass.now()).withoutObject());
    }

    private GpuEntry discover(ReconcilePass pass, PciAddress address) {
        Gpu gpu = host.observe(address);
        // Only through its object can the parts of a GPU that has gone be retired.
        boolean needsObject =
                gpu.isShareable() || (gpu.isGone() && withPartsLeft(Set.of()).contains(address));
        // On a companion's node, Harvester's own controller makes and deletes the objects.
        if (needsObject && cache.role().isOwner()) {
            objects.addGpu(pass, gpu);
        }
        return new GpuEntries(gpu, cache.reportedGpu(address), pass.now()).withoutObject();
    }
}

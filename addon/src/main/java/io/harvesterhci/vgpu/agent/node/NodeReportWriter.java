package io.harvesterhci.vgpu.agent.node;

import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.harvesterhci.vgpu.agent.context.AgentContext;
import io.harvesterhci.vgpu.agent.context.NodeCache;
import io.harvesterhci.vgpu.agent.gpu.reconcile.GpuServices;
import io.harvesterhci.vgpu.agent.passthrough.PassthroughReconciler;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.VGPUNode.GpuEntry;
import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.NodeRole;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.host.nfd.LabelSink;
import io.harvesterhci.vgpu.host.nvidia.tools.DriverCommands;
import io.harvesterhci.vgpu.kube.convert.Reports;
import io.harvesterhci.vgpu.kube.nodefeatures.NodeLabels;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.reconcile.Events;
import io.harvesterhci.vgpu.kube.reconcile.ReconcilePass;
import io.harvesterhci.vgpu.kube.reconcile.StatusPublisher;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes the node's VGPUNode, and the labels that follow from it. */
public final class NodeReportWriter {
    private static final int MOST_PROBLEMS = 20;
    private static final Duration LABEL_CHECK = Duration.ofMinutes(1);

    private final NodeCache cache;
    private final StatusPublisher publisher;
    private final Events events;
    private final LabelSink labels;
    private final DriverCommands commands;
    private final PassthroughReconciler passthrough;
    private final NodeStatusBuilder statusBuilder;
    private VGPUNode.@Nullable Status lastAnnounced;
    private @Nullable String labelFailure;

    public NodeReportWriter(
            AgentContext context, GpuServices gpus, NicTopology topology, PassthroughReconciler passthrough) {
        this.passthrough = passthrough;
        cache = context.cache();
        publisher = context.newStatusPublisher();
        events = context.events();
        labels = context.machine().labels();
        commands = gpus.commands();
        statusBuilder =
                new NodeStatusBuilder(context.settings().features(), gpus.host(), topology, gpus.losses(), passthrough);
    }

    /** Until every device has had its pass, the report still describes the boot that it did before. */
    void write(ReconcilePass pass, Node node, List<GpuEntry> gpus, Optional<Finding> failure, boolean gpusLookedAt) {
        boolean isCurrent = failure.isPresent() || (gpusLookedAt && passthrough.hasLooked());
        Optional<String> boot = isCurrent ? Reports.bootOf(node) : cache.reportedBoot();
        Optional<String> whyCompanion = whyCompanion(pass);
        NodeRole role = whyCompanion.isPresent() ? NodeRole.COMPANION : NodeRole.OWNER;
        List<String> warnings = role == NodeRole.OWNER ? List.of() : new PciDevicesWarnings(cache).about(gpus);
        VGPUNode.Status known = statusBuilder.statusOf(gpus, role, warnings, boot.orElse(null));
        Finding finding = failure.orElseGet(() -> NodeStatusBuilder.summarise(known));
        Map<HasMetadata, Finding> flagged =
                cache.role().isOwner() ? new StrayObjectReporter(cache, publisher).report(pass, gpus) : Map.of();
        List<VGPUNode.ProblemEntry> problems = Stream.concat(
                        keepLabels(pass, node, known).map(unwritten -> problemOf(node, unwritten)).stream(),
                        flagged.entrySet().stream()
                                .filter(stray -> stray.getKey() instanceof VGPUDevice)
                                .map(stray -> problemOf(stray.getKey(), stray.getValue()))
                                .sorted(Comparator.comparing(VGPUNode.ProblemEntry::subject)))
                .limit(MOST_PROBLEMS)
                .toList();
        Function<List<Condition>, VGPUNode.Status> status =
                conditions -> known.with(conditions, known.numaNodes(), problems);
        List<HasMetadata> written = new ArrayList<>(flagged.keySet());
        cache.report().or(() -> create(pass)).ifPresent(object -> {
            written.add(object);
            List<Condition> conditions = publisher.publish(pass, object, finding, status);
            if (!pass.isCutOff()) {
                announce(object, status.apply(conditions), whyCompanion);
            }
        });
        publisher.retain(written);
    }

    /** It needs no API server, so the labels do not expire while that is away. Returns why it failed. */
    private Optional<Finding> keepLabels(ReconcilePass pass, Node node, VGPUNode.Status status) {
        pass.comeBackIn(LABEL_CHECK);
        try {
            labels.keep(NodeLabels.of(status), pass.now());
            labelFailure = null;
        } catch (IOException e) {
            String failure = "Cannot write the feature file for Node Feature Discovery (" + e
                    + "). Check the chart's nodeLabels.featureDir.";
            if (!failure.equals(labelFailure)) {
                events.warning(node, Reason.LABELS_NOT_WRITTEN.code(), failure);
            }
            labelFailure = failure;
        }
        return Optional.ofNullable(labelFailure).map(Reason.LABELS_NOT_WRITTEN::because);
    }

    private static VGPUNode.ProblemEntry problemOf(HasMetadata object, Finding finding) {
        return new VGPUNode.ProblemEntry(
                object.getKind() + " " + Metadata.nameOf(object),
                finding.reason().code(),
                finding.message());
    }

    /** The manager lets pcidevices in on this word, so it is not given while we may still write to the host. */
    private Optional<String> whyCompanion(ReconcilePass pass) {
        Optional<String> cause = cache.role().whyCompanion();
        if (cause.isPresent() && (commands.areInUse() || !passthrough.hasLetGo())) {
            pass.retrySoon();
            return Optional.empty();
        }
        return cause;
    }

    private void announce(VGPUNode object, VGPUNode.Status now, Optional<String> whyCompanion) {
        VGPUNode.Status before = lastAnnounced == null ? object.getStatus() : lastAnnounced;
        lastAnnounced = now;
        if (before != null && NodeRole.ofCode(before.role()) != NodeRole.ofCode(now.role())) {
            if (whyCompanion.isPresent()) {
                String message = "The add-on has stopped serving and changing this node's devices, because "
                        + whyCompanion.get() + ". That controller does not check whether a VM holds one.";
                events.warning(object, "SteppedBack", message);
            } else {
                String message = "pcidevices-controller is not due on this node. The add-on now manages its GPUs, and"
                        + " keeps their vGPUs.";
                events.normal(object, "TookOver", message);
            }
        }
        for (String warning : now.warnings()) {
            if (before == null || !before.warnings().contains(warning)) {
                events.warning(object, "StockMishandles", warning);
            }
        }
    }

    private Optional<VGPUNode> create(ReconcilePass pass) {
        VGPUNode object = new VGPUNode();
        object.setMetadata(new ObjectMetaBuilder().withName(cache.nodeName()).build());
        return pass.attempt("create the VGPUNode", () -> cache.writer().create(object));
    }
}

package io.harvesterhci.vgpu.cluster.doctor.snapshot;

import static java.util.Objects.requireNonNullElse;

import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.VGPUNode.GpuEntry;
import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.doctor.finding.Audience;
import io.harvesterhci.vgpu.cluster.doctor.finding.ChainLink;
import io.harvesterhci.vgpu.cluster.doctor.finding.ClusterFinding;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.kube.convert.Reports;
import io.harvesterhci.vgpu.kube.object.Metadata;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The findings that agents and manager have reported. */
public final class ReportedFindings {
    /** A GPU that is passed through, or that cannot have vGPUs, may well be meant so. */
    private static final Set<String> CHOICES = Set.of(Reason.PASSED_THROUGH.code(), Reason.NO_SRIOV.code());

    private static final String CONFIG_LABEL = "nvidia.com/vgpu.config";

    private ReportedFindings() {}

    public static Stream<ClusterFinding> reportedIn(ClusterSnapshot snapshot, Audience reader) {
        ClusterCache cluster = snapshot.cluster();

        List<ClusterFinding> findings = new ArrayList<>();
        cluster.reports().sortedByName().forEach(report -> findings.addAll(on(snapshot, report, reader)));
        cluster.pools().pools().sortedByName().forEach(pool -> findings.addAll(on(pool, reader)));
        return findings.stream().map(found -> weighedIn(snapshot, found));
    }

    /** Each new resource waits a second for its entry, and a manager that cannot add it gives a fault. */
    public static ClusterFinding weighedIn(ClusterSnapshot snapshot, ClusterFinding found) {
        boolean isBrief = found.has(Reason.WAITING_FOR_PERMIT)
                && snapshot.installed().map(ChartObjects::hasReadyManager).orElse(false);
        return isBrief ? found.asNote() : found;
    }

    /** For a caller that shows no next step. */
    public static List<ClusterFinding> on(GpuEntry gpu) {
        return on(gpu, Audience.COMMAND_LINE);
    }

    /** Slots that say the same are one finding, and what they only repeat of their GPU is none. */
    private static List<ClusterFinding> on(GpuEntry gpu, Audience reader) {
        Optional<ClusterFinding> own = ofGpu(gpu, reader);
        Predicate<ClusterFinding> isNews = finding -> own.isEmpty() || !repeats(finding, own.get());
        List<ClusterFinding> findings = new ArrayList<>(own.stream().toList());
        if (gpu.mig() != null) {
            ClusterFinding.of("MIG layout of " + subjectOf(gpu), gpu.mig(), reader)
                    .filter(isNews)
                    .ifPresent(findings::add);
        }
        Map<ClusterFinding, List<String>> slots = new LinkedHashMap<>();
        for (VGPUNode.SlotEntry slot : gpu.slots()) {
            String name = requireNonNullElse(slot.name(), slot.address());
            ClusterFinding.of("", slot, reader)
                    .filter(isNews)
                    .ifPresent(finding -> slots.computeIfAbsent(finding, key -> new ArrayList<>())
                            .add(name));
        }
        slots.forEach((finding, names) -> findings.add(finding.about("vGPU " + Text.some(names))));
        return findings;
    }

    /** The finding of the GPU itself, without those of its layout and slots. */
    public static Optional<ClusterFinding> ofGpu(GpuEntry gpu, Audience reader) {
        String remedy =
                reader.choose("run kubectl vgpu disable " + gpu.name(), "open the GPU and untick \"Share this GPU\".");
        return ClusterFinding.of(subjectOf(gpu), gpu, reader)
                .or(() -> ClusterFinding.of(subjectOf(gpu), gpu.reason(), gpu.problem(), reader))
                .filter(finding -> gpu.name() != null || !CHOICES.contains(finding.reason()))
                .filter(finding -> !(finding.has(Reason.PASSED_THROUGH) && Reports.says(gpu, Reason.DISABLED)))
                .map(finding -> finding.has(Reason.GPU_MISSING) && gpu.name() != null
                        ? finding.withNextStep("Put the GPU back. If it is gone for good, " + remedy)
                        : finding);
    }

    private static String subjectOf(GpuEntry gpu) {
        return "GPU " + requireNonNullElse(gpu.name(), gpu.address());
    }

    private static boolean repeats(ClusterFinding finding, ClusterFinding cause) {
        return finding.reason().equals(cause.reason()) || finding.has(Reason.GPU_NOT_READY);
    }

    /** What a node reported before it went down no longer holds. What it reported before its agent stopped may. */
    private static List<ClusterFinding> on(ClusterSnapshot snapshot, VGPUNode report, Audience reader) {
        String node = Metadata.nameOf(report);
        Optional<ClusterFinding> outage = snapshot.outageOf(node);
        if (report.getStatus() == null || outage.isPresent()) {
            return report.reportedGpus().isEmpty() && !Reports.hasPassthrough(report)
                    ? List.of()
                    : outage.stream().toList();
        }
        List<ClusterFinding> findings = new ArrayList<>();
        for (GpuEntry gpu : report.reportedGpus()) {
            String where = gpu.name() == null ? " on " + node : "";
            on(gpu, reader).forEach(finding -> findings.add(finding.about(finding.subject() + where)));
        }
        boolean gpusAreSound = findings.isEmpty();
        for (VGPUNode.ProblemEntry entry : report.getStatus().problems()) {
            String delete = "Run kubectl delete " + entry.subject();
            ClusterFinding.of(entry.subject(), entry.reason(), entry.message(), reader)
                    .map(finding -> finding.has(Reason.LABELS_NOT_WRITTEN) ? finding : finding.withNextStep(delete))
                    .ifPresent(findings::add);
        }
        ClusterFinding.of("Node " + node, report.getStatus(), reader)
                .filter(own -> gpusAreSound || isBeyond(own, report))
                .filter(own -> report.reportedDevices().stream()
                        .noneMatch(device -> own.message().startsWith(device.name() + ": ")))
                .ifPresent(findings::add);
        for (String warning : report.getStatus().warnings()) {
            findings.add(ChainLink.PCIDEVICES.fault(
                    "Node " + node,
                    "StockMishandles",
                    warning,
                    reader.choose("Run kubectl vgpu take-over " + node, "Take the node over.")));
        }
        return findings;
    }

    /** A node's condition repeats one of its objects' by name, unless the agent cannot look at the node at all. */
    private static boolean isBeyond(ClusterFinding own, VGPUNode report) {
        return own.has(Reason.UNREADABLE) && !own.message().startsWith(Metadata.nameOf(report) + "-");
    }

    private static List<ClusterFinding> on(VGPUPool pool, Audience reader) {
        VGPUPool.Status status = pool.getStatus();
        if (status == null) {
            return List.of();
        }
        String subject = "Pool " + Metadata.nameOf(pool);
        List<ClusterFinding> findings = new ArrayList<>();
        ClusterFinding.of(subject, status, reader)
                .ifPresent(found -> findings.add(forPool(pool, found.under(ChainLink.POOLS), reader)));
        if (status.gpuCount() > 0) {
            for (String warning : status.warnings()) {
                findings.add(ChainLink.POOLS.note(
                        subject, "Warning", warning, "Edit the pool, unless that is what you want."));
            }
        }
        return findings;
    }

    private static ClusterFinding forPool(VGPUPool pool, ClusterFinding found, Audience reader) {
        if (found.has(Reason.NO_GPUS) && isImported(pool)) {
            String nextStep = "To use one, give a node the label " + CONFIG_LABEL + " that it selects.";
            return ChainLink.POOLS.note(
                    found.subject(), found.reason(), "Imported, and not in use on any node.", nextStep);
        }
        // The usual steps for these two are about a slot.
        if (found.has(Reason.UNKNOWN_TYPE)) {
            return found.withNextStep(reader.choose(
                    "Correct the pool's type to one from kubectl vgpu types", "Open the pool and correct its type."));
        }
        if (found.has(Reason.NO_ROOM)) {
            return found.withNextStep("Ask for fewer or smaller vGPUs in the pool, or remove others.");
        }
        // The GPU that it waits for has a finding of its own, if anything is wrong.
        return found.has(Reason.GPU_NOT_READY) ? found.asNote() : found;
    }

    /** NVIDIA's file has a config for every model and size, and a cluster uses few of them. */
    private static boolean isImported(VGPUPool pool) {
        VGPUPool.NodeSelector nodes = pool.getSpec().nodeSelector();
        return nodes != null && nodes.matchLabels().containsKey(CONFIG_LABEL);
    }
}

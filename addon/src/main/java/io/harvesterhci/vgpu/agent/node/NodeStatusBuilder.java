package io.harvesterhci.vgpu.agent.node;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.harvesterhci.vgpu.agent.context.AgentSettings;
import io.harvesterhci.vgpu.agent.gpu.resources.LossDetector;
import io.harvesterhci.vgpu.agent.passthrough.PassthroughReconciler;
import io.harvesterhci.vgpu.api.HasConditions;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.VGPUNode.Counts;
import io.harvesterhci.vgpu.api.VGPUNode.GpuEntry;
import io.harvesterhci.vgpu.api.VGPUNode.NumaEntry;
import io.harvesterhci.vgpu.api.VGPUNode.TypeEntry;
import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.NodeRole;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.gpu.type.ServedType;
import io.harvesterhci.vgpu.core.gpu.usage.VgpuAvailability;
import io.harvesterhci.vgpu.host.nvidia.sysfs.GpuHost;
import io.harvesterhci.vgpu.kube.convert.Reports;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Puts together what the node's report says beyond its GPUs: their totals, and how the node stands. */
record NodeStatusBuilder(
        AgentSettings.Features features,
        GpuHost host,
        NicTopology topology,
        LossDetector losses,
        PassthroughReconciler passthrough) {
    /** All of the status but its conditions. */
    VGPUNode.Status statusOf(List<GpuEntry> entries, NodeRole role, List<String> warnings, @Nullable String bootId) {
        List<GpuEntry> gpus = topology.withNearbyNics(entries);
        VGPUNode.Status status = new VGPUNode.Status(
                gpus.size(),
                count(gpus, any -> true),
                types(gpus),
                gpus,
                List.of(),
                role.code(),
                warnings,
                featuresAs(role),
                host.driverVersion().orElse(null),
                topology.entries(),
                List.of(),
                bootId,
                losses.reportedWith(gpus),
                List.of(),
                role == NodeRole.OWNER ? passthrough.entries() : List.of());
        return status.with(List.of(), features.resources().byNumaNode(status), List.of());
    }

    /** Faults come before waits. A GPU without an object was never ours to make work, and does not count. */
    static Finding summarise(VGPUNode.Status status) {
        List<GpuEntry> gpus = status.gpus();
        List<Finding> open = new ArrayList<>();
        for (GpuEntry gpu : gpus) {
            if (gpu.name() == null) {
                continue;
            }
            if (gpu.mig() != null) {
                unsettled(gpu.name(), gpu.mig()).ifPresent(open::add);
            }
            unsettled(gpu.name(), gpu).ifPresent(open::add);
            for (VGPUNode.SlotEntry slot : gpu.slots()) {
                unsettled(requireNonNullElse(slot.name(), slot.address()), slot).ifPresent(open::add);
            }
        }
        int ofGpus = open.size();
        status.devices().forEach(device -> unsettled(device.name(), device).ifPresent(open::add));
        if (open.isEmpty()) {
            return Reason.READY.because(
                    gpus.isEmpty() ? "The node has no NVIDIA GPU." : "Everything is as its spec asks.");
        }
        open.sort(Comparator.comparing(finding -> finding.reason().severity() != Reason.Severity.FAULT));
        String lists = open.size() > ofGpus ? "status.gpus and status.devices" : "status.gpus";
        return open.size() > 1 ? open.get(0).and("Others are listed in " + lists + ".") : open.get(0);
    }

    private static Optional<Finding> unsettled(String name, HasConditions entry) {
        return entry.ready()
                .flatMap(ready -> Reason.ofCode(ready.getReason())
                        .filter(reason -> reason.severity() != Reason.Severity.SETTLED)
                        .map(reason -> reason.because(name + ": " + ready.getMessage())));
    }

    private List<String> featuresAs(NodeRole role) {
        List<String> names = new ArrayList<>();
        if (features.topology()) {
            names.add(VGPUNode.TOPOLOGY);
        }
        if (features.reclaim() && role == NodeRole.OWNER) {
            names.add(VGPUNode.RECLAIM);
        }
        if (passthrough.isReportable()) {
            names.add(VGPUNode.PASSTHROUGH);
        }
        return names;
    }

    /** Adds up the vGPUs by type and by NUMA node. */
    private static List<TypeEntry> types(List<GpuEntry> gpus) {
        Map<ServedType, String> resources = new TreeMap<>();
        gpus.stream()
                .flatMap(GpuEntry::vgpus)
                .forEach(vgpu -> resources.putIfAbsent(Reports.typeOf(vgpu), vgpu.resourceName()));
        return resources.entrySet().stream()
                .map(served -> type(gpus, served.getKey(), served.getValue()))
                .toList();
    }

    private static TypeEntry type(List<GpuEntry> gpus, ServedType type, String resourceName) {
        Map<Integer, List<GpuEntry>> byNumaNode = gpus.stream()
                .filter(gpu -> gpu.numaNode() != null)
                .collect(groupingBy(GpuEntry::numaNode, TreeMap::new, toList()));
        List<NumaEntry> numaNodes = byNumaNode.entrySet().stream()
                .map(node -> new NumaEntry(node.getKey(), count(node.getValue(), type::equals)))
                .filter(node -> node.vgpus().total() > 0)
                .toList();
        return new TypeEntry(type.toString(), resourceName, count(gpus, type::equals), numaNodes);
    }

    private static Counts count(List<GpuEntry> gpus, Predicate<ServedType> which) {
        List<VgpuAvailability> all = gpus.stream()
                .flatMap(GpuEntry::vgpus)
                .filter(vgpu -> which.test(Reports.typeOf(vgpu)))
                .map(Reports::availabilityOf)
                .toList();
        return new Counts(
                all.size(),
                Collections.frequency(all, VgpuAvailability.HELD),
                Collections.frequency(all, VgpuAvailability.FREE));
    }
}

package io.harvesterhci.vgpu.cluster.cache;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.core.common.NodeRole;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.core.device.Holder;
import io.harvesterhci.vgpu.kube.convert.Reports;
import io.harvesterhci.vgpu.kube.object.ObjectName;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A vGPU that a VM or a pod holds.
 *
 * @param gpu the name of its SRIOVGPUDevice
 * @param slot the name of its VGPUDevice
 */
public record HeldVgpu(String node, NodeRole role, String gpu, String slot, VGPUNode.VgpuEntry vgpu, Holder holder) {
    /** What the agents report, without the VMs that have since ended or moved: a node that is down corrects nothing. */
    public static List<HeldVgpu> allIn(ClusterCache cluster) {
        return in(cluster, cluster.reports().list());
    }

    public static List<HeldVgpu> on(ClusterCache cluster, String node) {
        return in(cluster, cluster.reports().get(node).stream().toList());
    }

    /** Without those of plain pods. */
    public static Map<ObjectName, List<HeldVgpu>> byVm(ClusterCache cluster) {
        return allIn(cluster).stream()
                .filter(held -> held.vm().isPresent())
                .collect(groupingBy(held -> held.vm().orElseThrow()));
    }

    private static List<HeldVgpu> in(ClusterCache cluster, List<VGPUNode> reports) {
        ReportedHolders holders = new ReportedHolders(cluster);
        return ReportedVgpu.in(cluster, reports, vgpu -> vgpu.holder() != null).stream()
                .map(HeldVgpu::of)
                .filter(held -> holders.stillHolds(held.holder(), held.node()))
                .toList();
    }

    /** For a message: each holder once. */
    public static String holdersOf(Collection<HeldVgpu> vgpus) {
        return Text.some(vgpus.stream()
                .map(held -> held.holder().toString())
                .distinct()
                .sorted()
                .toList());
    }

    public Optional<ObjectName> vm() {
        return Optional.ofNullable(holder.vm()).map(name -> new ObjectName(holder.namespace(), name));
    }

    private static HeldVgpu of(ReportedVgpu vgpu) {
        Holder holder = Reports.holderOf(requireNonNull(vgpu.entry().holder()));
        return new HeldVgpu(vgpu.node(), vgpu.role(), vgpu.gpuName(), vgpu.slotName(), vgpu.entry(), holder);
    }
}

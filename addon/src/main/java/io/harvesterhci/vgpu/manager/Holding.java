package io.harvesterhci.vgpu.manager;

import static java.util.stream.Collectors.toMap;

import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.kube.ObjectName;
import io.harvesterhci.vgpu.kube.Reports;
import io.harvesterhci.vgpu.kubevirt.Lifecycle;
import io.harvesterhci.vgpu.model.Holder;
import io.harvesterhci.vgpu.model.Role;
import io.harvesterhci.vgpu.model.Text;
import io.kubevirt.v1.VirtualMachineInstance;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A vGPU that a VM or a pod holds.
 *
 * @param gpu the name of its SRIOVGPUDevice
 * @param slot the name of its VGPUDevice
 */
public record Holding(String node, Role role, String gpu, String slot, VGPUNode.VgpuEntry vgpu, Holder holder) {
    /** What the agents report, without the VMs that have since ended or moved: a node that is down corrects nothing. */
    public static List<Holding> allIn(Fleet fleet) {
        return in(fleet, fleet.reports().list());
    }

    public static List<Holding> on(Fleet fleet, String node) {
        return in(fleet, fleet.reports().get(node).stream().toList());
    }

    private static List<Holding> in(Fleet fleet, List<VGPUNode> reports) {
        Map<ObjectName, VirtualMachineInstance> live = fleet.instances().list().stream()
                .filter(instance -> !Lifecycle.hasEnded(instance))
                .collect(toMap(ObjectName::of, instance -> instance));
        return ReportedVgpu.heldIn(fleet, reports).stream()
                .flatMap(vgpu -> of(vgpu).stream())
                .filter(holding -> holding.vm()
                        .map(vm -> holding.isStillOf(live.get(vm), fleet))
                        .orElseGet(() -> fleet.nodes().get(holding.node()).isPresent()))
                .toList();
    }

    /** For a message: each holder once. */
    public static String holdersOf(Collection<Holding> holdings) {
        return Text.some(holdings.stream()
                .map(holding -> holding.holder().toString())
                .distinct()
                .sorted()
                .toList());
    }

    public Optional<ObjectName> vm() {
        return Optional.ofNullable(holder.vm()).map(name -> new ObjectName(holder.namespace(), name));
    }

    private static Optional<Holding> of(ReportedVgpu vgpu) {
        return Optional.ofNullable(vgpu.entry().holder())
                .map(holder -> new Holding(
                        vgpu.node(), vgpu.role(), vgpu.parent(), vgpu.name(), vgpu.entry(), Reports.holderOf(holder)));
    }

    private boolean isStillOf(@Nullable VirtualMachineInstance instance, Fleet fleet) {
        return instance != null && Lifecycle.nodeOf(instance).map(node::equals).orElseGet(() -> fleet.isReady(node));
    }
}

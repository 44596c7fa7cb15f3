package io.harvesterhci.vgpu.cluster.handover;

import static java.util.stream.Collectors.toSet;

import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.cache.HeldVgpu;
import io.harvesterhci.vgpu.cluster.cache.ReportedVgpu;
import io.harvesterhci.vgpu.core.common.NodeRole;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.core.gpu.naming.Names;
import io.harvesterhci.vgpu.core.gpu.type.GpuMode;
import io.harvesterhci.vgpu.core.gpu.type.HostInterface;
import io.harvesterhci.vgpu.kube.convert.Reports;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.pcidevices.PciDevicesDaemonSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** The devices that VMs hold on a node, and that nothing but the add-on serves rightly. Those VMs would run on. */
public final class UnservedDevices {
    private UnservedDevices() {}

    /** A sentence for each cause, which names the VMs. */
    public static List<String> on(ClusterCache cluster, Node node) {
        String name = Metadata.nameOf(node);
        Optional<PciDevicesDaemonSet> successor = cluster.coexistence().successorOn(node);
        String nobody = "no pcidevices-controller would run on " + name;
        SortedMap<String, SortedSet<String>> byCause = new TreeMap<>();
        Set<String> held =
                HeldVgpu.on(cluster, name).stream().map(HeldVgpu::slot).collect(toSet());
        for (ReportedVgpu vgpu : ReportedVgpu.on(cluster, List.of(name))) {
            VGPUNode.HolderEntry holder = vgpu.entry().holder();
            if (holder == null ? vgpu.entry().used() : held.contains(vgpu.slotName())) {
                String who = holder == null
                        ? "holder unknown"
                        : Reports.holderOf(holder).toString();
                successor
                        .map(found -> whyNotServed(vgpu, found))
                        .orElse(Optional.of(nobody))
                        .ifPresent(cause -> byCause.computeIfAbsent(cause, any -> new TreeSet<>())
                                .add(vgpu.slotName() + " (" + who + ")"));
            }
        }
        NodeDevices devices = new NodeDevices(cluster, name);
        if (successor.isEmpty() && devices.agentHasPassthrough()) {
            devices.passedThroughByVm()
                    .forEach((vm, passed) -> byCause.computeIfAbsent(nobody, any -> new TreeSet<>())
                            .add(String.join(", ", passed) + " (" + vm + ")"));
        }
        return byCause.entrySet().stream()
                .map(same -> "Nothing would serve " + Text.some(same.getValue()) + " rightly: " + same.getKey() + ".")
                .toList();
    }

    private static Optional<String> whyNotServed(ReportedVgpu vgpu, PciDevicesDaemonSet pciDevices) {
        VGPUNode.GpuEntry gpu = vgpu.gpu();
        String subject = "this pcidevices-controller ";
        if (HostInterface.ofCode(gpu.hostInterface())
                .filter(found -> !pciDevices.knows(found))
                .isPresent()) {
            return Optional.of(subject + "does not know the interface " + gpu.hostInterface());
        }
        // What it serves already is as right as it will get.
        return vgpu.role() == NodeRole.COMPANION
                ? Optional.empty()
                : whatItWouldChange(vgpu, pciDevices).map(change -> subject + change);
    }

    private static Optional<String> whatItWouldChange(ReportedVgpu vgpu, PciDevicesDaemonSet pciDevices) {
        VGPUNode.GpuEntry gpu = vgpu.gpu();
        GpuMode mode = GpuMode.parse(gpu.mode()).orElse(GpuMode.EQUAL_SIZE);
        if (mode == GpuMode.MIXED_SIZE || (mode == GpuMode.MIG && pciDevices.isBefore(7, 0))) {
            return Optional.of("does not know the mode " + mode.code());
        }
        boolean forcesMig = !pciDevices.isBefore(7, 0) && pciDevices.isBefore(9, 0);
        if (forcesMig && mode != GpuMode.MIG && gpu.card() != null && gpu.card().migCapable()) {
            return Optional.of("switches MIG on, which ends time-sliced vGPUs");
        }
        String type = vgpu.entry().type();
        String theirs = pciDevices.isBefore(5, 1) ? Names.upperCaseResource(type) : Names.resource(type);
        return theirs.equals(vgpu.entry().resourceName())
                ? Optional.empty()
                : Optional.of("renames " + vgpu.entry().resourceName() + " to " + theirs);
    }
}

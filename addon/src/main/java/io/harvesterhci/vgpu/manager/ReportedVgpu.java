package io.harvesterhci.vgpu.manager;

import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.kube.Metadata;
import io.harvesterhci.vgpu.model.Names;
import io.harvesterhci.vgpu.model.Role;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * A vGPU in a node's report whose objects exist.
 *
 * @param parent the name of its SRIOVGPUDevice
 * @param name that of its VGPUDevice
 */
record ReportedVgpu(
        String node,
        Role role,
        String parent,
        String name,
        String address,
        VGPUNode.GpuEntry gpu,
        VGPUNode.VgpuEntry entry) {
    static Collection<ReportedVgpu> allIn(Fleet fleet) {
        return in(fleet, fleet.reports().list(), vgpu -> true);
    }

    static Collection<ReportedVgpu> heldIn(Fleet fleet, Collection<VGPUNode> reports) {
        return in(fleet, reports, vgpu -> vgpu.holder() != null);
    }

    static Collection<ReportedVgpu> on(Fleet fleet, Collection<String> nodes) {
        return in(
                fleet,
                nodes.stream()
                        .flatMap(node -> fleet.reports().get(node).stream())
                        .toList(),
                vgpu -> true);
    }

    /** An agent can write anything in its own report, so names that are not its node's are left out. */
    private static Collection<ReportedVgpu> in(
            Fleet fleet, Collection<VGPUNode> reports, Predicate<VGPUNode.VgpuEntry> wanted) {
        Map<String, ReportedVgpu> byName = new TreeMap<>();
        for (VGPUNode report : reports) {
            String node = Metadata.nameOf(report);
            Role role = fleet.roleOf(node).orElse(Role.COMPANION);
            for (VGPUNode.GpuEntry gpu : report.reportedGpus()) {
                gpu.slots().stream()
                        .filter(slot -> slot.vgpu() != null && wanted.test(slot.vgpu()))
                        .forEach(slot ->
                                of(node, role, gpu, slot).ifPresent(vgpu -> byName.putIfAbsent(vgpu.name(), vgpu)));
            }
        }
        return byName.values();
    }

    private static Optional<ReportedVgpu> of(String node, Role role, VGPUNode.GpuEntry gpu, VGPUNode.SlotEntry slot) {
        String parent = gpu.name();
        String name = slot.name();
        VGPUNode.VgpuEntry entry = slot.vgpu();
        if (parent == null
                || name == null
                || entry == null
                || Names.addressOf(node, parent).isEmpty()) {
            return Optional.empty();
        }
        return Names.slotOf(node, name)
                .map(address -> new ReportedVgpu(
                        node, role, parent, name, address.function().toString(), gpu, entry));
    }
}

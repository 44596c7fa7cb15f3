package io.harvesterhci.vgpu.manager;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.kube.Amounts;
import io.harvesterhci.vgpu.kube.ApiWriter;
import io.harvesterhci.vgpu.kube.Metadata;
import io.harvesterhci.vgpu.kube.Pass;
import io.harvesterhci.vgpu.kube.Patches;
import io.harvesterhci.vgpu.model.Role;
import java.util.List;

/**
 * Tells the scheduler of a vGPU that is about to go, or is closed to reclaimed VMs. The kubelet would do so only with
 * its next status, and a VM that is sent to the node before that fails admission. The kubelet's own figure replaces
 * ours, so nothing is left behind.
 */
final class AllocatableKeeper {
    private final Fleet fleet;
    private final ApiWriter writer;

    AllocatableKeeper(Fleet fleet, ApiWriter writer) {
        this.fleet = fleet;
        this.writer = writer;
    }

    void reconcile(Pass pass, Node node) {
        boolean owned = fleet.is(Metadata.nameOf(node), Role.OWNER);
        List<VGPUNode.VgpuEntry> vgpus = fleet.gpusOn(Metadata.nameOf(node)).stream()
                .filter(gpu -> owned)
                .flatMap(VGPUNode.GpuEntry::vgpus)
                .toList();
        ObjectNode lowered = Patches.empty();
        vgpus.stream()
                .filter(vgpu -> vgpu.leaving() || vgpu.closed())
                .map(VGPUNode.VgpuEntry::resourceName)
                .distinct()
                .forEach(resource -> {
                    long staying = vgpus.stream()
                            .filter(vgpu -> vgpu.resourceName().equals(resource)
                                    && !vgpu.leaving()
                                    && !vgpu.closed()
                                    && (vgpu.healthy() || vgpu.used()))
                            .count();
                    if (Amounts.allocatable(node, resource).longValue() > staying) {
                        lowered.put(resource, String.valueOf(staying));
                    }
                });
        if (!lowered.isEmpty()) {
            ObjectNode patch = Patches.against(node);
            patch.putObject("status").set("allocatable", lowered);
            pass.attempt(
                    "lower the allocatable of Node " + Metadata.nameOf(node), () -> writer.patchStatus(node, patch));
        }
    }
}

package io.harvesterhci.vgpu.manager;

import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.kube.Metadata;
import io.harvesterhci.vgpu.model.Role;
import java.util.ArrayList;
import java.util.List;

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
    static List<ReportedVgpu> allIn(Fleet fleet) {
        List<ReportedVgpu> all = new ArrayList<>();
        for (VGPUNode report : fleet.reports().list()) {
            for (VGPUNode.GpuEntry gpu : report.reportedGpus()) {
                for (VGPUNode.SlotEntry slot : gpu.slots()) {
                    if (gpu.name() != null && slot.name() != null && slot.vgpu() != null) {
                        all.add(new ReportedVgpu(
                                Metadata.nameOf(report),
                                Role.ofCode(report.getStatus().role()),
                                gpu.name(),
                                slot.name(),
                                slot.address(),
                                gpu,
                                slot.vgpu()));
                    }
                }
            }
        }
        return all;
    }
}

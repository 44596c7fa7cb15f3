package io.harvesterhci.vgpu.manager.node;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.DeviceEntry;
import io.harvesterhci.vgpu.api.VGPUNode.SlotEntry;
import io.harvesterhci.vgpu.api.VGPUNode.VgpuEntry;
import io.harvesterhci.vgpu.cluster.cache.ReportedDevice;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.gpu.usage.VgpuAvailability;
import io.harvesterhci.vgpu.kube.convert.Reports;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.object.Patches;
import io.harvesterhci.vgpu.kube.scheduling.ResourceAmounts;
import io.harvesterhci.vgpu.manager.pass.ManagerPass;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Tells the scheduler of a device that is about to go, or is closed to reclaimed VMs. The kubelet would do so only with
 * its next status, and a VM that is sent to the node before that fails admission. The kubelet's own figure replaces
 * ours, so nothing is left behind.
 */
public final class AllocatableReconciler {
    private AllocatableReconciler() {}

    public static void reconcile(ManagerPass pass, Node node) {
        String name = Metadata.nameOf(node);
        if (!pass.cluster().ownershipOf(name).isOwner()) {
            return;
        }
        List<SlotEntry> slots = pass.cluster().gpusOn(name).stream()
                .flatMap(gpu -> gpu.slots().stream())
                .toList();
        Map<String, Long> staying = stayingDevices(ReportedDevice.on(pass.cluster(), name));
        for (SlotEntry slot : slots) {
            VgpuEntry vgpu = slot.vgpu();
            if (vgpu != null && (vgpu.leaving() || vgpu.closed())) {
                String resource = vgpu.resourceName();
                staying.put(
                        resource,
                        slots.stream()
                                .filter(each -> staysAllocatable(each, resource))
                                .count());
            }
        }
        ObjectNode lowered = Patches.empty();
        staying.forEach((resource, count) -> {
            if (ResourceAmounts.allocatable(node, resource).longValue() > count) {
                lowered.put(resource, String.valueOf(count));
            }
        });
        if (!lowered.isEmpty()) {
            ObjectNode patch = Patches.against(node);
            patch.putObject("status").set("allocatable", lowered);
            pass.write("lower the allocatable of Node " + name, api -> api.patchStatus(node, patch));
        }
    }

    /** For each resource of which a passed-through device is leaving, how many others stay. */
    private static Map<String, Long> stayingDevices(List<ReportedDevice> reported) {
        List<DeviceEntry> devices = reported.stream().map(ReportedDevice::entry).toList();
        Map<String, Long> staying = new TreeMap<>();
        for (DeviceEntry device : devices) {
            String resource = device.resourceName();
            if (device.leaving() && resource != null) {
                staying.put(
                        resource,
                        devices.stream()
                                .filter(other ->
                                        resource.equals(other.resourceName()) && other.healthy() && !other.leaving())
                                .count());
            }
        }
        return staying;
    }

    /**
     * Counts as the agent does for the kubelet. A vGPU that is out of service counts while a pod holds it. One
     * whose holder is unknown does not count.
     */
    private static boolean staysAllocatable(SlotEntry slot, String resource) {
        VgpuEntry vgpu = slot.vgpu();
        if (vgpu == null || !vgpu.resourceName().equals(resource) || vgpu.leaving() || vgpu.closed()) {
            return false;
        }
        if (vgpu.holder() == null) {
            return Reports.availabilityOf(vgpu) == VgpuAvailability.FREE;
        }
        return vgpu.healthy() || Reports.says(slot, Reason.OUT_OF_SERVICE);
    }
}

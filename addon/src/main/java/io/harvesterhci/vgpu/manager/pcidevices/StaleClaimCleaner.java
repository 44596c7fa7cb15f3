package io.harvesterhci.vgpu.manager.pcidevices;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.cache.ReportedVgpu;
import io.harvesterhci.vgpu.core.common.NodeRole;
import io.harvesterhci.vgpu.core.gpu.type.HostInterface;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.object.Patches;
import io.harvesterhci.vgpu.manager.pass.ManagerPass;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Deletes the PCIDevices and claims of vGPUs that are gone, and clears IOMMU groups that are out of date. */
record StaleClaimCleaner(ClusterCache cluster, BackoffWriter writer) {
    void clean(ManagerPass pass, Collection<ReportedVgpu> reported) {
        Map<String, ReportedVgpu> vgpus = reported.stream().collect(toMap(ReportedVgpu::slotName, vgpu -> vgpu));
        for (PCIDeviceClaim claim : cluster.pciDevices().claims().list()) {
            if (!claim.asksForPassthrough() && isStale(claim, claim.getSpec().nodeName(), vgpus)) {
                writer.deleteClaim(pass, claim);
            }
        }
        for (PCIDevice device : cluster.pciDevices().devices().list()) {
            if (standsForVgpu(device) && !isClaimed(device) && isStale(device, device.nodeName(), vgpus)) {
                writer.deleteDevice(pass, device);
            }
        }
        clearStaleGroups(pass, vgpus);
    }

    /**
     * Harvester's mutator gives a new VM every PCIDevice that has the IOMMU group of one that it names. Groups are
     * numbered anew when virtual functions are made, and an agent corrects only those of the devices that it keeps.
     */
    private void clearStaleGroups(ManagerPass pass, Map<String, ReportedVgpu> vgpus) {
        Set<String> groups = vgpus.values().stream()
                .filter(vgpu -> vgpu.role() == NodeRole.OWNER && vgpu.entry().iommuGroup() != null)
                .map(vgpu -> vgpu.node() + " " + vgpu.entry().iommuGroup())
                .collect(toSet());
        for (PCIDevice device : cluster.pciDevices().devices().list()) {
            if (device.getStatus() == null
                    || device.isMarkedForDeletion()
                    || vgpus.containsKey(Metadata.nameOf(device))
                    || (!device.isOfVgpu() && cluster.servesPassthrough(device.nodeName()))
                    || !groups.contains(
                            device.nodeName() + " " + device.getStatus().iommuGroup())) {
                continue;
            }
            if (isClaimed(device)) {
                ObjectNode patch = Patches.against(device);
                patch.putObject("status").putNull("iommuGroup");
                writer.write(pass, "correct", device, api -> api.patchStatus(device, patch));
            } else {
                writer.deleteDevice(pass, device);
            }
        }
    }

    private boolean isClaimed(PCIDevice device) {
        return cluster.pciDevices().claims().get(Metadata.nameOf(device)).isPresent();
    }

    /** pcidevices also leaves a PCIDevice for each bare virtual function, which stays for as long as its slot. */
    private boolean standsForVgpu(PCIDevice device) {
        boolean hasResource = device.getMetadata().getAnnotations().containsKey(Keys.OVERRIDE_RESOURCE_ANNOTATION);
        return device.getMetadata().getLabels().containsKey(Keys.PARENT_LABEL)
                && (hasResource || cluster.slots().get(Metadata.nameOf(device)).isEmpty());
    }

    private boolean isStale(HasMetadata object, @Nullable String node, Map<String, ReportedVgpu> vgpus) {
        if (object.isMarkedForDeletion()) {
            return false;
        }
        String slot = Metadata.nameOf(object);
        ReportedVgpu vgpu = vgpus.get(slot);
        if (vgpu != null) {
            // pcidevices would serve an mdev's claim as a PCI function, which no VM can use.
            return vgpu.role() == NodeRole.COMPANION
                    && !HostInterface.VENDOR_VFIO.code().equals(vgpu.gpu().hostInterface());
        }
        // A vGPU that is gone for the moment, as after a reboot, keeps its objects, or its VMs could not be edited.
        Optional<VGPUDevice> enabled =
                cluster.slots().get(slot).filter(found -> found.getSpec().enabled());
        return enabled.isEmpty() && cluster.ownershipOf(node).isOwner();
    }
}

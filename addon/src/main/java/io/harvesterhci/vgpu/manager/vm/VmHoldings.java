package io.harvesterhci.vgpu.manager.vm;

import io.harvesterhci.vgpu.api.DeviceEntry;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.cache.HeldVgpu;
import io.harvesterhci.vgpu.cluster.cache.PassthroughDevices;
import io.harvesterhci.vgpu.cluster.cache.ReportedDevice;
import io.harvesterhci.vgpu.core.common.NodeRole;
import io.harvesterhci.vgpu.core.gpu.naming.Names;
import io.harvesterhci.vgpu.kubevirt.DeviceRequests;
import io.harvesterhci.vgpu.kubevirt.Lifecycle;
import io.kubevirt.v1.VirtualMachineInstance;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What the agents report that one VM holds.
 *
 * @param live its instance, unless that has ended
 */
record VmHoldings(
        ClusterCache cluster,
        Optional<VirtualMachineInstance> live,
        List<HeldVgpu> vgpus,
        List<ReportedDevice> devices) {

    /** Empty if it holds nothing. */
    Optional<String> node() {
        return Stream.concat(
                        vgpus.stream().map(HeldVgpu::node), devices.stream().map(ReportedDevice::node))
                .findFirst();
    }

    /**
     * The allocation annotation that it should have. On its own nodes pcidevices writes the entries, so those stay as
     * they are. Like pcidevices, we list no USB device.
     */
    Optional<String> allocation(Optional<String> stored) {
        if (vgpus.isEmpty()
                && live.flatMap(Lifecycle::nodeOf)
                        .filter(cluster::hasUnknownHolderOn)
                        .isPresent()) {
            return stored;
        }
        AllocationDetails details = AllocationDetails.parse(stored.orElse(""));
        Optional<String> before = details.text();
        details.removeIf(
                (resource, name) -> isOurVgpu(resource, name) || (isOurDevice(name) && !isUnreported(resource)));
        for (HeldVgpu held : vgpus) {
            if (held.role() == NodeRole.OWNER) {
                add(details, held.vgpu().resourceName(), held.slot());
            }
        }
        for (ReportedDevice device : devices) {
            String resource = device.entry().resourceName();
            if (resource != null && device.is(DeviceEntry.PCI) && cluster.servesPassthrough(device.node())) {
                add(details, resource, device.name());
            }
        }
        return details.text().equals(before) ? stored : details.text();
    }

    private void add(AllocationDetails details, String resource, String name) {
        details.add(live.isPresent() && DeviceRequests.underGpus(live.get()).contains(resource), resource, name);
    }

    /** A slot whose object has gone, with its GPU or its node, is nobody else's to clear away. */
    private boolean isOurVgpu(String resource, String name) {
        return cluster.slots()
                .get(name)
                .map(slot -> cluster.ownershipOf(slot.getSpec().nodeName()).isOwner())
                .orElseGet(() -> Names.looksLikeVgpu(resource)
                        && cluster.pciDevices().devices().get(name).isEmpty());
    }

    private boolean isOurDevice(String name) {
        PassthroughDevices passthrough = new PassthroughDevices(cluster);
        String node = passthrough
                .named(name)
                .map(PCIDevice::nodeName)
                .orElseGet(() -> name.substring(0, Math.max(0, name.lastIndexOf('-'))));
        return passthrough.areOursToJudgeOn(node);
    }

    /** As just after a take-over or a restart of the agent: it has such a device, and no report says which. */
    private boolean isUnreported(String resource) {
        return live.filter(instance -> DeviceRequests.heldBy(instance).contains(resource))
                        .isPresent()
                && devices.stream()
                        .noneMatch(device -> resource.equals(device.entry().resourceName()));
    }
}

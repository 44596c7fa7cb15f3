package io.harvesterhci.vgpu.cluster.handover;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.harvesterhci.vgpu.api.DeviceEntry;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.SRIOVNetworkDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDevice;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.pcidevices.PciDevicesObjects;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.kube.convert.Reports;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.object.ObjectName;
import io.harvesterhci.vgpu.kubevirt.DeviceRequests;
import io.harvesterhci.vgpu.kubevirt.Lifecycle;
import io.kubevirt.v1.VirtualMachineInstance;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One node's passthrough: its objects, what its agent says of them, and the VMs that rely on them. */
public record NodeDevices(ClusterCache cluster, String node) {
    /** "Kind name" of each claim and NIC that nothing would serve once pcidevices had left. */
    public List<String> needingPciDevices() {
        return agentHasPassthrough() ? List.of() : cluster.pciDevices().needingControllerOn(node);
    }

    public boolean agentHasPassthrough() {
        return cluster.reports()
                .get(node)
                .filter(report -> report.hasFeature(VGPUNode.PASSTHROUGH))
                .isPresent();
    }

    /** None unless the node is ours. */
    public List<DeviceEntry> entries() {
        return cluster.reports().get(node).map(VGPUNode::reportedDevices).orElse(List.of());
    }

    public Optional<DeviceEntry> entryOf(String name) {
        return entries().stream().filter(entry -> entry.name().equals(name)).findFirst();
    }

    /** The names of the claimed PCIDevices and USBDevices, by their resource. */
    public SortedMap<String, List<String>> claimedByResource() {
        SortedMap<String, List<String>> names = new TreeMap<>();
        BiConsumer<HasMetadata, @Nullable String> add = (device, resource) -> {
            if (resource != null) {
                names.computeIfAbsent(resource, any -> new ArrayList<>()).add(Metadata.nameOf(device));
            }
        };
        claimedPci().forEach(device -> add.accept(device, device.getStatus().resourceName()));
        claimedUsb().forEach(device -> add.accept(device, device.getStatus().resourceName()));
        return names;
    }

    /** What each running VM has been passed. Of devices that share a resource, only an Owner knows which. */
    public SortedMap<String, List<String>> passedThroughByVm() {
        SortedMap<String, List<String>> claimed = claimedByResource();
        SortedMap<String, List<String>> held = new TreeMap<>();
        for (VirtualMachineInstance instance : cluster.instances().list()) {
            List<String> devices = DeviceRequests.heldBy(instance).stream()
                    .flatMap(resource -> Stream.ofNullable(claimed.get(resource))
                            .map(names -> names.size() == 1 ? names.get(0) : "a device of " + resource))
                    .toList();
            if (!devices.isEmpty() && Lifecycle.nodeOf(instance).equals(Optional.of(node))) {
                held.put("VM " + ObjectName.of(instance), devices);
            }
        }
        return held;
    }

    public Stream<SRIOVNetworkDevice> nics() {
        return cluster.pciDevices()
                .nics()
                .sortedByName()
                .filter(nic -> node.equals(nic.getSpec().nodeName()));
    }

    /** Each has a status. */
    Stream<PCIDevice> pciDevices() {
        return cluster.pciDevices().devices().list().stream()
                .filter(device -> device.getStatus() != null && node.equals(device.nodeName()) && !device.isOfVgpu())
                .sorted(Comparator.comparing(Metadata::nameOf));
    }

    Stream<PCIDevice> claimedPci() {
        return pciDevices().filter(device -> claimOf(Metadata.nameOf(device)).isPresent());
    }

    /** Each has a status. */
    Stream<USBDevice> claimedUsb() {
        return cluster.pciDevices()
                .usbDevices()
                .sortedByName()
                .filter(device -> device.getStatus() != null && node.equals(device.nodeName()))
                .filter(device -> claimOf(Metadata.nameOf(device)).isPresent());
    }

    /** Of either kind, since the names of PCI and USB devices have different forms. */
    Optional<HasMetadata> claimOf(String device) {
        PciDevicesObjects objects = cluster.pciDevices();
        return objects.claims()
                .get(device)
                .map(HasMetadata.class::cast)
                .or(() -> objects.usbClaims().get(device))
                .or(() -> objects.claims().list().stream()
                        .filter(claim -> isFirstOwner(device, claim))
                        .findFirst());
    }

    /** pcidevices goes by this, so a claim that it has served may have any name. */
    static boolean isFirstOwner(String device, HasMetadata claim) {
        return claim.getMetadata().getOwnerReferences().stream()
                .limit(1)
                .anyMatch(owner -> device.equals(owner.getName()));
    }

    /** Who holds the device, in words that follow its name. Empty if it is idle. */
    Optional<String> useOf(String device) {
        return entryOf(device)
                .filter(DeviceEntry::used)
                .map(entry -> Optional.ofNullable(entry.holder())
                        .map(holder -> "in use by " + Reports.holderOf(holder))
                        .orElse("which may be in use"));
    }

    /** As {@link #useOf}, or else which VMs ask for its resource. */
    Optional<String> relianceOn(String device, @Nullable String resource) {
        return useOf(device).or(() -> {
            Stream<HasMetadata> asking = Stream.concat(
                    cluster.vms().list().stream()
                            .filter(vm -> DeviceRequests.of(vm).stream().anyMatch(name -> name.equals(resource))),
                    cluster.instances().list().stream()
                            .filter(instance ->
                                    DeviceRequests.heldBy(instance).stream().anyMatch(name -> name.equals(resource))));
            List<String> vms = asking.map(vm -> "VM " + ObjectName.of(vm))
                    .distinct()
                    .sorted()
                    .toList();
            return vms.isEmpty() ? Optional.empty() : Optional.of("named by " + Text.some(vms));
        });
    }
}

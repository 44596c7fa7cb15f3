package io.harvesterhci.vgpu.cluster.cache;

import static java.util.stream.Collectors.toSet;

import io.harvesterhci.vgpu.api.DeviceEntry;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.api.passthrough.USBDevice;
import io.harvesterhci.vgpu.cluster.pcidevices.PciDevicesObjects;
import io.harvesterhci.vgpu.core.passthrough.plan.PassthroughNames;
import io.harvesterhci.vgpu.kube.object.Metadata;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The PCI functions that are not vGPUs, with their claims, as their objects and the agents' reports show them. */
public record PassthroughDevices(ClusterCache cluster) {
    /** The PCI class of bridges, as it begins a {@code classId}. */
    private static final String BRIDGES = "06";

    /** Every name by which a PCI function or USB device is served, was, or is about to be. */
    static Set<String> resourcesIn(PciDevicesObjects objects) {
        Stream<String> pci = objects.devices().list().stream()
                .filter(device -> !device.isOfVgpu())
                .flatMap(PassthroughDevices::resourcesOf);
        Stream<String> usb = objects.usbDevices().list().stream().flatMap(device -> resourceOf(device).stream());
        return Stream.concat(pci, usb).collect(toSet());
    }

    /** Its present name, its override and its pooled name. */
    public static Stream<String> resourcesOf(PCIDevice device) {
        return Stream.of(
                        resourceOf(device),
                        Metadata.annotation(device, Keys.OVERRIDE_RESOURCE_ANNOTATION),
                        Metadata.annotation(device, Keys.POOLED_RESOURCE_ANNOTATION))
                .flatMap(Optional::stream);
    }

    public static Optional<String> resourceOf(PCIDevice device) {
        return Optional.ofNullable(device.getStatus()).map(PCIDevice.Status::resourceName);
    }

    public static Optional<String> resourceOf(USBDevice device) {
        return Optional.ofNullable(device.getStatus()).map(USBDevice.Status::resourceName);
    }

    /** A claim belongs to the device of its name, whatever its spec says. */
    public @Nullable String nodeOf(PCIDeviceClaim claim) {
        return named(Metadata.nameOf(claim))
                .map(PCIDevice::nodeName)
                .orElse(claim.getSpec().nodeName());
    }

    /** Whether the rules of pcidevices are ours to apply to a node's devices. */
    public boolean areOursToJudgeOn(@Nullable String node) {
        return cluster.servesPassthrough(node)
                || (cluster.hasFeature(VGPUNode.PASSTHROUGH)
                        && !cluster.coexistence().hasPciDevicesPods());
    }

    public Optional<PCIDevice> named(String name) {
        return cluster.pciDevices().devices().get(name).filter(device -> !device.isOfVgpu());
    }

    /** Empty also for one that is being deleted. */
    public Optional<PCIDeviceClaim> claimOf(String device) {
        return cluster.pciDevices()
                .claims()
                .get(device)
                .filter(claim -> claim.asksForPassthrough() && !claim.isMarkedForDeletion());
    }

    /** Empty for one that is neither claimed, protected nor held. */
    public Optional<DeviceEntry> reportOf(PCIDevice device) {
        return Optional.ofNullable(device.nodeName())
                .flatMap(node -> ReportedDevice.find(cluster, node, DeviceEntry.PCI, Metadata.nameOf(device)))
                .map(ReportedDevice::entry);
    }

    /** The resource that it has, or gets, for as long as it is claimed. Empty where we do not serve it. */
    public Optional<String> resourceOnceClaimed(PCIDevice device) {
        String name = Metadata.nameOf(device);
        boolean keepsPooledName = claimOf(name)
                .filter(claim -> claim.getStatus() != null
                        && claim.getStatus().passthroughEnabled()
                        && !Boolean.TRUE.equals(claim.getSpec().disableResourcePooling()))
                .isPresent();
        return Metadata.annotation(device, Keys.OVERRIDE_RESOURCE_ANNOTATION)
                .filter(PassthroughNames::isResource)
                .or(() -> resourceOf(device)
                        .map(pooled -> keepsPooledName ? pooled : PassthroughNames.pinned(pooled, name)))
                .filter(any -> cluster.servesPassthrough(device.nodeName()));
    }

    /** Whether it may be claimed for the sake of another in its IOMMU group. */
    public boolean canBeSpared(PCIDevice device) {
        return device.getStatus() != null
                && !device.isOfVgpu()
                && !isIdleBridge(device.getStatus())
                && reportOf(device).map(DeviceEntry::protection).isEmpty()
                && cluster.gpus()
                        .get(Metadata.nameOf(device))
                        .filter(gpu -> gpu.getSpec().enabled())
                        .isEmpty();
    }

    /** The other functions of its IOMMU group that a VM must have too. None that the host uses is among them. */
    public List<PCIDevice> siblingsOf(PCIDevice device) {
        return cluster.servesPassthrough(device.nodeName())
                ? restOfGroup(device)
                        .filter(this::canBeSpared)
                        .sorted(Comparator.comparing(Metadata::nameOf))
                        .toList()
                : List.of();
    }

    /** The other functions of its IOMMU group, without bridges. */
    public Stream<PCIDevice> restOfGroup(PCIDevice device) {
        String group = device.getStatus() == null ? null : device.getStatus().iommuGroup();
        if (group == null || group.isEmpty()) {
            return Stream.empty();
        }
        return cluster.pciDevices().devices().list().stream()
                .filter(other -> other.getStatus() != null
                        && group.equals(other.getStatus().iommuGroup())
                        && Objects.equals(device.nodeName(), other.nodeName())
                        && !Metadata.nameOf(other).equals(Metadata.nameOf(device))
                        && !isIdleBridge(other.getStatus()));
    }

    /** A group opens without it, and no guest has a use for it. */
    private static boolean isIdleBridge(PCIDevice.Status function) {
        return String.valueOf(function.classId()).startsWith(BRIDGES)
                && Objects.toString(function.kernelDriverInUse(), "").isEmpty();
    }
}

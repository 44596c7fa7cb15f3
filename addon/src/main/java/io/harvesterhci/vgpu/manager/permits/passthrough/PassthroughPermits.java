package io.harvesterhci.vgpu.manager.permits.passthrough;

import static java.util.stream.Collectors.toSet;

import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.api.passthrough.USBDevice;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.core.passthrough.plan.PassthroughNames;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kubevirt.DeviceKind;
import io.harvesterhci.vgpu.kubevirt.Permit;
import io.harvesterhci.vgpu.kubevirt.PermitList;
import io.harvesterhci.vgpu.manager.permits.PermitSource;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * One entry for each resource of a device that an agent has taken. They follow from objects alone, so they stay while
 * a node is down or a device is unplugged.
 */
public record PassthroughPermits(ClusterCache cluster) implements PermitSource {
    /** Where an agent does not serve the node now, our entries only stay: pcidevices adds none that is there. */
    @Override
    public Set<Permit> needed(PermitList list) {
        Set<String> ourNodes = cluster.reports().list().stream()
                .filter(report -> report.hasFeature(VGPUNode.PASSTHROUGH))
                .map(Metadata::nameOf)
                .filter(node -> cluster.ownershipOf(node).isOwner())
                .collect(toSet());
        Set<Permit> needed = new TreeSet<>();
        pciDevices()
                .filter(device -> ourNodes.contains(device.nodeName()) && device.isTaken())
                .forEach(device -> needed.addAll(permitsFor(device)));
        usbDevices()
                .filter(device -> ourNodes.contains(device.nodeName())
                        && device.getStatus().enabled())
                .forEach(device -> permitFor(device).ifPresent(needed::add));
        list.ours().stream().filter(isOfAClaimedDevice()).forEach(needed::add);
        return needed;
    }

    @Override
    public Predicate<Permit> reliesOnDropped(PermitList newList) {
        return isOfAClaimedDevice();
    }

    private Predicate<Permit> isOfAClaimedDevice() {
        Set<String> resources = Stream.concat(
                        pciDevices().flatMap(device -> permitsFor(device).stream()),
                        usbDevices().flatMap(device -> permitFor(device).stream()))
                .map(Permit::resourceName)
                .collect(toSet());
        return entry -> resources.contains(entry.resourceName());
    }

    /** Those that are claimed or taken, and have a status. */
    private Stream<PCIDevice> pciDevices() {
        return cluster.pciDevices().devices().list().stream()
                .filter(device -> device.getStatus() != null && !device.isOfVgpu())
                .filter(device -> device.isTaken() || claimOf(device).isPresent());
    }

    private Stream<USBDevice> usbDevices() {
        return cluster.pciDevices().usbDevices().list().stream()
                .filter(device -> device.getStatus() != null
                        && cluster.pciDevices()
                                .usbClaims()
                                .get(Metadata.nameOf(device))
                                .isPresent());
    }

    /** The name that it is to get, and the one that it has, if VMs may have come to ask for that. */
    private List<Permit> permitsFor(PCIDevice device) {
        PCIDevice.Status status = device.getStatus();
        Optional<String> override =
                Metadata.annotation(device, Keys.OVERRIDE_RESOURCE_ANNOTATION).filter(PassthroughNames::isResource);
        boolean isNew = claimOf(device)
                .filter(claim -> claim.getStatus() == null || !claim.getStatus().passthroughEnabled())
                .isPresent();
        Stream<String> present =
                isNew && override.isPresent() ? Stream.empty() : Stream.ofNullable(status.resourceName());
        return Stream.concat(override.stream(), present.filter(PassthroughNames::isResource))
                .map(name -> new Permit(DeviceKind.PCI, status.vendorId() + ":" + status.deviceId(), name))
                .toList();
    }

    private static Optional<Permit> permitFor(USBDevice device) {
        return PassthroughNames.usbIdIn(Metadata.nameOf(device))
                .flatMap(usbId -> Optional.ofNullable(device.getStatus().resourceName())
                        .filter(PassthroughNames::isResource)
                        .map(name -> new Permit(DeviceKind.USB, usbId, name)));
    }

    private Optional<PCIDeviceClaim> claimOf(PCIDevice device) {
        return cluster.pciDevices().claims().get(Metadata.nameOf(device));
    }
}

package io.harvesterhci.vgpu.cluster.pcidevices;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.api.passthrough.SRIOVNetworkDevice;
import io.harvesterhci.vgpu.api.passthrough.ScanNode;
import io.harvesterhci.vgpu.api.passthrough.USBDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDeviceClaim;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.reconcile.Store;
import java.util.List;
import java.util.stream.Stream;

/** The objects of Harvester's own controller, pcidevices. All are empty on a cluster that never had it. */
public record PciDevicesObjects(
        Store<DaemonSet> daemonSets,
        Store<PCIDevice> devices,
        Store<PCIDeviceClaim> claims,
        Store<USBDevice> usbDevices,
        Store<USBDeviceClaim> usbClaims,
        Store<SRIOVNetworkDevice> nics,
        Store<ScanNode> scanNodes) {
    /** For a reader that clears nothing away. */
    public PciDevicesObjects(
            Store<DaemonSet> daemonSets,
            Store<PCIDevice> devices,
            Store<PCIDeviceClaim> claims,
            Store<USBDevice> usbDevices,
            Store<USBDeviceClaim> usbClaims,
            Store<SRIOVNetworkDevice> nics) {
        this(daemonSets, devices, claims, usbDevices, usbClaims, nics, Store.of(List.of()));
    }

    /** For a reader that takes no node over, and so needs neither USB devices nor NICs. */
    public PciDevicesObjects(Store<DaemonSet> daemonSets, Store<PCIDevice> devices, Store<PCIDeviceClaim> claims) {
        this(daemonSets, devices, claims, Store.of(List.of()), Store.of(List.of()), Store.of(List.of()));
    }

    public List<PCIDeviceClaim> passthroughOn(String node) {
        return claims.sortedByName()
                .filter(claim -> claim.asksForPassthrough()
                        && !claim.isMarkedForDeletion()
                        && node.equals(claim.getSpec().nodeName()))
                .toList();
    }

    /** "Kind name" of each object on the node that only pcidevices serves. */
    public List<String> needingControllerOn(String node) {
        Stream<HasMetadata> usb = usbClaims.list().stream()
                .filter(claim -> !claim.isMarkedForDeletion() && node.equals(claim.nodeName()))
                .map(HasMetadata.class::cast);
        Stream<SRIOVNetworkDevice> withVfs = nics.list().stream()
                .filter(nic ->
                        nic.getSpec().numVFs() > 0 && node.equals(nic.getSpec().nodeName()));
        return Stream.concat(passthroughOn(node).stream(), Stream.concat(usb, withVfs))
                .map(object -> object.getKind() + " " + Metadata.nameOf(object))
                .sorted()
                .toList();
    }
}

package io.harvesterhci.vgpu.cluster.doctor.device;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.harvesterhci.vgpu.api.DeviceEntry;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.api.passthrough.SRIOVNetworkDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDeviceClaim;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.cache.ReportedDevice;
import io.harvesterhci.vgpu.cluster.pcidevices.PciDevicesObjects;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.device.PciAddress;
import io.harvesterhci.vgpu.core.gpu.naming.Names;
import io.harvesterhci.vgpu.kube.convert.Reports;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.reconcile.Store;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The objects that speak of one device. Any of them may be absent, or hidden from the reader.
 *
 * @param kind one of {@link DeviceEntry}'s
 * @param entry what the node's agent reports
 */
public record DeviceObjects(
        String kind,
        String name,
        String node,
        Hardware hardware,
        Optional<HasMetadata> object,
        Optional<HasMetadata> claim,
        Optional<DeviceEntry> entry) {

    /** Without those that stand for vGPUs. In no order. */
    static Collection<DeviceObjects> allIn(ClusterCache cluster) {
        PciDevicesObjects stored = cluster.pciDevices();
        Map<String, DeviceObjects> all = new HashMap<>();
        Consumer<DeviceObjects> add = part -> all.merge(part.kind + "/" + part.name, part, DeviceObjects::and);
        Set<String> slots = cluster.reportedGpus()
                .flatMap(gpu -> gpu.slots().stream())
                .flatMap(slot -> Stream.ofNullable(slot.name()))
                .collect(toSet());
        stored.devices().list().stream()
                .filter(device -> !device.isOfVgpu() && !slots.contains(Metadata.nameOf(device)))
                .forEach(device ->
                        add.accept(ofObject(device, DeviceEntry.PCI, device.nodeName(), Hardware.of(device))));
        stored.usbDevices()
                .list()
                .forEach(device ->
                        add.accept(ofObject(device, DeviceEntry.USB, device.nodeName(), Hardware.of(device))));
        stored.nics().list().forEach(nic -> add.accept(ofNic(nic, stored.devices())));
        stored.claims().list().stream()
                .filter(claim -> claim.asksForPassthrough()
                        && !claim.getMetadata().getLabels().containsKey(Keys.PARENT_LABEL))
                .forEach(claim -> add.accept(
                        ofClaim(claim, DeviceEntry.PCI, claim.getSpec().nodeName())));
        stored.usbClaims().list().forEach(claim -> add.accept(ofClaim(claim, DeviceEntry.USB, claim.nodeName())));
        ReportedDevice.allIn(cluster).forEach(reported -> add.accept(ofEntry(reported)));
        return all.values();
    }

    private static DeviceObjects ofObject(HasMetadata object, String kind, @Nullable String node, Hardware hardware) {
        return new DeviceObjects(
                kind,
                Metadata.nameOf(object),
                requireNonNullElse(node, ""),
                hardware,
                Optional.of(object),
                Optional.empty(),
                Optional.empty());
    }

    private static DeviceObjects ofNic(SRIOVNetworkDevice nic, Store<PCIDevice> functions) {
        String node = requireNonNullElse(nic.getSpec().nodeName(), "");
        Optional<PCIDevice> function = PciAddress.parse(nic.getSpec().address())
                .flatMap(address -> functions.get(Names.object(node, address)));
        return ofObject(nic, DeviceEntry.NIC, node, Hardware.of(nic, function));
    }

    private static DeviceObjects ofClaim(HasMetadata claim, String kind, @Nullable String node) {
        return new DeviceObjects(
                kind,
                Metadata.nameOf(claim),
                requireNonNullElse(node, ""),
                Hardware.UNKNOWN,
                Optional.empty(),
                Optional.of(claim),
                Optional.empty());
    }

    private static DeviceObjects ofEntry(ReportedDevice reported) {
        return new DeviceObjects(
                reported.entry().kind(),
                reported.name(),
                reported.node(),
                Hardware.UNKNOWN,
                Optional.empty(),
                Optional.empty(),
                Optional.of(reported.entry()));
    }

    private DeviceObjects and(DeviceObjects later) {
        return new DeviceObjects(
                kind,
                name,
                node.isEmpty() ? later.node : node,
                hardware,
                object,
                claim.or(later::claim),
                entry.or(later::entry));
    }

    public Optional<SRIOVNetworkDevice> nic() {
        return object.filter(SRIOVNetworkDevice.class::isInstance).map(SRIOVNetworkDevice.class::cast);
    }

    /** The user of its claim. */
    public Optional<String> user() {
        return claim.map(found -> found instanceof PCIDeviceClaim pci
                ? pci.getSpec().userName()
                : ((USBDeviceClaim) found).getSpec().userName());
    }

    /** The names of a NIC's virtual functions. pcidevices leaves them listed when it switches them off. */
    public List<String> vfs() {
        return nic().map(SRIOVNetworkDevice::getStatus)
                .filter(status -> !SRIOVNetworkDevice.DISABLED.equals(status.status()))
                .map(SRIOVNetworkDevice.Status::vfPCIDevices)
                .orElse(List.of());
    }

    /** The resource that it is served as, or would be if it were claimed as it is. */
    Optional<String> resource() {
        return entry.map(DeviceEntry::resourceName).or(() -> Optional.ofNullable(hardware.resourceName()));
    }

    /** By a reader who may not see claims too. */
    boolean isClaimed() {
        return claim.isPresent()
                || (!kind.equals(DeviceEntry.NIC)
                        && entry.filter(found -> found.ready().isPresent() && !Reports.says(found, Reason.DISABLED))
                                .isPresent());
    }

    boolean isUnplugged() {
        return object.orElse(null) instanceof USBDevice usb
                && usb.getStatus() != null
                && USBDevice.ORPHANED.equals(usb.getStatus().status());
    }

    /** All that pcidevices tells of a claim's progress. */
    boolean isEnabled() {
        if (claim.orElse(null) instanceof PCIDeviceClaim pci) {
            return pci.getStatus() != null && pci.getStatus().passthroughEnabled();
        }
        return object.orElse(null) instanceof USBDevice usb
                && usb.getStatus() != null
                && usb.getStatus().enabled();
    }
}

package io.harvesterhci.vgpu.core.passthrough.state;

import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.device.PciAddress;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One look at all of a node's PCI functions and USB devices.
 *
 * @param pci in address order, bridges too
 * @param unreadable the functions that exist and are not in that list, each with the cause
 * @param pciUses the strongest use that the host makes of a function itself. {@code HostProtection} adds what follows
 * @param usbUses the same, by the path of a USB device
 */
public record DeviceInventory(
        List<PciFunction> pci,
        List<UsbDevice> usb,
        Map<PciAddress, Finding> unreadable,
        Map<PciAddress, HostUse> pciUses,
        Map<String, HostUse> usbUses) {
    public Optional<PciFunction> at(PciAddress address) {
        return pci.stream()
                .filter(function -> function.address().equals(address))
                .findFirst();
    }

    /** The other functions of its IOMMU group, but for bridges, which no VM is given and which are in nobody's way. */
    public List<PciFunction> groupMatesOf(PciFunction function) {
        return pci.stream()
                .filter(other ->
                        other.iommuGroup() != null && other.iommuGroup().equals(function.iommuGroup()))
                .filter(other -> !other.equals(function) && !other.isBridge())
                .toList();
    }
}

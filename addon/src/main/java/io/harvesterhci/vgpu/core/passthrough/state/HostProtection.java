package io.harvesterhci.vgpu.core.passthrough.state;

import io.harvesterhci.vgpu.core.device.PciAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Says which devices are not ours to give: those that the host uses, and those that would take one of them along. */
public final class HostProtection {
    private final Map<PciAddress, HostUse> pci;
    private final Map<String, HostUse> usb;

    public HostProtection(DeviceInventory inventory, Set<UsbDevice> claimedUsb) {
        pci = new HashMap<>(inventory.pciUses());
        usb = new HashMap<>(inventory.usbUses());
        for (UsbDevice device : inventory.usb()) {
            String sentence = "The USB device " + device.usbId() + " at " + device.port() + " is plugged into it";
            HostUse use = inventory.usbUses().get(device.devicePath());
            if (use != null) {
                protectAbove(device, because(sentence + ", and is protected: ", use), inventory.usb());
            }
            if (claimedUsb.contains(device)) {
                protectAbove(device, new HostUse(HostUse.Kind.PARENT, sentence + ", and is claimed."), inventory.usb());
            }
        }
        protectGroups(inventory.pci());
    }

    /** The strongest use. Empty for a function that may be passed through. */
    public Optional<HostUse> of(PciFunction function) {
        return Optional.ofNullable(pci.get(function.address()));
    }

    public Optional<HostUse> of(UsbDevice device) {
        return Optional.ofNullable(usb.get(device.devicePath()));
    }

    private void protectAbove(UsbDevice device, HostUse use, List<UsbDevice> all) {
        if (device.controller() != null) {
            pci.merge(device.controller(), use, HostUse::orStronger);
        }
        all.stream()
                .filter(hub -> hub.bus() == device.bus() && device.port().startsWith(hub.port() + "."))
                .forEach(hub -> usb.merge(hub.devicePath(), use, HostUse::orStronger));
    }

    private void protectGroups(List<PciFunction> functions) {
        Map<Integer, HostUse> groups = new HashMap<>();
        for (PciFunction function : functions) {
            HostUse use = pci.get(function.address());
            if (use != null && function.iommuGroup() != null && !isInNobodysWay(function)) {
                String sentence = "It shares IOMMU group " + function.iommuGroup() + " with " + function.address();
                groups.merge(
                        function.iommuGroup(), because(sentence + ", which is protected: ", use), HostUse::orStronger);
            }
        }
        for (PciFunction function : functions) {
            HostUse use = groups.get(function.iommuGroup());
            if (use != null) {
                pci.merge(function.address(), use, HostUse::orStronger);
            }
        }
    }

    /** A group opens without these. Many AMD boards have a host bridge with no driver in the group of each slot. */
    private static boolean isInNobodysWay(PciFunction function) {
        return function.isBridge() || (function.classId().startsWith("06") && function.driver() == null);
    }

    private static HostUse because(String start, HostUse cause) {
        String text = cause.description();
        return new HostUse(cause.kind(), start + Character.toLowerCase(text.charAt(0)) + text.substring(1));
    }
}

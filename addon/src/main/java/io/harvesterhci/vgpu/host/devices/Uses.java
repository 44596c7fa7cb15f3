package io.harvesterhci.vgpu.host.devices;

import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.core.device.PciAddress;
import io.harvesterhci.vgpu.core.passthrough.state.HostUse;
import io.harvesterhci.vgpu.core.passthrough.state.PciFunction;
import io.harvesterhci.vgpu.core.passthrough.state.UsbDevice;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Collects the strongest use of each device. Of equally strong ones, the first stays. */
final class Uses {
    private final List<PciFunction> functions;
    private final Map<String, UsbDevice> usbByName;
    private final Map<PciAddress, HostUse> pci = new TreeMap<>();
    private final Map<String, HostUse> usb = new TreeMap<>();

    Uses(List<PciFunction> functions, Map<String, UsbDevice> usbByName) {
        this.functions = functions;
        this.usbByName = usbByName;
    }

    static HostUse host(String description) {
        return new HostUse(HostUse.Kind.HOST, Text.line(description));
    }

    static HostUse unknown(String what, IOException cause) {
        return host("The host may be using " + what + ": cannot read " + cause.getMessage() + ".");
    }

    void add(PciAddress address, HostUse use) {
        pci.merge(address, use, HostUse::orStronger);
    }

    /** For a disk or an interface. A drive behind Intel's VMD needs that controller too, so all above it count. */
    void add(DevicePath path, HostUse use) {
        Optional<UsbDevice> device = path.nearestUsbDevice().map(usbByName::get);
        if (device.isPresent()) {
            usb.merge(device.get().devicePath(), use, HostUse::orStronger);
        } else {
            path.functions().forEach(address -> add(address, use));
        }
    }

    /** For a use that cannot be traced to its device. A function that no driver of the host has is not the one. */
    void addToEach(Predicate<PciFunction> pciSuspect, Predicate<UsbDevice> usbSuspect, HostUse use) {
        functions.stream()
                .filter(function -> function.driver() != null && !function.isPassedThrough())
                .filter(pciSuspect)
                .forEach(function -> add(function.address(), use));
        usbByName.values().stream()
                .filter(usbSuspect)
                .forEach(device -> usb.merge(device.devicePath(), use, HostUse::orStronger));
    }

    Map<PciAddress, HostUse> pci() {
        return pci;
    }

    Map<String, HostUse> usb() {
        return usb;
    }
}

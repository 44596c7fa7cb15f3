package io.harvesterhci.vgpu.host.ids;

import static java.util.Objects.requireNonNullElse;

import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.core.passthrough.state.PciFunction;
import io.harvesterhci.vgpu.core.passthrough.state.UsbDevice;
import java.util.Map;

/** Describes and names devices as pcidevices does, so that Harvester's pages read the same. */
public final class DeviceNames {
    private static final Map<Integer, String> USB_CLASSES = Map.ofEntries(
            Map.entry(0x01, "Audio"),
            Map.entry(0x02, "Communications"),
            Map.entry(0x03, "HID"),
            Map.entry(0x05, "Physical"),
            Map.entry(0x06, "Image"),
            Map.entry(0x07, "Printer"),
            Map.entry(0x08, "Mass Storage"),
            Map.entry(0x09, "Hub"),
            Map.entry(0x0a, "CDC-Data"),
            Map.entry(0x0b, "Smart Card"),
            Map.entry(0x0d, "Content Security"),
            Map.entry(0x0e, "Video"),
            Map.entry(0x0f, "Personal Healthcare"),
            Map.entry(0x10, "Audio/Video"),
            Map.entry(0x11, "Billboard"),
            Map.entry(0x12, "USB Type-C Bridge"),
            Map.entry(0x13, "USB Bulk Display Protocol"),
            Map.entry(0x14, "MCTP over USB"),
            Map.entry(0x3c, "I3C Device"),
            Map.entry(0xdc, "Diagnostic"),
            Map.entry(0xe0, "Wireless Controller"),
            Map.entry(0xef, "Miscellaneous"),
            Map.entry(0xfe, "Application Specific"),
            Map.entry(0xff, "Vendor Specific"));

    private final IdList pci = new IdList("pci.ids");
    private final IdList usb = new IdList("usb.ids");

    /** As in "Ethernet controller: Intel Corporation I350 Gigabit Network Connection". */
    public String describe(PciFunction function) {
        String classId = function.classId();
        IdList.Names kind = pci.find("C " + classId.substring(0, 2), classId.substring(2));
        IdList.Names names = pci.find(function.vendorId(), function.deviceId());
        return requireNonNullElse(kind.entry(), requireNonNullElse(kind.section(), "Class " + classId))
                + ": "
                + requireNonNullElse(names.section(), "Vendor " + function.vendorId())
                + " "
                + requireNonNullElse(names.entry(), "Device " + function.deviceId());
    }

    /** The name that it shares with all devices of its model. A name that is stored goes before this one. */
    public String resourceName(PciFunction function) {
        IdList.Names names = pci.find(function.vendorId(), function.deviceId());
        return PciResourceName.of(names.section(), names.entry(), function.deviceId());
    }

    /** As in "Cruzer Blade (SanDisk Corp.) [Cruzer Blade]". The last part is the device's own word. */
    public String describe(UsbDevice device) {
        IdList.Names names = usb.find(device.vendorId(), device.productId());
        String listed = names.section() == null
                ? "Unknown " + device.usbId()
                : requireNonNullElse(names.entry(), "Unknown") + " (" + names.section() + ")";
        return Text.line(device.product() == null ? listed : listed + " [" + device.product() + "]");
    }

    public String classOf(UsbDevice device) {
        return USB_CLASSES.getOrDefault(device.classCode(), "Unknown (0x%02x)".formatted(device.classCode()));
    }
}

package io.harvesterhci.vgpu.core.passthrough.state;

import io.harvesterhci.vgpu.core.device.PciAddress;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A USB device other than a root hub, as observed. The ids have four hexadecimal digits in lower case.
 *
 * @param number the kernel gives it a new one each time it is plugged in
 * @param controller null for one that is no PCI function
 * @param port the controller and the port of each hub on the way, as in {@code 0000:00:14.0/2.3}
 * @param product what the device calls itself
 * @param classCode the device's, or its first interface's if the device leaves it to them
 */
public record UsbDevice(
        String vendorId,
        String productId,
        int bus,
        int number,
        @Nullable PciAddress controller,
        String port,
        @Nullable String serial,
        @Nullable String product,
        int classCode) {
    public String usbId() {
        return vendorId + ":" + productId;
    }

    public String devicePath() {
        return String.format(Locale.ROOT, "/dev/bus/usb/%03d/%03d", bus, number);
    }
}

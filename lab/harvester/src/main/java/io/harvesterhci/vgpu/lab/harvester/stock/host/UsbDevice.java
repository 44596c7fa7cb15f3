package io.harvesterhci.vgpu.lab.harvester.stock.host;

import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** A USB device. {@code pciAddress} is its controller's. */
public record UsbDevice(String vendor, String product, String devicePath, String pciAddress) {
    private static final Pattern PCI_ADDRESS = Pattern.compile("[0-9a-f]{4}:[0-9a-f]{2}:[0-9a-f]{2}\\.[0-7]");

    static UsbDevice of(SysfsEntry entry) {
        String path = "/dev/bus/usb/%03d/%03d"
                .formatted(Integer.parseInt(entry.read("busnum")), Integer.parseInt(entry.read("devnum")));
        String controller = PCI_ADDRESS
                .matcher(entry.location().toString())
                .results()
                .map(MatchResult::group)
                .reduce("", (bridge, behind) -> behind);
        return new UsbDevice(entry.read("idVendor"), entry.read("idProduct"), path, controller);
    }
}

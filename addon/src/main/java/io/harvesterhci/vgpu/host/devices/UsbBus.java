package io.harvesterhci.vgpu.host.devices;

import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.core.device.PciAddress;
import io.harvesterhci.vgpu.core.passthrough.state.UsbDevice;
import io.harvesterhci.vgpu.host.fs.DriverText;
import io.harvesterhci.vgpu.host.fs.HostFiles;
import io.harvesterhci.vgpu.host.fs.SysfsDirectory;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the USB devices. */
final class UsbBus {
    private static final String DEVICES = "sys/bus/usb/devices";
    private static final Pattern HEX = Pattern.compile("\\p{XDigit}{1,4}");

    private UsbBus() {}

    /** By their names in sysfs. One that cannot be read is being unplugged or reset, and is left out. */
    static Map<String, UsbDevice> read(HostFiles files) {
        Map<String, UsbDevice> devices = new TreeMap<>();
        for (String name : names(files)) {
            observe(files, name).ifPresent(device -> devices.put(name, device));
        }
        return devices;
    }

    private static List<String> names(HostFiles files) {
        try {
            return files.list(DEVICES).stream()
                    .filter(DevicePath.USB_DEVICE.asMatchPredicate())
                    .toList();
        } catch (IOException e) {
            return List.of();
        }
    }

    private static Optional<UsbDevice> observe(HostFiles files, String name) {
        SysfsDirectory directory = new SysfsDirectory(files, DEVICES).child(name);
        try {
            Optional<DevicePath> path = DevicePath.follow(files, directory.path());
            if (path.isEmpty()) {
                return Optional.empty();
            }
            PciAddress controller = path.get().nearestFunction().orElse(null);
            return Optional.of(new UsbDevice(
                    HexFormat.of().toHexDigits((short) hex(directory, "idVendor")),
                    HexFormat.of().toHexDigits((short) hex(directory, "idProduct")),
                    directory.requireNumber("busnum"),
                    directory.requireNumber("devnum"),
                    controller,
                    (controller == null ? controllerName(path.get()) : controller.toString()) + "/"
                            + name.substring(name.indexOf('-') + 1),
                    text(directory, "serial"),
                    text(directory, "product"),
                    classOf(directory, name)));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** The directory above the root hub. */
    private static String controllerName(DevicePath device) {
        DevicePath above = device;
        while (DevicePath.USB_DEVICE.matcher(above.name()).matches()) {
            above = above.parent();
        }
        return above.parent().name();
    }

    private static int classOf(SysfsDirectory directory, String name) throws IOException {
        int own = hex(directory, "bDeviceClass");
        if (own != 0) {
            return own;
        }
        Optional<String> first = directory.list().stream()
                .filter(entry -> entry.startsWith(name + ":"))
                .findFirst();
        return first.isEmpty() ? 0 : hex(directory.child(first.get()), "bInterfaceClass");
    }

    private static int hex(SysfsDirectory directory, String attribute) throws IOException {
        return directory.parse(attribute, text -> {
            if (!HEX.matcher(text).matches()) {
                throw DriverText.unexpected(text, "a hexadecimal number");
            }
            return Integer.parseInt(text, 16);
        });
    }

    /** The device chooses these strings itself. */
    @Nullable
    private static String text(SysfsDirectory directory, String attribute) throws IOException {
        return directory
                .read(attribute)
                .map(Text::line)
                .filter(text -> !text.isEmpty())
                .orElse(null);
    }
}

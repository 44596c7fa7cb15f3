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

/**
 * Reads the USB devices. A device's strings take its lock, which a reset by its VM holds, so they are read once each
 * time it is plugged in. The kernel hands out a bus's 127 numbers in turn, so the next one at that port has another.
 */
final class UsbBus {
    private static final String DEVICES = "sys/bus/usb/devices";
    private static final Pattern HEX = Pattern.compile("\\p{XDigit}{1,4}");

    private final HostFiles files;
    private volatile Map<String, UsbDevice> last = Map.of();

    UsbBus(HostFiles files) {
        this.files = files;
    }

    /** By their names in sysfs. One that cannot be read is being unplugged, and is left out. */
    Map<String, UsbDevice> read() {
        List<String> names;
        try {
            names = files.list(DEVICES);
        } catch (IOException e) {
            // That is no sign that any was unplugged.
            return last;
        }
        Map<String, UsbDevice> devices = new TreeMap<>();
        names.stream()
                .filter(DevicePath.USB_DEVICE.asMatchPredicate())
                .forEach(name -> observe(name).ifPresent(device -> devices.put(name, device)));
        last = devices;
        return devices;
    }

    private Optional<UsbDevice> observe(String name) {
        SysfsDirectory directory = new SysfsDirectory(files, DEVICES).child(name);
        try {
            String vendor = HexFormat.of().toHexDigits((short) hex(directory, "idVendor"));
            String product = HexFormat.of().toHexDigits((short) hex(directory, "idProduct"));
            int number = directory.requireNumber("devnum");
            UsbDevice known = last.get(name);
            // A device appears before its interfaces, and may have no class until then.
            if (known != null
                    && known.number() == number
                    && known.usbId().equals(vendor + ":" + product)
                    && known.classCode() != 0) {
                return Optional.of(known);
            }
            DevicePath path = DevicePath.require(files, directory.path());
            PciAddress controller = path.nearestFunction().orElse(null);
            String ports = name.substring(name.indexOf('-') + 1);
            return Optional.of(new UsbDevice(
                    vendor,
                    product,
                    directory.requireNumber("busnum"),
                    number,
                    controller,
                    (controller == null ? controllerName(path) : controller.toString()) + "/" + ports,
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

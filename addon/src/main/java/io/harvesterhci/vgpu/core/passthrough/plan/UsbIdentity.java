package io.harvesterhci.vgpu.core.passthrough.plan;

import io.harvesterhci.vgpu.core.passthrough.state.UsbDevice;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * What an object remembers of its USB device.
 *
 * @param port null until the agent has seen the device, as in an object of pcidevices, which knows only its path
 */
public record UsbIdentity(
        String objectName,
        String usbId,
        @Nullable String serial,
        @Nullable String port,
        @Nullable String devicePath) {
    /** The surest first. Cheap devices of one make often share a serial number, so the port decides among them. */
    private static final List<BiPredicate<UsbIdentity, UsbDevice>> RULES = List.of(
            (known, device) -> device.port().equals(known.port) && Objects.equals(device.serial(), known.serial),
            (known, device) -> known.serial != null && known.serial.equals(device.serial()),
            (known, device) -> known.port == null && device.devicePath().equals(known.devicePath));

    /** The device of each object that has one, by the object's name. Earlier objects choose first. */
    public static Map<String, UsbDevice> match(List<UsbIdentity> objects, List<UsbDevice> devices) {
        Map<String, UsbDevice> matched = new HashMap<>();
        for (BiPredicate<UsbIdentity, UsbDevice> rule : RULES) {
            for (UsbIdentity known : objects) {
                known.candidates(devices, matched).stream()
                        .filter(device -> rule.test(known, device))
                        .findFirst()
                        .ifPresent(device -> matched.putIfAbsent(known.objectName, device));
            }
        }
        // A path does not outlast a reboot. The only device of a model is still the one that its object meant.
        for (UsbIdentity known : objects) {
            List<UsbDevice> candidates = known.candidates(devices, matched);
            if (known.port == null && candidates.size() == 1) {
                matched.putIfAbsent(known.objectName, candidates.get(0));
            }
        }
        return matched;
    }

    private List<UsbDevice> candidates(List<UsbDevice> devices, Map<String, UsbDevice> matched) {
        return devices.stream()
                .filter(device -> device.usbId().equals(usbId) && !matched.containsValue(device))
                .toList();
    }
}

package io.harvesterhci.vgpu.host.kernel;

import io.harvesterhci.vgpu.core.device.PciAddress;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * A kernel event that may concern a device. It only brings a look forward, so nothing in it has to be true.
 *
 * @param function the PCI function that it is about, or that is nearest above its mdev or USB device
 */
public record Uevent(PciAddress function, Subject subject) {
    /** What has come, gone or changed drivers. */
    public enum Subject {
        MDEV,
        NVIDIA_FUNCTION,
        OTHER_DEVICE
    }

    /** Takes a datagram of {@code KEY=value} strings, each ended by a zero byte. Empty for other buses. */
    public static Optional<Uevent> parse(String datagram) {
        Map<String, String> values = new HashMap<>();
        for (String pair : datagram.split("\0", -1)) {
            String[] parts = pair.split("=", 2);
            if (parts.length == 2) {
                values.put(parts[0], parts[1]);
            }
        }
        return subjectOf(values)
                .flatMap(subject -> Arrays.stream(
                                values.getOrDefault("DEVPATH", "").split("/", -1))
                        .flatMap(name -> PciAddress.parse(name).stream())
                        .reduce((bridge, below) -> below)
                        .map(function -> new Uevent(function, subject)));
    }

    public boolean concernsGpuAt(PciAddress gpu) {
        return subject != Subject.OTHER_DEVICE && function.isOnBusOf(gpu);
    }

    /** Whether a GPU may have come, gone or changed drivers, and not merely one of its many virtual functions. */
    public boolean mayBeGpu() {
        return subject == Subject.NVIDIA_FUNCTION && function.function() == 0;
    }

    public boolean concernsPassthrough() {
        return subject == Subject.OTHER_DEVICE || mayBeGpu();
    }

    private static Optional<Subject> subjectOf(Map<String, String> values) {
        if (values.getOrDefault("PCI_ID", "").toLowerCase(Locale.ROOT).startsWith("10de:")) {
            return Optional.of(Subject.NVIDIA_FUNCTION);
        }
        return switch (values.getOrDefault("SUBSYSTEM", "")) {
            case "mdev" -> Optional.of(Subject.MDEV);
            case "pci", "usb" -> Optional.of(Subject.OTHER_DEVICE);
            default -> Optional.empty();
        };
    }
}

package io.harvesterhci.vgpu.host.devices;

import io.harvesterhci.vgpu.core.device.PciAddress;
import io.harvesterhci.vgpu.host.fs.HostFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** A device's directory below {@code sys/devices}, whose path names all that the device is plugged into. */
record DevicePath(List<String> names) {
    static final Pattern USB_DEVICE = Pattern.compile("[0-9]+-[0-9]+(\\.[0-9]+)*");

    /** Where a link leads. Empty if it is absent. */
    static Optional<DevicePath> follow(HostFiles files, String link) throws IOException {
        return files.linkTarget(link).map(target -> new DevicePath(resolve(link, target)));
    }

    static DevicePath require(HostFiles files, String link) throws IOException {
        return follow(files, link).orElseThrow(() -> new IOException("/" + link + ": missing"));
    }

    private static List<String> resolve(String link, String target) {
        String path = target.startsWith("/") ? target : link + "/../" + target;
        List<String> names = new ArrayList<>();
        for (String name : path.split("/", -1)) {
            if (name.equals("..") && !names.isEmpty()) {
                names.remove(names.size() - 1);
            } else if (!name.isEmpty() && !name.equals(".") && !name.equals("..")) {
                names.add(name);
            }
        }
        return names;
    }

    String name() {
        return names.isEmpty() ? "" : names.get(names.size() - 1);
    }

    DevicePath parent() {
        return new DevicePath(names.subList(0, Math.max(0, names.size() - 1)));
    }

    /** From the root down. */
    List<PciAddress> functions() {
        return names.stream().flatMap(name -> PciAddress.parse(name).stream()).toList();
    }

    Optional<PciAddress> nearestFunction() {
        return functions().stream().reduce((upper, lower) -> lower);
    }

    /** By its name in sysfs, such as {@code 3-2.1}. */
    Optional<String> nearestUsbDevice() {
        return names.stream()
                .dropWhile(name -> !name.startsWith("usb"))
                .filter(USB_DEVICE.asMatchPredicate())
                .reduce((upper, lower) -> lower);
    }

    boolean isPluggedIn() {
        return nearestFunction().isPresent() || nearestUsbDevice().isPresent();
    }

    @Override
    public String toString() {
        return String.join("/", names);
    }
}

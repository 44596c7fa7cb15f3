package io.harvesterhci.vgpu.lab.simulator;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The node's USB controller. It numbers the devices in its ports as they come. */
final class UsbController extends PciDevice {
    static final int PORTS = 8;
    static final List<String> DRIVERS = List.of("hub", "usb", "usbfs", "usbhid");

    private static final Pattern PORT = Pattern.compile("1-[1-" + PORTS + "]");
    private static final int LAST_NUMBER = 127;

    /** What the next boot finds: by port, a key's serial number, or for a mouse an empty one. */
    final SortedMap<String, String> atNextBoot;

    private final SortedMap<String, String> plugged;
    private final SortedMap<String, UsbDevice> devices = new TreeMap<>();
    private final UsbDevice rootHub;
    private int lastNumber;

    UsbController(PciFunction function, Map<String, String> serialsByPort) {
        super(function, new PciIds("8086", "8d31", "0c0330"), 0, "xhci_hcd");
        plugged = new TreeMap<>(serialsByPort);
        atNextBoot = new TreeMap<>(serialsByPort);
        rootHub = new UsbDevice(UsbDevice.Model.ROOT_HUB, function.path(), "usb1", function.address(), 1);
    }

    /** Those in its ports. */
    Stream<UsbDevice> devices() {
        return devices.values().stream();
    }

    Stream<UsbDevice> withRootHub() {
        return isOnHostDriver() ? Stream.concat(Stream.of(rootHub), devices()) : Stream.empty();
    }

    Optional<UsbDevice> find(String id) {
        return devices()
                .filter(device -> device.port.equals(id) || device.id().equals(id))
                .findFirst();
    }

    void plug(Machine machine, String port, String serial) {
        requireFree(plugged, port);
        plugged.put(port, serial);
        atNextBoot.put(port, serial);
        if (isOnHostDriver()) {
            enumerate(machine, port, serial);
        }
        machine.changed("usb plug " + port);
    }

    void unplug(Machine machine, String port) {
        serialAt(plugged, port);
        plugged.remove(port);
        atNextBoot.remove(port);
        Optional.ofNullable(devices.remove(port)).ifPresent(device -> device.announceDeparture(machine));
        machine.changed("usb unplug " + port);
    }

    void replug(Machine machine, String port, String newPort) {
        String serial = serialAt(plugged, port);
        if (!newPort.equals(port)) {
            requireFree(plugged, newPort);
        }
        unplug(machine, port);
        plug(machine, newPort, serial);
    }

    void moveWhileOff(Machine machine, String port, @Nullable String newPort) {
        String serial = serialAt(atNextBoot, port);
        if (newPort != null) {
            requireFree(atNextBoot, newPort);
            atNextBoot.put(newPort, serial);
        }
        atNextBoot.remove(port);
        machine.changed("usb move " + port + " " + (newPort == null ? "none" : newPort));
    }

    @Override
    void checkIdle(Machine machine, String cause) {
        devices().toList().forEach(device -> device.checkIdle(machine, cause));
        super.checkIdle(machine, cause);
    }

    @Override
    void start(Machine machine) {
        lastNumber = 1;
        rootHub.announceArrival(machine);
        plugged.forEach((port, serial) -> enumerate(machine, port, serial));
    }

    @Override
    void stop(Machine machine) {
        devices().forEach(device -> device.announceDeparture(machine));
        devices.clear();
        rootHub.announceDeparture(machine);
    }

    @Override
    void fillOwn(Directory directory, Machine machine) {
        if (isOnHostDriver()) {
            directory.directory(rootHub.port, hub -> {
                rootHub.fill(hub);
                devices().forEach(device -> hub.directory(device.port, device::fill));
            });
        }
    }

    /** The kernel counts on from the last number, and starts again when they run out. */
    private void enumerate(Machine machine, String port, String serial) {
        do {
            lastNumber = lastNumber == LAST_NUMBER ? 2 : lastNumber + 1;
        } while (find("1:" + lastNumber).isPresent());
        UsbDevice.Model model = serial.isEmpty() ? UsbDevice.Model.MOUSE : UsbDevice.Model.KEY;
        UsbDevice device = new UsbDevice(model, rootHub.path(), port, serial, lastNumber);
        devices.put(port, device);
        device.announceArrival(machine);
    }

    private static String serialAt(Map<String, String> ports, String port) {
        return Optional.ofNullable(ports.get(port))
                .orElseThrow(() -> new IllegalArgumentException("there is no USB device at " + port));
    }

    private static void requireFree(Map<String, String> ports, String port) {
        if (!PORT.matcher(port).matches() || ports.containsKey(port)) {
            throw new IllegalArgumentException("\"" + port + "\" is no free port among 1-1 to 1-" + PORTS);
        }
    }
}

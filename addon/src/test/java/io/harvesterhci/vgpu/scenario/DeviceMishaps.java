package io.harvesterhci.vgpu.scenario;

import io.harvesterhci.vgpu.lab.faults.Devices;
import io.harvesterhci.vgpu.lab.faults.Dice;
import io.harvesterhci.vgpu.lab.faults.Vandal;
import io.harvesterhci.vgpu.lab.simulator.HostDevices;
import io.harvesterhci.vgpu.lab.simulator.NvidiaHost;
import java.util.Optional;
import java.util.function.Predicate;

/** What befalls the disks, NICs and USB devices in a {@link History}. A fault that lasts returns what ends it. */
record DeviceMishaps(Stage stage, Dice dice) {
    private static final Runnable NOTHING = () -> {};

    /** It comes back in its own port, or in another. */
    Runnable replug() {
        return dice.any(devices().usb())
                .<Runnable>map(usb -> {
                    simulator().unplugUsb(usb.port());
                    int port = Integer.parseInt(usb.port().substring("1-".length()));
                    String next = dice.oneIn(2) ? usb.port() : "1-" + (port > 4 ? port - 4 : port + 4);
                    return () -> simulator().plugUsb(next, usb.serial());
                })
                .orElse(NOTHING);
    }

    void unbind() {
        dice.any(simulator().passedThrough()).ifPresent(address -> stage.world.host.bind(address, null));
    }

    Runnable mount() {
        return oneOn("nvme")
                .<Runnable>map(drive -> {
                    simulator().mount(drive, Vandal.MOUNT_POINT);
                    return () -> simulator().unmount(drive);
                })
                .orElse(NOTHING);
    }

    /** A reboot ends that too, and takes the VF away for a while. */
    Runnable bond() {
        NvidiaHost boot = stage.world.host;
        return oneOn("ixgbevf")
                .<Runnable>map(vf -> {
                    simulator().bond(vf, Vandal.NETWORK);
                    return () -> new HostDevices(boot).bond(vf, null);
                })
                .orElse(NOTHING);
    }

    Predicate<String> pathsOfOne() {
        String address = dice.pick(devices().functions().stream()
                        .filter(function ->
                                function.isFitted() || !function.use().isEmpty())
                        .toList())
                .address();
        stage.tell("unreadable: " + address);
        return path -> path.contains(address);
    }

    private Optional<String> oneOn(String driver) {
        return dice.any(devices().functions().stream()
                .filter(function -> function.driver().equals(driver))
                .map(Devices.Function::address)
                .toList());
    }

    private Devices devices() {
        return stage.hosts().get(0).devices();
    }

    private HostDevices simulator() {
        return stage.world.passthrough.simulator();
    }
}

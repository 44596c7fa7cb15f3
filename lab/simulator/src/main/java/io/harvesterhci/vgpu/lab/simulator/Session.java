package io.harvesterhci.vgpu.lab.simulator;

import static java.util.stream.Collectors.joining;

import io.harvesterhci.vgpu.lab.simulator.NvidiaHost.DriverState;
import io.harvesterhci.vgpu.lab.simulator.NvidiaHost.Kernel;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The commands of one open handle on the control file. Devices that it opened stay open until it is closed. */
final class Session implements AutoCloseable {
    private static final String USAGE = """
            sriov-manage -e|-d ADDRESS|ALL
            nvidia-smi ARGUMENT...
            driver stopped|starting|ready
            fault FAULT on|off
            quirk QUIRK [on|off]
            kernel default|mdev|vendor-vfio
            bind ADDRESS DRIVER|none
            plug|unplug ADDRESS
            pull|refit ADDRESS
            link ADDRESS on|off
            xid ADDRESS CODE
            fall ADDRESS [no-xid]
            vgpus
            inventory
            remove UUID|ADDRESS
            linger VM on|off
            instances|mode ADDRESS
            open UUID|ADDRESS|PORT|BUS:DEVICE VM
            lost
            modprobe MODULE
            ip -json link show dev NAME
            ip link set dev NAME vf NUMBER [mac ADDRESS] [trust on|off]
            devices
            usb-plug PORT [SERIAL]
            usb-unplug PORT
            usb-replug PORT [PORT]
            usb-move-while-off PORT PORT|none
            mount ADDRESS DIRECTORY
            unmount ADDRESS
            bond ADDRESS NETWORK|none
            renumber ADDRESS MODEL
            merge-groups ADDRESS ADDRESS
            split-groups
            """;

    private record Opened(String id, String vm, Runnable closer) {}

    private enum Switch {
        ON,
        OFF
    }

    private enum FallOption {
        NO_XID
    }

    private final NvidiaHost host;
    private final HostDevices devices;
    private final SriovManage script;
    private final List<Opened> opened = new ArrayList<>();

    Session(NvidiaHost host, SriovManage script) {
        this.host = host;
        this.devices = new HostDevices(host);
        this.script = script;
    }

    Reply run(String line) {
        List<String> words = List.of(line.strip().split("\\s+", -1));
        List<String> arguments = words.subList(1, words.size());
        String form = words.get(0) + "/" + arguments.size();
        try {
            return switch (words.get(0)) {
                case "sriov-manage" -> script.run(arguments);
                case "nvidia-smi" -> new NvidiaSmi(host).run(arguments);
                case "modprobe", "nsenter", "ip" -> new HostPrograms(host).run(words);
                default -> answer(form, arguments);
            };
        } catch (IllegalArgumentException | Errno e) {
            return new Reply(1, e.getMessage() + "\n");
        }
    }

    @Override
    public void close() {
        opened.forEach(each -> each.closer().run());
    }

    private Reply answer(String form, List<String> arguments) throws Errno {
        Stream<String> lines = switch (form) {
            case "vgpus/0" -> host.vgpus().entrySet().stream().map(vgpu -> vgpu.getKey() + "=" + vgpu.getValue());
            case "inventory/0" -> host.inventory().stream();
            case "devices/0" -> devices.inventory().stream();
            case "instances/1" -> host.instances(arguments.get(0)).stream();
            case "mode/1" -> Stream.of(host.mode(arguments.get(0)));
            case "quirk/1" ->
                Stream.of(host.persistent().quirks().contains(constant(Quirk.class, arguments.get(0))) ? "on" : "off");
            // A VM outlives the loss of a USB device.
            case "lost/0" ->
                opened.stream()
                        .filter(each -> !UsbDevice.ID.matcher(each.id()).matches())
                        .filter(each -> !host.isOpenIn(each.id(), each.vm()))
                        .map(Opened::id);
            default -> {
                act(form, arguments);
                yield Stream.empty();
            }
        };
        return new Reply(0, lines.map(line -> line + "\n").collect(joining()));
    }

    private void act(String form, List<String> arguments) throws Errno {
        String first = arguments.isEmpty() ? "" : arguments.get(0);
        String second = arguments.size() < 2 ? "" : arguments.get(1);
        switch (form) {
            case "driver/1" -> host.setDriver(constant(DriverState.class, first));
            case "fault/2" -> host.setFault(constant(Fault.class, first), isOn(second));
            case "quirk/2" -> host.setQuirk(constant(Quirk.class, first), isOn(second));
            case "kernel/1" -> host.setNextKernel(constant(Kernel.class, first));
            case "bind/2" -> host.bind(first, orNone(second));
            case "plug/1" -> host.setOnBus(first, true);
            case "unplug/1" -> host.setOnBus(first, false);
            case "pull/1", "refit/1" -> host.setPulled(first, form.equals("pull/1"));
            case "link/2" -> host.setLink(first, isOn(second));
            case "xid/2" -> host.xid(first, xidCode(second));
            case "fall/1" -> host.fallOffBus(first, true);
            case "fall/2" -> host.fallOffBus(first, constant(FallOption.class, second) != FallOption.NO_XID);
            case "remove/1" -> host.removeAsOutsider(first);
            case "linger/2" -> host.setLingering(first, isOn(second));
            case "open/2" -> opened.add(new Opened(first, second, host.open(first, second)));
            default -> actOnDevices(form, first, second);
        }
    }

    private void actOnDevices(String form, String first, String second) {
        switch (form) {
            case "usb-plug/1" -> devices.plugUsb(first, null);
            case "usb-plug/2" -> devices.plugUsb(first, second);
            case "usb-unplug/1" -> devices.unplugUsb(first);
            case "usb-replug/1" -> devices.replugUsb(first, first);
            case "usb-replug/2" -> devices.replugUsb(first, second);
            case "usb-move-while-off/2" -> devices.moveUsbWhileOff(first, orNone(second));
            case "mount/2" -> devices.mount(first, second);
            case "unmount/1" -> devices.unmount(first);
            case "bond/2" -> devices.bond(first, orNone(second));
            case "renumber/2" -> devices.renumber(first, second);
            case "merge-groups/2" -> devices.mergeGroups(first, second);
            case "split-groups/0" -> devices.splitGroups();
            default -> throw new IllegalArgumentException("the commands are:\n" + USAGE.stripTrailing());
        }
    }

    private static @Nullable String orNone(String word) {
        return word.equals("none") ? null : word;
    }

    private static int xidCode(String word) {
        if (!word.matches("[0-9]{1,4}")) {
            throw new IllegalArgumentException("\"" + word + "\" is no XID, such as 79");
        }
        return Integer.parseInt(word);
    }

    private static boolean isOn(String word) {
        return constant(Switch.class, word) == Switch.ON;
    }

    private static <E extends Enum<E>> E constant(Class<E> type, String word) {
        Map<String, E> byWord = new TreeMap<>();
        for (E constant : type.getEnumConstants()) {
            byWord.put(constant.name().toLowerCase(Locale.ROOT).replace('_', '-'), constant);
        }
        return Optional.ofNullable(byWord.get(word))
                .orElseThrow(() -> new IllegalArgumentException(
                        "\"" + word + "\" is not one of " + String.join(", ", byWord.keySet())));
    }
}

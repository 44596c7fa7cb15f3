package io.harvesterhci.vgpu.lab.simulator;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a person can do to a host's disks, NICs and USB devices in one boot, and what a checker can ask about them. A
 * wrong address or port is an {@link IllegalArgumentException}.
 */
public final class HostDevices {
    public static final String SYSTEM_DISK = "0000:03:00.0";
    public static final String MANAGEMENT_NIC = "0000:04:00.0";
    public static final String USB_CONTROLLER = "0000:00:13.0";

    private static final Pattern NETWORK = Pattern.compile("[a-z0-9-]{1,12}");

    /** A NIC's VF. The MAC address is empty unless one was set. */
    public record Vf(String address, String mac, boolean trusted) {}

    private final NvidiaHost host;
    private final Machine machine;
    private final Board board;

    public HostDevices(NvidiaHost host) {
        this.host = host;
        this.machine = host.machine;
        this.board = machine.board;
    }

    /** Plugs in a key that has this serial number, or with null a mouse that has none. */
    public void plugUsb(String port, @Nullable String serial) {
        change(() -> board.usb.plug(machine, port, requireNonNullElse(serial, "")));
    }

    /** A VM that has the device loses it, and runs on. */
    public void unplugUsb(String port) {
        change(() -> board.usb.unplug(machine, port));
    }

    /** The device gets a new number, even in the same port. */
    public void replugUsb(String port, String newPort) {
        change(() -> board.usb.replug(machine, port, newPort));
    }

    /** The next boot finds the device in another port, or with null in none. */
    public void moveUsbWhileOff(String port, @Nullable String newPort) {
        change(() -> board.usb.moveWhileOff(machine, port, newPort));
    }

    /** Mounts an NVMe drive until the next boot. */
    public void mount(String address, String mountPoint) {
        change(() -> {
            NvmeDrive drive = onHost(board.at(address, NvmeDrive.class, "NVMe drive"));
            drive.mounts.put(mountPoint, drive.disk);
            machine.changed("mount " + address + " " + mountPoint);
        });
    }

    public void unmount(String address) {
        change(() -> {
            board.at(address, NvmeDrive.class, "NVMe drive").mounts.clear();
            machine.changed("unmount " + address);
        });
    }

    /** Puts a NIC or a VF into the bond NETWORK-bo under NETWORK-br until the next boot, or with null takes it out. */
    public void bond(String address, @Nullable String network) {
        if (network != null && !NETWORK.matcher(network).matches()) {
            throw new IllegalArgumentException("\"" + network + "\" is no cluster network, such as data");
        }
        change(() -> {
            onHost(board.at(address, NetFunction.class, "NIC")).network = network;
            machine.changed("bond " + address + " " + requireNonNullElse(network, "none"));
        });
    }

    /**
     * Adds a card, which from the next boot on has this address. The card that had it stays behind its bridge and gets
     * the next bus, and so on until one is free. GPUs keep theirs.
     */
    public void renumber(String address, String model) {
        change(() -> {
            if (!board.hasSlot(address) || !Slots.takes(model) || board.addedCards.size() == Slots.PER_KIND) {
                throw new IllegalArgumentException("up to " + Slots.PER_KIND
                        + " NICs, nvme or radeon can be added, each at the address of another");
            }
            board.addedCards.add(address + " " + model);
            machine.changed("renumber " + address + " " + model);
        });
    }

    /** From the next boot on, two functions share an IOMMU group. */
    public void mergeGroups(String address, String other) {
        change(() -> {
            board.mergedGroups.add(device(address).id() + " " + device(other).id());
            machine.changed("merge " + address + " " + other);
        });
    }

    /** Undoes every merge from the next boot on. */
    public void splitGroups() {
        change(() -> {
            board.mergedGroups.clear();
            machine.changed("split");
        });
    }

    /** Writes to a NIC's {@code sriov_numvfs}. */
    public void setVfCount(String nic, int count) throws Errno {
        synchronized (host) {
            board.at(nic, Nic.class, "NIC").writeVfCount(machine, String.valueOf(count));
        }
    }

    /** Sets a VF as a person would, so that the journal can tell who did. */
    public void setVf(String address, String mac, boolean trusted) {
        change(() -> board.at(address, NicVf.class, "VF").set(machine, mac, trusted, "an outsider"));
    }

    /** Empty if it has none. */
    public String driverOf(String address) {
        return ask(() -> requireNonNullElse(device(address).driver, ""));
    }

    /** Its {@code driver_override}, or empty. */
    public String overrideOf(String address) {
        return ask(() -> requireNonNullElse(device(address).override, ""));
    }

    /** The addresses of the functions that vfio-pci has, in their order. */
    public List<String> passedThrough() {
        return ask(() -> machine.devices()
                .filter(PciDevice::isOnVfio)
                .map(PciDevice::id)
                .sorted()
                .toList());
    }

    public List<Vf> vfsOf(String nic) {
        return ask(() -> board.at(nic, Nic.class, "NIC").vfs().stream()
                .map(vf -> new Vf(vf.id(), vf.assignedMac.equals(NicVf.NO_MAC) ? "" : vf.assignedMac, vf.trusted))
                .toList());
    }

    /** The device nodes of USB devices and IOMMU groups, such as {@code /dev/bus/usb/001/002}. */
    public List<String> nodes() {
        return ask(() -> Stream.concat(
                        board.usb.withRootHub().map(device -> device.node(machine)),
                        host.vfioGroups().stream().map(group -> "/dev/vfio/" + group))
                .toList());
    }

    /** The text of the files about mounts, swap and routes, by paths such as {@code proc/1/mountinfo}. */
    public Map<String, String> procFiles() {
        return ask(() -> ProcFiles.of(board));
    }

    /**
     * All that a checker needs, as lines of words between bars. What is absent is empty.
     *
     * <pre>
     * pci|ADDRESS|VENDOR:DEVICE|DRIVER|OVERRIDE|GROUP|VM|USE     USE is the host's, such as "mount /oem"
     * nic|ADDRESS|INTERFACE|VFS
     * vf|NIC|ADDRESS|MAC|TRUST
     * usb|PORT|BUS:DEVICE|SERIAL|VM
     * </pre>
     */
    public List<String> inventory() {
        return ask(() -> Stream.of(
                        machine.devices().sorted(comparing(PciDevice::id)).map(this::describe),
                        board.all(Nic.class)
                                .map(nic -> line(
                                        "nic", nic.id(), nic.name, nic.vfs().size())),
                        board.all(Nic.class)
                                .flatMap(nic -> vfsOf(nic.id()).stream()
                                        .map(vf -> line("vf", nic.id(), vf.address(), vf.mac(), vf.trusted()))),
                        board.usb.devices().map(usb -> line("usb", usb.port, usb.id(), usb.serial, usb.vm())))
                .flatMap(lines -> lines)
                .toList());
    }

    private String describe(PciDevice device) {
        return line(
                "pci",
                device.id(),
                device.ids.pair(),
                requireNonNullElse(device.driver, ""),
                requireNonNullElse(device.override, ""),
                device.group(machine),
                device.vm(),
                device.hostUse().orElse(""));
    }

    private static String line(Object... words) {
        return Stream.of(words).map(String::valueOf).collect(joining("|"));
    }

    private PciDevice device(String address) {
        return machine.device(address)
                .orElseThrow(() -> new IllegalArgumentException("there is no PCI function at " + address));
    }

    private static <T extends PciDevice> T onHost(T device) {
        if (!device.isOnHostDriver()) {
            throw new IllegalArgumentException(device.id() + " is not bound to " + device.hostDriver);
        }
        return device;
    }

    private void change(Runnable change) {
        synchronized (host) {
            change.run();
        }
    }

    private <T> T ask(Supplier<T> question) {
        synchronized (host) {
            return question.get();
        }
    }
}

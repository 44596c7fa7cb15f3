package io.harvesterhci.vgpu.lab.simulator;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;

/** All of a node's devices but its NVIDIA GPUs, in one boot. The host's lock guards it. */
final class Board {
    static final String MANAGEMENT = "mgmt";

    private static final String USB_KEY = "usb-key";
    private static final String USB_MOUSE = "usb-mouse";
    private static final int MANAGEMENT_NIC_INDEX = 2 * Slots.PER_KIND;

    final UsbController usb;
    final Slots slots;
    final List<String> addedCards;
    final List<String> mergedGroups;

    /** But for VFs. */
    private final List<PciDevice> functions = new ArrayList<>();

    private final int boots;
    private final Random random;
    private int interfaces = 1;

    Board(List<String> models, List<Card> gpus, Persistent kept) {
        Fittings fittings = kept.fittings();
        boots = fittings.boots();
        random = new Random(boots);
        addedCards = new ArrayList<>(fittings.addedCards());
        mergedGroups = new ArrayList<>(fittings.mergedGroups());
        slots = new Slots(models, addedCards);
        usb = new UsbController(PciFunction.onRootBus("0000:00:13.0"), boots == 0 ? usbOf(models) : fittings.usb());
        functions.add(usb);
        addBuiltIn();
        gpus.forEach(gpu -> addBridge(gpu.bridge, gpu.device.numaNode));
        for (Slots.Slot slot : slots.all()) {
            addBridge(slot.bridge(), slot.index() % 2);
            if (!kept.pulled().contains(slot.function().address())) {
                functions.addAll(functionsOf(slot));
            }
        }
    }

    static boolean takes(String model) {
        return Slots.takes(model) || model.equals(USB_KEY) || model.equals(USB_MOUSE);
    }

    /** What the kernel and the node's start-up do. */
    void boot(Machine machine) {
        functions.forEach(device -> machine.groups.add(device.path()));
        for (Slots.Slot slot : slots.all()) {
            if (slot.model().equals(Slots.RADEON)) {
                merge(
                        machine,
                        slot.function().address(),
                        slot.function().sibling(1).address());
            }
        }
        functions.forEach(machine.drivers::welcome);
        all(Nic.class).forEach(nic -> nic.addVfs(machine, nic.model.sriov().atBoot()));
        mergedGroups.stream().map(pair -> pair.split(" ", 2)).forEach(pair -> merge(machine, pair[0], pair[1]));
    }

    Stream<PciDevice> devices() {
        return functions.stream().flatMap(device -> Stream.concat(Stream.of(device), device.vfs().stream()));
    }

    <T extends PciDevice> Stream<T> all(Class<T> kind) {
        return devices().toList().stream().filter(kind::isInstance).map(kind::cast);
    }

    <T extends PciDevice> T at(String address, Class<T> kind, String noun) {
        return all(kind)
                .filter(device -> device.id().equals(address))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("there is no " + noun + " at " + address));
    }

    /** The NICs and VFs that the host's drivers have. */
    Stream<NetFunction> interfaces() {
        return all(NetFunction.class).filter(PciDevice::isOnHostDriver);
    }

    Stream<BlockDevice> blockDevices() {
        return Stream.concat(
                Stream.of(SystemDisk.ROOT), all(DiskController.class).flatMap(DiskController::blockDevices));
    }

    boolean hasSlot(String address) {
        return slots.all().stream().anyMatch(slot -> slot.function().address().equals(address));
    }

    int nextInterfaceIndex() {
        return ++interfaces;
    }

    /** Others in each boot, and the same in each run. */
    String randomMac() {
        byte[] bytes = new byte[5];
        random.nextBytes(bytes);
        return "d6:" + HexFormat.ofDelimiter(":").formatHex(bytes);
    }

    Fittings fittings() {
        return new Fittings(boots + 1, List.copyOf(addedCards), List.copyOf(mergedGroups), Map.copyOf(usb.atNextBoot));
    }

    /** Like most servers, it has a display controller that is not NVIDIA's. */
    private void addBuiltIn() {
        functions.add(
                new PciDevice(PciFunction.onRootBus("0000:00:00.0"), new PciIds("8086", "2f00", "060000"), 0, null));
        functions.add(new PciDevice(
                PciFunction.onRootBus("0000:00:1c.0"), new PciIds("102b", "0533", "030000"), 0, "mgag200"));
        addBridge("0000:00:01.0", 0);
        functions.add(new SystemDisk(PciFunction.behind("0000:00:01.0", 0x03)));
        addBridge("0000:00:02.0", 0);
        Nic management = new Nic(PciFunction.behind("0000:00:02.0", 0x04), MANAGEMENT_NIC_INDEX, NicModel.X520, "eno1");
        management.network = MANAGEMENT;
        functions.add(management);
    }

    private void addBridge(String address, int numaNode) {
        functions.add(new PciDevice(
                PciFunction.onRootBus(address), new PciIds("8086", "2f04", "060400"), numaNode, PciDrivers.BRIDGE));
    }

    private static List<PciDevice> functionsOf(Slots.Slot slot) {
        PciFunction first = slot.function();
        int numaNode = slot.index() % 2;
        return switch (slot.model()) {
            case Slots.NVME -> List.of(new NvmeDrive(first, slot.index()));
            case Slots.RADEON ->
                List.of(
                        new PciDevice(first, new PciIds("1002", "67df", "030000"), numaNode, "amdgpu"),
                        new PciDevice(
                                first.sibling(1), new PciIds("1002", "aaf0", "040300"), numaNode, "snd_hda_intel"));
            default ->
                List.of(new Nic(
                        first, slot.index(), NicModel.named(slot.model()).orElseThrow(), "enp" + slot.bus() + "s0"));
        };
    }

    private static void merge(Machine machine, String one, String other) {
        machine.device(one)
                .ifPresent(first ->
                        machine.device(other).ifPresent(second -> machine.groups.merge(first.path(), second.path())));
    }

    private static Map<String, String> usbOf(List<String> models) {
        Map<String, String> serials = new TreeMap<>();
        for (String model : models) {
            int port = serials.size() + 1;
            if (model.equals(USB_KEY) || model.equals(USB_MOUSE)) {
                serials.put("1-" + port, model.equals(USB_KEY) ? "KEY%04d".formatted(port) : "");
            }
        }
        if (serials.size() > UsbController.PORTS) {
            throw new IllegalArgumentException(
                    "a simulated node takes at most " + UsbController.PORTS + " USB devices");
        }
        return serials;
    }
}

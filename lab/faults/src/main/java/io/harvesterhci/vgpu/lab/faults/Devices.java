package io.harvesterhci.vgpu.lab.faults;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A node's PCI functions, NICs and USB devices, as its simulator shows them. What is absent is "". */
public record Devices(List<Function> functions, List<Nic> nics, List<Usb> usb) {
    public static final String SYSTEM_DISK = "0000:03:00.0";
    public static final String MANAGEMENT_NIC = "0000:04:00.0";

    /** A PCI function, with the VM that has it open and what the host uses it for. */
    public record Function(
            String address, String pciId, String driver, String override, String group, String vm, String use) {
        public boolean isPassedThrough() {
            return driver.equals("vfio-pci");
        }

        /** Whether it is, or belongs to, a NIC, a drive or a graphics card that was fitted for passthrough. */
        public boolean isFitted() {
            return address.matches("0000:.[567]:.*");
        }

        public boolean isDrive() {
            return address.matches("0000:.6:.*");
        }
    }

    /** A NIC, with its VFs by their index. */
    record Nic(String address, String interfaceName, List<Vf> vfs) {}

    /** What its NIC keeps for a VF. */
    record Vf(String address, String mac, boolean trusted) {}

    /** A USB device. Its id is its bus and number, such as {@code 1:2}. */
    public record Usb(String port, String id, String serial, String vm) {
        String path() {
            String[] numbers = id.split(":", -1);
            return "/dev/bus/usb/%03d/%03d".formatted(Integer.parseInt(numbers[0]), Integer.parseInt(numbers[1]));
        }
    }

    /** Takes the lines of the simulator's list of devices. */
    public static Devices of(List<String> lines) {
        Devices devices = new Devices(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        for (String line : lines) {
            String[] words = line.split("\\|", -1);
            switch (words[0]) {
                case "pci" ->
                    devices.functions.add(
                            new Function(words[1], words[2], words[3], words[4], words[5], vmIn(words[6]), words[7]));
                case "nic" -> devices.nics.add(new Nic(words[1], words[2], new ArrayList<>()));
                case "vf" ->
                    devices.nicAt(words[1])
                            .orElseThrow()
                            .vfs()
                            .add(new Vf(words[2], words[3], Boolean.parseBoolean(words[4])));
                case "usb" -> devices.usb.add(new Usb(words[1], words[2], words[3], vmIn(words[4])));
                default -> throw new IllegalArgumentException("no device: " + line);
            }
        }
        return devices;
    }

    Optional<Function> at(String address) {
        return functions.stream()
                .filter(function -> function.address().equals(address))
                .findFirst();
    }

    Optional<Nic> nicAt(String address) {
        return nics.stream().filter(nic -> nic.address().equals(address)).findFirst();
    }

    /** A VM has a whole IOMMU group. */
    boolean isHeld(Function function) {
        return groupOf(function).anyMatch(mate -> !mate.vm().isEmpty());
    }

    /** The function itself too. */
    Stream<Function> groupOf(Function function) {
        return functions.stream().filter(other -> other.group().equals(function.group()));
    }

    private static String vmIn(String word) {
        return word.replace("default_", "");
    }
}

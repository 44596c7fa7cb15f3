package io.harvesterhci.vgpu.lab.simulator;

/** Where a PCI function is. The path is its directory under {@code /sys}. */
record PciFunction(String address, String path) {
    static final String ROOT_BUS = "devices/pci0000:00";

    private static final int FUNCTIONS_PER_DEVICE = 8;

    static PciFunction onRootBus(String address) {
        return new PciFunction(address, ROOT_BUS + "/" + address);
    }

    /** The first function of the card that is behind a bridge. */
    static PciFunction behind(String bridge, int bus) {
        String address = "0000:%02x:00.0".formatted(bus);
        return new PciFunction(address, ROOT_BUS + "/" + bridge + "/" + address);
    }

    static int busOf(String address) {
        return Integer.parseInt(address.split(":", -1)[1], 16);
    }

    /** The directory that its own is in. */
    String parent() {
        return path.substring(0, path.lastIndexOf('/'));
    }

    /** Another function on its bus. */
    PciFunction sibling(int number) {
        String other = "0000:%02x:%02x.%d"
                .formatted(busOf(address), number / FUNCTIONS_PER_DEVICE, number % FUNCTIONS_PER_DEVICE);
        return new PciFunction(other, parent() + "/" + other);
    }
}

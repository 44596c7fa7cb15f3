package io.harvesterhci.vgpu.lab.simulator;

/** What a PCI function says that it is. The subsystem is the vendor's own. */
record PciIds(String vendor, String device, String pciClass, String subsystem) {
    PciIds(String vendor, String device, String pciClass) {
        this(vendor, device, pciClass, "0000");
    }

    String pair() {
        return vendor + ":" + device;
    }

    boolean isBridge() {
        return pciClass.startsWith("0604");
    }
}

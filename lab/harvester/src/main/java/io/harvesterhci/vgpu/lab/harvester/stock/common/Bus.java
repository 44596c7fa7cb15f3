package io.harvesterhci.vgpu.lab.harvester.stock.common;

import java.util.Locale;

/** The ways in which a device reaches a launcher. */
public enum Bus {
    MDEV("MDEV_PCI_RESOURCE_"),
    PCI("PCI_RESOURCE_"),
    USB("USB_RESOURCE_");

    private final String variablePrefix;

    Bus(String variablePrefix) {
        this.variablePrefix = variablePrefix;
    }

    /** The variable that tells a launcher which devices of a resource it has. */
    public String variable(String resource) {
        return variablePrefix + resource.toUpperCase(Locale.ROOT).replaceAll("[/.]", "_");
    }
}

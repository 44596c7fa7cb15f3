package io.harvesterhci.vgpu.kubevirt;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.Locale;
import java.util.Map;

/** The ways in which KubeVirt takes a host device. */
public enum DeviceKind {
    /** A mediated device, named by its UUID and selected by its type's name. */
    MEDIATED("mediatedDevices", "mdevNameSelector", "MDEV_PCI_RESOURCE"),
    /** A PCI function, named by its address and selected by vendor and device id. */
    PCI("pciHostDevices", "pciVendorSelector", "PCI_RESOURCE"),
    /** A USB device, named by its bus and device number, as in {@code 3:2}, and selected by vendor and product id. */
    USB("usb", "selectors", "USB_RESOURCE");

    final String listField;
    final String selectorField;
    private final String variablePrefix;

    DeviceKind(String listField, String selectorField, String variablePrefix) {
        this.listField = listField;
        this.selectorField = selectorField;
        this.variablePrefix = variablePrefix;
    }

    /** The one variable from which virt-launcher learns its devices of a resource. Hyphens stay in its name. */
    public Map<String, String> launcherEnvironment(String resourceName, Collection<String> deviceIds) {
        String name = resourceName.toUpperCase(Locale.ROOT).replace('/', '_').replace('.', '_');
        return Map.of(variablePrefix + "_" + name, deviceIds.stream().sorted().collect(joining(",")));
    }
}

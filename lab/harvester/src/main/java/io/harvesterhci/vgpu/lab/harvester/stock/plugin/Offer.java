package io.harvesterhci.vgpu.lab.harvester.stock.plugin;

import io.harvesterhci.vgpu.lab.harvester.stock.common.Bus;

/** A device for the kubelet. {@code item} stands for it in a launcher's variable, and {@code node} is its file. */
public record Offer(Bus bus, String resource, String id, String item, String node, boolean healthy) {
    public static Offer ofVfio(Bus bus, String resource, String id, String iommuGroup) {
        return new Offer(bus, resource, id, id, "/dev/vfio/" + iommuGroup, true);
    }

    /** Takes a path such as {@code /dev/bus/usb/003/002}. */
    public static Offer ofUsb(String resource, String id, String devicePath, boolean present) {
        String item = devicePath.replaceFirst("^/dev/bus/usb/0*([0-9]+)/0*([0-9]+)$", "$1:$2");
        return new Offer(Bus.USB, resource, id, item, devicePath, present);
    }

    String socketName() {
        String name = bus == Bus.USB ? "usb-" + resource.substring(resource.indexOf('/') + 1) : resource;
        return "kubevirt-" + name.replace('/', '-') + ".sock";
    }
}

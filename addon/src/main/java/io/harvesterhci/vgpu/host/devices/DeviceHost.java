package io.harvesterhci.vgpu.host.devices;

import static java.util.Comparator.comparing;

import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.core.passthrough.state.ClusterUses;
import io.harvesterhci.vgpu.core.passthrough.state.DeviceInventory;
import io.harvesterhci.vgpu.core.passthrough.state.HostUse;
import io.harvesterhci.vgpu.core.passthrough.state.PciFunction;
import io.harvesterhci.vgpu.core.passthrough.state.UsbDevice;
import io.harvesterhci.vgpu.host.fs.HostFiles;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Reads a node's PCI functions and USB devices, and what the host uses them for. Unknown means used. */
public final class DeviceHost {
    private static final String MDEVS = "sys/bus/mdev/devices";
    private static final Map<String, String> CHIPSET_CLASSES =
            Map.of("0600", "a host bridge", "0601", "an ISA bridge", "0604", "a PCI bridge", "0806", "an IOMMU");

    private final HostFiles files;
    private final UsbBus usbBus;

    public DeviceHost(HostFiles files) {
        this.files = files;
        this.usbBus = new UsbBus(files);
    }

    /** Fails only if the PCI bus cannot be listed. */
    public DeviceInventory read(ClusterUses cluster) throws IOException {
        PciBus bus = PciBus.read(files);
        Map<String, UsbDevice> usb = usbBus.read();
        NetworkPorts ports = NetworkPorts.read(files);
        List<PciFunction> functions = bus.functions().stream()
                .map(function -> function.withInterfaces(ports.namesOf(function.address())))
                .toList();
        Uses uses = new Uses(functions, usb);
        findChipset(functions, uses);
        DiskUses.find(files, cluster.longhornDisks(), uses);
        ports.findUses(cluster.uplinks(), uses);
        findMediated(uses);
        findParents(functions, uses);
        return new DeviceInventory(
                functions,
                usb.values().stream().sorted(comparing(UsbDevice::devicePath)).toList(),
                bus.unreadable(),
                uses.pci(),
                uses.usb());
    }

    private static void findChipset(List<PciFunction> functions, Uses uses) {
        for (PciFunction function : functions) {
            String part = CHIPSET_CLASSES.get(function.classId());
            if (part != null) {
                uses.add(function.address(), Uses.host("It is " + part + ", which the host cannot run without."));
            }
        }
    }

    private void findMediated(Uses uses) {
        try {
            for (String uuid : files.list(MDEVS)) {
                DevicePath.follow(files, MDEVS + "/" + uuid)
                        .flatMap(DevicePath::nearestFunction)
                        .ifPresent(address -> uses.add(address, parent("It has vGPUs or other mediated devices.")));
            }
        } catch (IOException e) {
            uses.addToEach(
                    function -> function.classId().startsWith("03"),
                    device -> false,
                    parent("It may have vGPUs: cannot read " + e.getMessage() + "."));
        }
    }

    private static void findParents(List<PciFunction> functions, Uses uses) {
        for (PciFunction function : functions) {
            if (!function.vfs().isEmpty()) {
                uses.add(function.address(), parent("It has virtual functions."));
            } else if (function.isNvidiaGpu() && function.parent() != null) {
                uses.add(function.address(), parent("It is a slot for the vGPUs of " + function.parent() + "."));
            }
        }
    }

    private static HostUse parent(String description) {
        return new HostUse(HostUse.Kind.PARENT, Text.line(description));
    }
}

package io.harvesterhci.vgpu.cli.offline;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.harvesterhci.vgpu.core.device.PciAddress;
import io.harvesterhci.vgpu.core.passthrough.state.DeviceInventory;
import io.harvesterhci.vgpu.core.passthrough.state.HostProtection;
import io.harvesterhci.vgpu.core.passthrough.state.HostUse;
import io.harvesterhci.vgpu.core.passthrough.state.PciFunction;
import io.harvesterhci.vgpu.core.passthrough.state.UsbDevice;
import io.harvesterhci.vgpu.host.ids.DeviceNames;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The output of {@code vgpu inspect --devices}. Its fields are part of the API; unknown values are null. */
record DeviceInspection(List<Inspection.GpuEntry> gpus, List<PciEntry> pci, List<UsbEntry> usb, List<NicEntry> nics) {

    record PciEntry(
            String address,
            @Nullable String pciId,
            @Nullable String classId,
            @Nullable Integer iommuGroup,
            @Nullable Integer numaNode,
            @Nullable String driver,
            @Nullable String parent,
            @Nullable String description,
            @Nullable String resourceName,
            @JsonProperty("protected") @Nullable String protection) {}

    record UsbEntry(
            String devicePath,
            String usbId,
            @Nullable String controller,
            String port,
            @Nullable String serial,
            String classType,
            String description,
            @JsonProperty("protected") @Nullable String protection) {}

    record NicEntry(
            String address,
            @JsonProperty("interface") @Nullable String name,
            String pciId,
            @Nullable String driver,
            int numVFs,
            int totalVFs,
            String description,
            @JsonProperty("protected") @Nullable String protection) {}

    static DeviceInspection of(Inspection gpus, DeviceInventory inventory) {
        HostProtection protection = new HostProtection(inventory, Set.of());
        DeviceNames names = new DeviceNames();
        Map<PciAddress, PciEntry> pci = new TreeMap<>();
        inventory.pci().forEach(function -> pci.put(function.address(), entryOf(function, names, protection)));
        inventory
                .unreadable()
                .forEach((address, cause) -> pci.put(
                        address,
                        new PciEntry(
                                address.toString(), null, null, null, null, null, null, null, null, cause.message())));
        return new DeviceInspection(
                gpus.gpus(),
                List.copyOf(pci.values()),
                inventory.usb().stream()
                        .map(device -> entryOf(device, names, protection))
                        .toList(),
                inventory.pci().stream()
                        .filter(function -> function.classId().startsWith("02") && function.parent() == null)
                        .map(function -> nicEntryOf(function, names, protection))
                        .toList());
    }

    private static PciEntry entryOf(PciFunction function, DeviceNames names, HostProtection protection) {
        return new PciEntry(
                function.address().toString(),
                function.pciId(),
                function.classId(),
                function.iommuGroup(),
                function.numaNode(),
                function.driver(),
                Objects.toString(function.parent(), null),
                names.describe(function),
                names.resourceName(function),
                protection.of(function).map(HostUse::description).orElse(null));
    }

    private static UsbEntry entryOf(UsbDevice device, DeviceNames names, HostProtection protection) {
        return new UsbEntry(
                device.devicePath(),
                device.usbId(),
                Objects.toString(device.controller(), null),
                device.port(),
                device.serial(),
                names.classOf(device),
                names.describe(device),
                protection.of(device).map(HostUse::description).orElse(null));
    }

    private static NicEntry nicEntryOf(PciFunction function, DeviceNames names, HostProtection protection) {
        return new NicEntry(
                function.address().toString(),
                function.interfaces().stream().findFirst().orElse(null),
                function.pciId(),
                function.driver(),
                function.vfs().size(),
                function.totalVfs(),
                names.describe(function),
                protection.of(function).map(HostUse::description).orElse(null));
    }
}

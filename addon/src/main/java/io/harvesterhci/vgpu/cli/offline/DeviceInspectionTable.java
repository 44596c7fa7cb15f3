package io.harvesterhci.vgpu.cli.offline;

import static java.util.stream.Collectors.joining;

import io.harvesterhci.vgpu.cli.output.Table;
import io.harvesterhci.vgpu.core.passthrough.state.PciFunction;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A node's devices for people: a table of each kind that it has, and then why each protected one is so. */
final class DeviceInspectionTable {
    private DeviceInspectionTable() {}

    static String of(DeviceInspection inspection) {
        List<DeviceInspection.PciEntry> pci = inspection.pci().stream()
                .filter(function -> !PciFunction.BRIDGE_CLASS.equals(function.classId()))
                .toList();
        String reasons = Stream.concat(
                        pci.stream().map(function -> reason(function.address(), function.protection())),
                        inspection.usb().stream().map(device -> reason(device.devicePath(), device.protection())))
                .collect(joining());
        return Stream.of(
                        InspectionTable.of(new Inspection(inspection.gpus())),
                        pci.isEmpty() ? "No PCI device found.\n" : pciTable(pci),
                        inspection.usb().isEmpty() ? "" : usbTable(inspection.usb()),
                        inspection.nics().isEmpty() ? "" : nicTable(inspection.nics()),
                        reasons)
                .filter(part -> !part.isEmpty())
                .collect(joining("\n"));
    }

    private static String pciTable(List<DeviceInspection.PciEntry> functions) {
        return new Table<>(functions)
                .column("PCI", DeviceInspection.PciEntry::address)
                .column("PCI ID", DeviceInspection.PciEntry::pciId)
                .column("GROUP", DeviceInspection.PciEntry::iommuGroup)
                .column("DRIVER", DeviceInspection.PciEntry::driver)
                .column("PROTECTED", function -> yesOrNo(function.protection()))
                .column("DESCRIPTION", DeviceInspection.PciEntry::description)
                .text();
    }

    private static String usbTable(List<DeviceInspection.UsbEntry> devices) {
        return new Table<>(devices)
                .column("USB", DeviceInspection.UsbEntry::devicePath)
                .column("USB ID", DeviceInspection.UsbEntry::usbId)
                .column("PORT", DeviceInspection.UsbEntry::port)
                .column("CLASS", DeviceInspection.UsbEntry::classType)
                .column("PROTECTED", device -> yesOrNo(device.protection()))
                .column("DESCRIPTION", DeviceInspection.UsbEntry::description)
                .text();
    }

    private static String nicTable(List<DeviceInspection.NicEntry> nics) {
        return new Table<>(nics)
                .column("NIC", DeviceInspection.NicEntry::address)
                .column("INTERFACE", DeviceInspection.NicEntry::name)
                .column("VFS", nic -> nic.totalVFs() == 0 ? null : nic.numVFs() + " of " + nic.totalVFs())
                .column("PROTECTED", nic -> yesOrNo(nic.protection()))
                .text();
    }

    private static String yesOrNo(@Nullable String protection) {
        return protection == null ? "no" : "yes";
    }

    private static String reason(String device, @Nullable String protection) {
        return protection == null ? "" : device + ": " + protection + "\n";
    }
}

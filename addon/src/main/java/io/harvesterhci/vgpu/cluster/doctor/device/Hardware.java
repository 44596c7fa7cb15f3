package io.harvesterhci.vgpu.cluster.doctor.device;

import static java.util.Objects.requireNonNullElse;

import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.SRIOVNetworkDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDevice;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a device's object says that it is.
 *
 * @param address a PCI address, or the path of a USB device
 * @param id vendor and product, as in {@code 8086:10fb}
 * @param isPlumbing it is a part of the chipset or a USB hub, which nobody looks for
 */
public record Hardware(
        @Nullable String address,
        @Nullable String id,
        @Nullable String description,
        @Nullable String driver,
        @Nullable String iommuGroup,
        @Nullable String resourceName,
        boolean isPlumbing) {
    static final Hardware UNKNOWN = new Hardware(null, null, null, null, null, null, false);

    /** Bridges and system peripherals. */
    private static final Pattern PLUMBING_CLASS = Pattern.compile("0[68]..");

    private static final Set<String> CHIPSET_VENDORS = Set.of("8086", "1022");

    /** Disks, networks, displays, multimedia, co-processors, USB, Fibre Channel, InfiniBand, radios, accelerators. */
    private static final Pattern USEFUL_CLASS = Pattern.compile("0[1-4]..|0b40|0c0[346]|0d..|12..");

    static Hardware of(PCIDevice device) {
        PCIDevice.Status status = device.getStatus();
        if (status == null) {
            return UNKNOWN;
        }
        String classId = requireNonNullElse(status.classId(), "");
        boolean isOfChipset = CHIPSET_VENDORS.contains(requireNonNullElse(status.vendorId(), ""))
                && !USEFUL_CLASS.matcher(classId).matches();
        return new Hardware(
                status.address(),
                idOf(status.vendorId(), status.deviceId()),
                status.description(),
                unlessEmpty(status.kernelDriverInUse()),
                unlessEmpty(status.iommuGroup()),
                unlessEmpty(status.resourceName()),
                isOfChipset || PLUMBING_CLASS.matcher(classId).matches());
    }

    static Hardware of(USBDevice device) {
        USBDevice.Status status = device.getStatus();
        if (status == null) {
            return UNKNOWN;
        }
        return new Hardware(
                status.devicePath(),
                idOf(status.vendorID(), status.productID()),
                status.description(),
                null,
                null,
                unlessEmpty(status.resourceName()),
                "Hub".equals(status.classType()));
    }

    /** pcidevices keeps no PCIDevice for a NIC that has virtual functions. */
    static Hardware of(SRIOVNetworkDevice nic, Optional<PCIDevice> function) {
        Hardware known = function.map(Hardware::of).orElse(UNKNOWN);
        return new Hardware(nic.getSpec().address(), known.id, known.description, known.driver, null, null, false);
    }

    private static @Nullable String idOf(@Nullable String vendor, @Nullable String product) {
        return vendor == null || product == null ? null : vendor + ":" + product;
    }

    private static @Nullable String unlessEmpty(@Nullable String text) {
        return text == null || text.isEmpty() ? null : text;
    }
}

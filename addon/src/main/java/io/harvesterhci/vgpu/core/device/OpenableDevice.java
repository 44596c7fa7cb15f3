package io.harvesterhci.vgpu.core.device;

import org.jspecify.annotations.Nullable;

/**
 * A device as a VM opens it.
 *
 * @param id the kubelet's: the address of a PCI function, the UUID of a mediated device, or a USB device's name
 * @param iommuGroup null where the kernel gave it none; no VM can open it through VFIO then
 * @param openedBy the VM that has it open, if its driver says
 * @param usbPath the file of a USB device
 */
public record OpenableDevice(
        String id,
        @Nullable Integer iommuGroup,
        @Nullable String openedBy,
        @Nullable String usbPath) {
    public OpenableDevice(String id, @Nullable Integer iommuGroup, @Nullable String openedBy) {
        this(id, iommuGroup, openedBy, null);
    }
}

package io.harvesterhci.vgpu.core.passthrough.state;

import io.harvesterhci.vgpu.core.device.KernelDrivers;
import io.harvesterhci.vgpu.core.device.PciAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A PCI function, as observed. The ids have four hexadecimal digits in lower case.
 *
 * @param place where it is plugged in, without the bus numbers that shift when a card is added: the root, then device
 *     and function of each bridge and its own, as in {@code pci0000:00/03.0/00.0}. A VF has its parent's and its index,
 *     as in {@code pci0000:00/03.0/00.0/vf2}
 * @param parent the physical function of a virtual one
 * @param vfs those that exist now, by their index
 * @param totalVfs how many it can have
 * @param interfaces the names of its network interfaces on the host
 */
public record PciFunction(
        PciAddress address,
        String vendorId,
        String deviceId,
        String classId,
        @Nullable Integer iommuGroup,
        @Nullable Integer numaNode,
        @Nullable String driver,
        String place,
        @Nullable PciAddress parent,
        List<PciAddress> vfs,
        int totalVfs,
        List<String> interfaces) {
    public static final String BRIDGE_CLASS = "0604";

    public String pciId() {
        return vendorId + ":" + deviceId;
    }

    /** What tells it from any other function of the node, in this boot and the next. */
    public String identity() {
        return pciId() + " at " + place;
    }

    public PciFunction withInterfaces(List<String> names) {
        return new PciFunction(
                address,
                vendorId,
                deviceId,
                classId,
                iommuGroup,
                numaNode,
                driver,
                place,
                parent,
                vfs,
                totalVfs,
                names);
    }

    /** Takes an identity, or a model alone as {@link #pciId} gives it. */
    public boolean answersTo(String identity) {
        return identity.equals(identity()) || identity.equals(pciId());
    }

    /** Whether this identity is that of one of its virtual functions, which need not exist now. */
    public boolean isParentOf(String identity) {
        return identity.contains(" " + place + "/vf");
    }

    public boolean isBridge() {
        return classId.equals(BRIDGE_CLASS);
    }

    public boolean isNvidiaGpu() {
        return vendorId.equals("10de") && classId.startsWith("03");
    }

    public boolean isSriovNic() {
        return classId.startsWith("02") && totalVfs > 0;
    }

    public boolean isPassedThrough() {
        return KernelDrivers.isPassthrough(driver);
    }
}

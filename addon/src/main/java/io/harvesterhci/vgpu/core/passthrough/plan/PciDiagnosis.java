package io.harvesterhci.vgpu.core.passthrough.plan;

import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.core.device.PciAddress;
import io.harvesterhci.vgpu.core.passthrough.state.DeviceInventory;
import io.harvesterhci.vgpu.core.passthrough.state.HostProtection;
import io.harvesterhci.vgpu.core.passthrough.state.PciFunction;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What one look at the host says against a PCI function. */
public record PciDiagnosis(DeviceInventory inventory) {
    /** Drivers that make no DMA of their own, beside which VFIO lets a VM have the rest of a group. */
    private static final Set<String> HARMLESS_DRIVERS = Set.of("pci-stub", "pcieport");

    /**
     * Why the function that was meant is not at its address. Addresses shift when a card is added.
     *
     * @param identity one that the function {@linkplain PciFunction#answersTo answers to}
     * @param remedy what to do about one that has moved, in words that follow "To use it there,"
     */
    public Optional<Finding> absence(PciAddress address, Optional<String> identity, String remedy) {
        if (inventory.unreadable().containsKey(address)) {
            return Optional.of(inventory.unreadable().get(address));
        }
        Optional<PciFunction> present = inventory.at(address);
        if (present.isPresent() && identity.stream().allMatch(present.get()::answersTo)) {
            return Optional.empty();
        }
        String whereabouts = inventory.pci().stream()
                .filter(function -> identity.equals(Optional.of(function.identity())))
                .map(moved -> "It is now at " + moved.address() + ". To use it there, " + remedy + ".")
                .findFirst()
                .orElse("Put it back, or delete this object.");
        String meant = identity.map(text -> "The device (" + text + ")").orElse("The device");
        return Optional.of(present.map(other -> Reason.DEVICE_CHANGED.because(meant + " has left " + address + ", and "
                        + other.identity() + ", which is there now, is left alone. " + whereabouts))
                .orElseGet(() -> Reason.DEVICE_MISSING.because(meant + " is not at " + address + ". " + whereabouts)));
    }

    /** Why no VM could open it, even if it were bound. */
    public static Optional<Finding> withoutIommu(PciFunction function) {
        return function.iommuGroup() != null
                ? Optional.empty()
                : Optional.of(Reason.NO_IOMMU.because(
                        "The device has no IOMMU group. Switch the IOMMU on, in the node's firmware and kernel."));
    }

    /** The kernel opens a group only if the host drives none of its members. Groups can change with any boot. */
    public Optional<Finding> groupNotViable(PciFunction function, HostProtection protection) {
        List<PciFunction> inTheWay = inventory.groupMatesOf(function).stream()
                .filter(mate ->
                        mate.driver() != null && !mate.isPassedThrough() && !HARMLESS_DRIVERS.contains(mate.driver()))
                .toList();
        if (inTheWay.isEmpty()) {
            return Optional.empty();
        }
        String members = Text.some(inTheWay.stream()
                .map(mate -> mate.address() + " (" + mate.driver() + ")")
                .toList());
        String next = protection
                .of(function)
                .map(use -> use.description() + " Move the card to another slot, or switch ACS on in the firmware.")
                .orElse("Claim the whole group.");
        return Optional.of(Reason.GROUP_NOT_VIABLE.because("No VM can open IOMMU group " + function.iommuGroup()
                + " while the host drives " + members + ". " + next));
    }
}

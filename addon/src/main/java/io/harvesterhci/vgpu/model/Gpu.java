package io.harvesterhci.vgpu.model;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One NVIDIA card, as observed.
 *
 * @param pciId vendor and device, such as {@code 10de:25b6}
 * @param vfCount the virtual functions that are switched on; null for a card without SR-IOV
 * @param fault why the card cannot be read, or has failed
 * @param caveat something amiss that leaves the vGPUs that it has working
 * @param subsystemId in the form of {@code pciId}; it tells apart some models that share one
 */
public record Gpu(
        PciAddress address,
        @Nullable String pciId,
        @Nullable Integer numaNode,
        @Nullable String driver,
        @Nullable Integer vfCount,
        @Nullable HostInterface hostInterface,
        List<Slot> slots,
        @Nullable Finding fault,
        @Nullable Finding caveat,
        @Nullable String subsystemId) {
    public Gpu {
        slots = List.copyOf(slots);
    }

    public Gpu(
            PciAddress address,
            @Nullable String pciId,
            @Nullable Integer numaNode,
            @Nullable String driver,
            @Nullable Integer vfCount,
            @Nullable HostInterface hostInterface,
            List<Slot> slots,
            @Nullable Finding fault,
            @Nullable Finding caveat) {
        this(address, pciId, numaNode, driver, vfCount, hostInterface, slots, fault, caveat, null);
    }

    /** A card of which nothing is known but what is wrong with it. */
    public static Gpu unusable(PciAddress address, Finding fault) {
        return new Gpu(address, null, null, null, null, null, List.of(), fault, null);
    }

    /** The card, which has failed in a way that sysfs does not show. */
    public Gpu failedWith(Finding failure) {
        return outage().isPresent()
                ? this
                : new Gpu(
                        address, pciId, numaNode, driver, vfCount, hostInterface, slots, failure, caveat, subsystemId);
    }

    /** Whether its vGPUs sit on the card itself. It then has slots whether it is enabled or not. */
    public boolean hasNumberedSlots() {
        return hostInterface == HostInterface.MDEV_PF;
    }

    public boolean hasVfs() {
        return !hasNumberedSlots() && (!slots.isEmpty() || (vfCount != null && vfCount > 0));
    }

    /** Whether it surely has no vGPU. */
    public boolean isEmpty() {
        return slots.stream().allMatch(Slot::isEmpty);
    }

    /** Whether it gets an SRIOVGPUDevice. */
    public boolean isShareable() {
        return (vfCount != null || hasNumberedSlots()) && !Drivers.isPassthrough(driver);
    }

    /** Whether sriov-manage has work to do, and would end no vGPU: it rebinds the driver, whichever way it switches. */
    public boolean maySwitchVfs(boolean on) {
        return isReadable() && isShareable() && !hasNumberedSlots() && hasVfs() != on && isEmpty();
    }

    /** Whether what sysfs shows of it is whole. */
    public boolean isReadable() {
        return fault == null || fault.is(Reason.FATAL_XID);
    }

    /** Whether it has left the bus or been given away whole. Not being able to read it is neither. */
    public boolean isGone() {
        return (fault != null && fault.is(Reason.GPU_MISSING)) || Drivers.isPassthrough(driver);
    }

    /** What keeps every vGPU of the card from working. */
    public Optional<Finding> outage() {
        return Optional.ofNullable(fault).or(() -> Drivers.problemWith(driver));
    }

    /** What keeps us from even removing its vGPUs. A failed card may be taken down, since a reset needs that. */
    public Optional<Finding> deadlock() {
        return outage().filter(found -> !found.is(Reason.FATAL_XID));
    }

    /** Whether a VM could use a vGPU in this slot. */
    public boolean isHealthy(Slot slot) {
        return outage().isEmpty() && slot.problem() == null;
    }

    public Optional<Slot> slot(SlotAddress slotAddress) {
        return slots.stream().filter(slot -> slot.address().equals(slotAddress)).findFirst();
    }

    public List<Vgpu> vgpus() {
        return slots.stream().flatMap(slot -> Stream.ofNullable(slot.vgpu())).toList();
    }

    public List<VgpuType> supportedTypes() {
        return slots.stream()
                .flatMap(slot -> slot.supported().stream())
                .distinct()
                .toList();
    }

    /** Whether the driver would make one now. */
    public boolean offers(String typeName) {
        return slots.stream().anyMatch(slot -> slot.creatable(typeName).isPresent());
    }
}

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
 * @param fault why the card cannot be read, or cannot be driven by this version
 */
public record Gpu(
        PciAddress address,
        @Nullable String pciId,
        @Nullable Integer numaNode,
        @Nullable String driver,
        @Nullable Integer vfCount,
        @Nullable HostInterface hostInterface,
        List<Slot> slots,
        @Nullable Finding fault) {
    public Gpu {
        slots = List.copyOf(slots);
    }

    /** A card of which nothing is known but what is wrong with it. */
    public static Gpu unusable(PciAddress address, Finding fault) {
        return new Gpu(address, null, null, null, null, null, List.of(), fault);
    }

    public boolean hasVfs() {
        return !slots.isEmpty() || (vfCount != null && vfCount > 0);
    }

    /** Whether it gets an SRIOVGPUDevice. */
    public boolean isShareable() {
        return vfCount != null && !Drivers.isPassthrough(driver);
    }

    /** Whether sriov-manage has work to do, and would end no vGPU: it rebinds the driver, whichever way it switches. */
    public boolean maySwitchVfs(boolean on) {
        return fault == null
                && isShareable()
                && hasVfs() != on
                && vgpus().isEmpty()
                && slots.stream().noneMatch(Slot::isOpaque);
    }

    /** Whether it has left the bus or been given away whole. Not being able to read it is neither. */
    public boolean isGone() {
        return (fault != null && fault.is(Reason.GPU_MISSING)) || Drivers.isPassthrough(driver);
    }

    /** What keeps every vGPU of the card from working. */
    public Optional<Finding> outage() {
        return Optional.ofNullable(fault).or(() -> Drivers.problemWith(driver));
    }

    /** The first thing that stands between the card and its vGPUs. */
    public Optional<Finding> problem() {
        return outage().or(this::problemWithVfs);
    }

    /** Whether a VM could use a vGPU in this slot. */
    public boolean isHealthy(Slot slot) {
        return outage().isEmpty() && slot.problem() == null;
    }

    public Optional<Slot> slot(PciAddress slotAddress) {
        return slots.stream().filter(slot -> slot.address().equals(slotAddress)).findFirst();
    }

    public List<Vgpu> vgpus() {
        return slots.stream().flatMap(slot -> Stream.ofNullable(slot.vgpu())).toList();
    }

    public List<String> supportedTypeNames() {
        return slots.stream()
                .flatMap(slot -> slot.supported().stream())
                .map(VgpuType::name)
                .distinct()
                .toList();
    }

    private Optional<Finding> problemWithVfs() {
        if (vfCount == null) {
            return Optional.of(Reason.NO_SRIOV.because(
                    "The card shows no SR-IOV capability. Check that its model and display mode support vGPUs."));
        }
        if (!hasVfs()) {
            return Optional.of(Reason.VFS_OFF.because("Its virtual functions are off. Enable its SRIOVGPUDevice."));
        }
        if (slots.size() < vfCount) {
            return Optional.of(Reason.VFS_MISSING.because("Only " + slots.size() + " of " + vfCount
                    + " virtual functions exist. See the kernel log, then disable and enable the GPU."));
        }
        if (supportedTypeNames().isEmpty()) {
            return Optional.of(Reason.NO_TYPES_OFFERED.because("The driver offers no vGPU types. Check that it is the"
                    + " vGPU host driver, that nvidia-vgpu-mgr runs, and that the IOMMU is on."));
        }
        return Optional.empty();
    }
}

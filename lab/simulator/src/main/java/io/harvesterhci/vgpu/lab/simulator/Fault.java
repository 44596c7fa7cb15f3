package io.harvesterhci.vgpu.lab.simulator;

/** A way in which the host can be told to misbehave, until it is told to stop. */
public enum Fault {
    /** sriov-manage exits with 0 and does nothing, as while the driver starts. */
    SCRIPT_LIES,
    /** sriov-manage is refused the card, as while a monitoring tool has it open. */
    SCRIPT_LOCKED_OUT,
    /** sriov-manage dies halfway, and leaves the card with no driver. */
    SCRIPT_DIES,
    /** sriov-manage never ends. */
    SCRIPT_HANGS,
    /** Creating a vGPU fails. */
    CREATE_FAILS,
    /** Creating a vGPU succeeds and does nothing. */
    CREATE_LIES,
    /** A new mdev waits for the driver until this is off, with neither its type nor its group. */
    CREATE_STALLS,
    /** Removing a vGPU fails. */
    REMOVE_FAILS,
    /** A VM keeps its device when the kernel asks for it back, so a removal or an unbind waits until the VM ends. */
    VMS_KEEP_VGPUS,
    /** A write to sysfs waits until this is off. */
    WRITES_BLOCK,
    /** Neither the driver nor {@code /proc} says who has a vGPU open. */
    NO_VM_NAMES,
    /** No PCI function has an IOMMU group. */
    NO_IOMMU,
    /** Nothing has loaded vfio_iommu_type1, until modprobe does. */
    NO_VFIO_MODULES,
    /** modprobe finds no module. */
    MODPROBE_FAILS,
    /** vfio-pci refuses every function as busy. */
    BIND_BUSY,
    /** The host's own driver fails to take a function back, or to take a new VF. */
    HOST_DRIVER_FAILS,
    /** An unbind waits for the driver until this is off, and keeps the function's lock meanwhile. */
    UNBIND_BLOCKS,
    /** nvidia-smi exits with 255. */
    SMI_FAILS,
    /** nvidia-smi never ends. */
    SMI_HANGS,
    /** nvidia-smi prints nonsense, does nothing, and exits with 0. */
    SMI_GARBAGE,
    /** {@code vgpu -shm} is refused even on an empty card. */
    MIXED_SIZE_SWITCH_FAILS,
    /** A card that has a MIG instance has no room for another. */
    SECOND_INSTANCE_FAILS,
    /** No compute instance can be made, so {@code -cgi -C} leaves a GPU instance without one. */
    COMPUTE_INSTANCE_FAILS,
    /** No MIG instance can be destroyed, as while DCGM watches it. */
    INSTANCE_IN_USE,
    /** Sysfs has only the first half of the VFs that {@code sriov_numvfs} counts. */
    SOME_VFS_MISSING,
    /** Sysfs offers no vGPU type. */
    NO_TYPES
}

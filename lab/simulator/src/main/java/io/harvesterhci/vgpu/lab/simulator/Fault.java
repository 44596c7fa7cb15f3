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
    /** Writing to {@code create} fails. */
    CREATE_FAILS,
    /** Writing to {@code create} succeeds and does nothing. */
    CREATE_LIES,
    /** Writing to {@code remove} fails. */
    REMOVE_FAILS,
    /** The driver does not say which VM has a vGPU open. */
    NO_VM_NAMES
}

package io.harvesterhci.vgpu.lab.simulator;

import org.jspecify.annotations.Nullable;

/** What a VM can be given whole: a PCI function or a USB device. */
abstract class Openable {
    /** The VM that has it open. */
    Vgpu.@Nullable Holder holder;

    /** What the journal calls it. */
    abstract String id();

    /** The file that a VM opens. */
    abstract String node(Machine machine);

    /** Journals a violation if it is open. The VM then gives it up, unless VMs keep what they have. */
    void checkIdle(Machine machine, String cause) {
        Vgpu.Holder former = holder;
        if (former != null) {
            holder = machine.has(Fault.VMS_KEEP_VGPUS) ? former : null;
            machine.violation(id() + " was taken from " + former.vm() + " by " + cause);
        }
    }

    final String vm() {
        return holder == null ? "" : holder.vm();
    }
}

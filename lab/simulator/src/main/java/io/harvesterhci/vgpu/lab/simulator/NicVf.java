package io.harvesterhci.vgpu.lab.simulator;

import static java.util.Objects.requireNonNullElse;

import io.harvesterhci.vgpu.lab.simulator.Errno.Code;
import org.jspecify.annotations.Nullable;

/** A NIC's VF, with what the NIC's driver keeps for it. */
final class NicVf extends NetFunction {
    static final String NO_MAC = "00:00:00:00:00:00";

    final int index;

    /** What was set for it through the NIC. Its own driver reads that only when it starts. */
    String assignedMac = NO_MAC;

    boolean trusted;

    /** It loses its links before its removal waits for a VM. */
    boolean leaving;

    private final Nic nic;

    NicVf(Nic nic, int index) {
        super(
                nic.function.sibling(
                        nic.model.sriov().offset() + index * nic.model.sriov().stride()),
                nic.model.vfIds(),
                nic.numaNode,
                nic.model.sriov().driver(),
                nic.name + "v" + index);
        this.nic = nic;
        this.index = index;
    }

    @Override
    Nic nic() {
        return nic;
    }

    /** The NIC's driver also lists an address that the VF's driver has made up. */
    String listedMac() {
        return assignedMac.equals(NO_MAC) && hasRandomMac ? mac : assignedMac;
    }

    void set(Machine machine, @Nullable String newMac, @Nullable Boolean trust, String cause) {
        if (holder != null) {
            machine.violation(id() + " was changed under " + holder.vm() + " by " + cause);
        }
        assignedMac = requireNonNullElse(newMac, assignedMac);
        trusted = requireNonNullElse(trust, trusted);
        machine.changed("vf " + id() + " mac " + assignedMac + " trust " + (trusted ? "on" : "off"));
    }

    @Override
    void start(Machine machine) {
        hasRandomMac = assignedMac.equals(NO_MAC);
        mac = hasRandomMac ? machine.board.randomMac() : assignedMac;
        super.start(machine);
    }

    @Override
    void fillOwn(Directory directory, Machine machine) {
        super.fillOwn(directory, machine);
        directory.attribute("sriov_vf_msix_count", null, written -> {
            throw new Errno(Code.EBUSY);
        });
        if (!leaving) {
            directory.link("physfn", nic.path());
        }
    }
}

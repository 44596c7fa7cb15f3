package io.harvesterhci.vgpu.lab.simulator;

import io.harvesterhci.vgpu.lab.simulator.Errno.Code;
import io.harvesterhci.vgpu.lab.simulator.NvidiaHost.DriverState;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes functions from their drivers, moves GPUs on and off the bus, and switches their VFs.  */
final class PciBus {
    private static final String UNBIND = "a write to unbind";

    private final Machine machine;
    private final VgpuManager vgpus;
    private int nextScriptPid = 90_000;

    PciBus(Machine machine, VgpuManager vgpus) {
        this.machine = machine;
        this.vgpus = vgpus;
    }

    void setDriver(DriverState state) {
        machine.driver = state;
        if (machine.modules != DriverState.READY || !machine.has(Quirk.VFS_OUTLIVE_DRIVER_POD)) {
            setModules(state);
        }
        machine.changed("driver " + state);
    }

    /** Gives any function to any driver, as a person might. */
    void rebind(PciDevice device, @Nullable String driver) {
        String former = device.driver;
        device.checkIdle(machine, "an outsider");
        detach(device, "the card was rebound");
        if (PciDrivers.VFIO.equals(driver)) {
            machine.drivers.register(PciDrivers.VFIO);
        }
        if (driver != null) {
            device.attach(machine, driver);
        }
        if (former != null) {
            machine.changed("unbind " + device.id() + " " + former);
        }
        if (driver != null) {
            machine.drivers.journalBind(device);
        }
    }

    /** A write to a driver's {@code unbind}. It waits for each VM that keeps the function, a VF or a vGPU of it. */
    void writeUnbind(String driver, String text) throws Errno {
        PciDevice device = machine.drivers.named(text);
        Errno.throwIf(!driver.equals(device.driver), Code.ENODEV);
        machine.waitWhile(device::isLocked);
        if (!driver.equals(device.driver)) {
            return;
        }
        device.checkIdle(machine, UNBIND);
        device.stall(machine, () -> machine.has(Fault.UNBIND_BLOCKS) || device.isOpen());
        for (Card card : machine.cards) {
            if (card.devices().anyMatch(device::equals)) {
                removeVgpus(card, device);
            }
        }
        detach(device, UNBIND);
        machine.changed("unbind " + device.id() + " " + driver);
    }

    void setOnBus(Card card, boolean onBus) {
        unbind(card, "the card left the bus");
        if (card.onBus) {
            card.device.announce(machine, "remove");
        }
        machine.groups.remove(card.physical.path());
        card.device.override = null;
        card.onBus = onBus;
        if (onBus) {
            machine.groups.add(card.physical.path());
            card.device.announce(machine, "add");
        }
        bindNvidia(card);
        machine.changed((onBus ? "plug " : "unplug ") + card.address());
    }

    /** Takes a card from its driver for sriov-manage. */
    void lock(Card card, String command, String cause) {
        card.locked = true;
        card.scriptPid = nextScriptPid++;
        unbind(card, cause);
        machine.changed(command);
    }

    void unlock(Card card, boolean bound, boolean vfsOn) {
        card.locked = false;
        if (bound) {
            bindNvidia(card);
        }
        card.vfsOn = vfsOn && card.isOnNvidia() && card.attachment.usesVfs();
        for (PciFunction vf : card.vfs()) {
            card.deviceOf(vf).addAsVf(machine);
            card.deviceOf(vf).attach(machine, Card.NVIDIA);
        }
        machine.changed(card.address() + " has " + card.vfs().size() + " VFs");
    }

    private void setModules(DriverState state) {
        if (!machine.isDriverLoaded() && state != DriverState.STOPPED) {
            machine.cards.forEach(card -> card.fallen = false);
            machine.kernelLog.driverLoaded();
        }
        machine.modules = state;
        if (machine.isDriverLoaded()) {
            machine.drivers.register(Card.NVIDIA);
        } else {
            machine.drivers.unregister(Card.NVIDIA);
        }
        for (Card card : machine.cards) {
            if (state == DriverState.STOPPED && card.isOnNvidia()) {
                unbind(card, "the driver stopped");
            }
            bindNvidia(card);
        }
    }

    private void bindNvidia(Card card) {
        boolean isMeantForIt = card.device.override == null || card.device.override.equals(Card.NVIDIA);
        if (machine.isDriverLoaded() && card.onBus && card.device.driver == null && !card.locked && isMeantForIt) {
            card.device.attach(machine, Card.NVIDIA);
        }
    }

    /** Those of a card, or of one of its VFs. */
    private void removeVgpus(Card card, PciDevice device) throws Errno {
        boolean isCard = device.equals(card.device);
        List<PciFunction> parents = isCard && card.attachment.usesVfs() ? card.vfs() : List.of(device.function);
        vgpus.checkIdle(isCard ? card.vgpus : card.vgpusOn(device.function), UNBIND);
        device.unbinding = true;
        try {
            for (PciFunction parent : parents) {
                card.unbindingAt = isCard ? parent : null;
                card.deviceOf(parent).unbinding = true;
                for (Vgpu vgpu : card.vgpusOn(parent)) {
                    vgpus.removeOnceClosed(card, vgpu);
                }
            }
        } finally {
            card.unbindingAt = null;
            device.unbinding = false;
            parents.forEach(parent -> card.deviceOf(parent).unbinding = false);
        }
    }

    private void detach(PciDevice device, String cause) {
        for (Card card : machine.cards) {
            if (device.equals(card.device)) {
                unbind(card, cause);
            } else {
                vgpus.checkIdle(card.vgpusOn(device.function), cause);
                vgpus.discard(card, card.vgpusOn(device.function));
            }
        }
        device.detach(machine);
    }

    /** Of all that the driver keeps for a card, only the MIG mode outlives this. */
    private void unbind(Card card, String cause) {
        card.devices().toList().forEach(device -> device.checkIdle(machine, cause));
        vgpus.checkIdle(card.vgpus, cause);
        vgpus.discard(card, card.vgpus);
        card.vfs().forEach(vf -> card.deviceOf(vf).removeAsVf(machine));
        card.device.detach(machine);
        card.vfsOn = false;
        card.mixedSizes = false;
        card.mig.instancesById.clear();
    }
}

package io.harvesterhci.vgpu.lab.simulator;

import io.harvesterhci.vgpu.lab.simulator.Errno.Code;
import java.util.Optional;
import java.util.stream.Stream;

/** Opens whole PCI functions and USB devices for VMs, as QEMU does. Its callers hold the host's lock. */
final class Passthrough {
    private final Machine machine;

    Passthrough(Machine machine) {
        this.machine = machine;
    }

    /** Those that a VM could open. */
    Stream<Openable> all() {
        return Stream.concat(machine.devices().filter(PciDevice::isOnVfio), machine.board.usb.devices());
    }

    Optional<Openable> find(String id) {
        return machine.board
                .usb
                .find(id)
                .map(Openable.class::cast)
                .or(() -> machine.device(id).filter(device -> device.isOnVfio() && !device.unbinding));
    }

    /** The result takes the lock itself. */
    Runnable open(Openable device, String vm) throws Errno {
        if (device.holder != null) {
            throw taken(device, device, vm);
        }
        if (device instanceof PciDevice function) {
            checkGroup(function, vm);
        }
        Vgpu.Holder holder = machine.newHolder(vm);
        device.holder = holder;
        machine.changed("open " + device.id() + " " + vm);
        return () -> close(device, holder);
    }

    void closeAllOf(String vm) {
        for (Openable device : all().toList()) {
            if (device.holder != null && device.holder.vm().equals(vm)) {
                close(device, device.holder);
            }
        }
    }

    /** A group belongs to one VM, and only while no driver of the host has a member. */
    private void checkGroup(PciDevice function, String vm) throws Errno {
        for (PciDevice member : machine.groupOf(function).toList()) {
            if (member.holder != null && !member.vm().equals(vm)) {
                throw taken(function, member, vm);
            }
            if (PciDrivers.usesDma(member.driver)) {
                machine.changed("unviable " + function.id() + " " + vm);
                throw new Errno(Code.EPERM, "group " + function.group(machine) + " is not viable");
            }
        }
        if (machine.has(Fault.NO_VFIO_MODULES)) {
            throw new Errno(Code.ENODEV, "VFIO has no type 1 IOMMU");
        }
    }

    private Errno taken(Openable wanted, Openable open, String vm) {
        machine.violation(vm + " was given " + wanted.id() + ", " + (wanted.equals(open) ? "which " : "whose group ")
                + open.vm() + " has open");
        return new Errno(Code.EBUSY);
    }

    private void close(Openable device, Vgpu.Holder holder) {
        synchronized (machine.lock) {
            if (holder.equals(device.holder) && !machine.lingerers.contains(holder.vm())) {
                device.holder = null;
                machine.wake();
                machine.changed("close " + device.id());
            }
        }
    }
}

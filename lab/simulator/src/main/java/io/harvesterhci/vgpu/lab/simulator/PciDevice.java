package io.harvesterhci.vgpu.lab.simulator;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A PCI function as the kernel's driver core knows it. A subclass adds what its driver makes of it. */
class PciDevice extends Openable {
    final PciFunction function;
    final PciIds ids;
    final int numaNode;

    /** The driver that has its ids. */
    final @Nullable String hostDriver;

    @Nullable
    String driver;

    @Nullable
    String override;

    /** An unbind takes away the link to the driver before it waits, and keeps the function's lock meanwhile. */
    boolean unbinding;

    PciDevice(PciFunction function, PciIds ids, int numaNode, @Nullable String hostDriver) {
        this.function = function;
        this.ids = ids;
        this.numaNode = numaNode;
        this.hostDriver = hostDriver;
    }

    @Override
    final String id() {
        return function.address();
    }

    @Override
    final String node(Machine machine) {
        return "/dev/vfio/" + group(machine);
    }

    final String path() {
        return function.path();
    }

    final int group(Machine machine) {
        return machine.groups.of(path());
    }

    final boolean isOnHostDriver() {
        return driver != null && driver.equals(hostDriver);
    }

    final boolean isOnVfio() {
        return PciDrivers.VFIO.equals(driver);
    }

    /** Whether it or one of its VFs is. */
    final boolean isOpen() {
        return holder != null || vfs().stream().anyMatch(PciDevice::isOpen);
    }

    List<? extends PciDevice> vfs() {
        return List.of();
    }

    /** What the host would lose with it. */
    Optional<String> hostUse() {
        return Optional.empty();
    }

    boolean isLocked() {
        return unbinding;
    }

    /** The host's driver has taken it. */
    void start(Machine machine) {}

    /** The host's driver is letting it go. */
    void stop(Machine machine) {}

    /** Adds what only its kind of function has. */
    void fillOwn(Directory directory, Machine machine) {}

    @Override
    void checkIdle(Machine machine, String cause) {
        vfs().forEach(vf -> vf.checkIdle(machine, cause));
        hostUse()
                .filter(use -> isOnHostDriver())
                .ifPresent(use -> machine.violation(id() + " was taken from the host's " + use + " by " + cause));
        super.checkIdle(machine, cause);
    }

    final void attach(Machine machine, String name) {
        driver = name;
        if (isOnHostDriver()) {
            start(machine);
        }
        announce(machine, "bind");
    }

    final void detach(Machine machine) {
        if (isOnHostDriver()) {
            stop(machine);
        }
        if (driver != null) {
            driver = null;
            holder = null;
            announce(machine, "unbind");
            machine.wake();
        }
    }

    /** A VF is announced again once it has its links. */
    final void addAsVf(Machine machine) {
        override = null;
        machine.groups.add(path());
        announce(machine, "add");
        announce(machine, "change");
    }

    final void removeAsVf(Machine machine) {
        detach(machine);
        announce(machine, "remove");
        machine.groups.remove(path());
    }

    /** Stays in the middle of an unbind for as long as it is blocked. */
    final void stall(Machine machine, BooleanSupplier blocked) throws Errno {
        if (blocked.getAsBoolean()) {
            unbinding = true;
            try {
                machine.changed("blocked " + path());
                machine.waitWhile(blocked);
            } finally {
                unbinding = false;
            }
        }
    }

    final void announce(Machine machine, String action) {
        machine.uevents.post(action, path(), "pci", properties());
    }

    final void fill(Directory directory, Machine machine) {
        directory.text("vendor", "0x" + ids.vendor());
        directory.text("device", "0x" + ids.device());
        directory.text("class", "0x" + ids.pciClass());
        directory.text("subsystem_vendor", "0x" + ids.vendor());
        directory.text("subsystem_device", "0x" + ids.subsystem());
        directory.text("numa_node", numaNode);
        directory.attribute("uevent", () -> String.join("\n", properties()) + "\n", null);
        directory.attribute("driver_override", () -> readOverride(machine), text -> writeOverride(machine, text));
        directory.link("subsystem", "bus/pci");
        if (!machine.has(Fault.NO_IOMMU)) {
            directory.link("iommu_group", "kernel/iommu_groups/" + group(machine));
        }
        if (driver != null && !unbinding) {
            directory.link("driver", "bus/pci/drivers/" + driver);
        }
        if (isOnVfio() && !unbinding) {
            directory.directory("vfio-dev", devices -> devices.directory("vfio" + group(machine), device -> {}));
        }
        fillOwn(directory, machine);
    }

    /** The latest kernels take no lock for this attribute, but older ones do. */
    private String readOverride(Machine machine) throws Errno {
        machine.waitWhile(this::isLocked);
        return (override == null ? "(null)" : override) + "\n";
    }

    private void writeOverride(Machine machine, String text) throws Errno {
        machine.waitWhile(this::isLocked);
        // A write of no bytes never reaches the attribute.
        if (!text.isEmpty()) {
            String name = text.split("\n", -1)[0];
            override = name.isEmpty() ? null : name;
            machine.changed("override " + id() + " " + (name.isEmpty() ? "none" : name));
        }
    }

    private List<String> properties() {
        List<String> properties = new ArrayList<>();
        if (driver != null) {
            properties.add("DRIVER=" + driver);
        }
        properties.add("PCI_CLASS=" + ids.pciClass().substring(1).toUpperCase(Locale.ROOT));
        properties.add("PCI_ID=" + ids.pair().toUpperCase(Locale.ROOT));
        properties.add("PCI_SUBSYS_ID=" + (ids.vendor() + ":" + ids.subsystem()).toUpperCase(Locale.ROOT));
        properties.add("PCI_SLOT_NAME=" + id());
        return properties;
    }
}

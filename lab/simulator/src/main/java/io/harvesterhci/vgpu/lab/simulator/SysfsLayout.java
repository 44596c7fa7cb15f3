package io.harvesterhci.vgpu.lab.simulator;

import static java.util.stream.Collectors.groupingBy;

import io.harvesterhci.vgpu.lab.simulator.NvidiaHost.DriverState;
import io.harvesterhci.vgpu.lab.simulator.Vgpu.Stage;
import java.util.List;
import java.util.stream.Stream;

/** Lays the host's state out as the kernel does under {@code /sys}. */
final class SysfsLayout {
    private final Machine machine;
    private final Board board;
    private final PciBus bus;
    private final List<CardLayout> cards;

    SysfsLayout(Machine machine, PciBus bus, VgpuManager manager) {
        this.machine = machine;
        this.board = machine.board;
        this.bus = bus;
        cards = machine.cards.stream()
                .filter(card -> card.onBus)
                .map(card -> new CardLayout(machine, manager, card))
                .toList();
    }

    Directory root() {
        return new Directory("", root -> {
            root.directory("bus", this::buses);
            root.directory("class", this::classes);
            root.directory("devices", this::devices);
            root.directory(
                    "block",
                    disks -> board.blockDevices()
                            .filter(device -> device.partition() == 0)
                            .forEach(disk -> disks.linkTo(disk.path())));
            root.nested(
                    "dev/block",
                    numbers -> board.blockDevices().forEach(device -> numbers.link(device.number(), device.path())));
            root.directory("kernel", kernel -> kernel.directory("iommu_groups", this::iommuGroups));
            root.directory("module", this::modules);
        });
    }

    private void devices(Directory devices) {
        devices.directory("pci0000:00", directory -> functionsIn(directory, PciFunction.ROOT_BUS));
        devices.directory("virtual", virtual -> {
            virtual.nested("block/" + SystemDisk.ROOT.name(), SystemDisk::fillRoot);
            virtual.directory("net", new NetLayout(board)::fillVirtual);
        });
    }

    private void functionsIn(Directory directory, String path) {
        board.devices()
                .filter(device -> device.function.parent().equals(path))
                .forEach(device -> directory.directory(device.id(), own -> {
                    device.fill(own, machine);
                    if (device.ids.isBridge()) {
                        functionsIn(own, device.path());
                    }
                }));
        cards.stream()
                .filter(layout -> layout.card.physical.parent().equals(path))
                .forEach(layout -> layout.fillBridge(directory));
    }

    private void buses(Directory buses) {
        buses.directory("pci", pci -> {
            pci.directory("devices", devices -> functions().forEach(function -> devices.linkTo(function.path())));
            pci.directory("drivers", this::pciDrivers);
            pci.attribute("drivers_probe", null, machine.drivers::writeProbe);
        });
        buses.directory("usb", usb -> {
            usb.directory(
                    "devices",
                    devices -> board.usb.withRootHub().forEach(device -> {
                        devices.linkTo(device.path());
                        devices.linkTo(device.interfacePath());
                    }));
            usb.directory(
                    "drivers", drivers -> UsbController.DRIVERS.forEach(name -> drivers.directory(name, driver -> {})));
        });
        if (mdevParents().findAny().isPresent()) {
            buses.directory("mdev", mdev -> {
                mdev.directory("devices", this::linkMdevs);
                mdev.directory("drivers", drivers -> drivers.directory(MdevLayout.DRIVER, this::linkMdevs));
            });
        }
    }

    private void pciDrivers(Directory drivers) {
        Stream.concat(
                        functions().flatMap(device -> Stream.ofNullable(device.driver)),
                        machine.drivers.loaded().stream())
                .distinct()
                .forEach(name -> drivers.directory(name, driver -> pciDriver(driver, name)));
    }

    private void pciDriver(Directory driver, String name) {
        functions()
                .filter(device -> name.equals(device.driver) && !device.unbinding)
                .forEach(device -> driver.linkTo(device.path()));
        driver.attribute("unbind", null, address -> bus.writeUnbind(name, address));
        if (machine.drivers.loaded().contains(name)) {
            driver.attribute("bind", null, address -> machine.drivers.writeBind(name, address));
            driver.attribute("new_id", null, id -> machine.drivers.writeNewId(name, id));
            driver.attribute("remove_id", null, id -> machine.drivers.writeRemoveId(name, id));
        }
    }

    private void classes(Directory classes) {
        classes.directory("block", devices -> board.blockDevices().forEach(device -> devices.linkTo(device.path())));
        classes.directory("net", new NetLayout(board)::fillClass);
        classes.directory(
                "nvme",
                controllers -> board.all(NvmeDrive.class)
                        .filter(PciDevice::isOnHostDriver)
                        .forEach(drive -> controllers.linkTo(drive.disk.parent())));
        List<String> rdmaDevices =
                board.interfaces().flatMap(port -> port.rdmaPath().stream()).toList();
        if (!rdmaDevices.isEmpty()) {
            classes.directory("infiniband", devices -> rdmaDevices.forEach(devices::linkTo));
        }
        // A host with vendor VFIO has the class too, though empty.
        if (mdevParents().findAny().isPresent() || cards.stream().anyMatch(layout -> layout.card.vfsOn)) {
            classes.directory("mdev_bus", parents -> mdevParents().forEach(parent -> parents.linkTo(parent.path())));
        }
    }

    private void iommuGroups(Directory groups) {
        Stream<String> functions =
                machine.has(Fault.NO_IOMMU) ? Stream.empty() : functions().map(PciDevice::path);
        Stream<String> mdevs = machine.vgpus()
                .filter(mdev -> mdev.isMdev() && mdev.stage != Stage.APPEARING)
                .map(Vgpu::path);
        Stream.concat(functions, mdevs)
                .collect(groupingBy(machine.groups::of))
                .forEach((number, members) ->
                        groups.nested(number + "/devices", devices -> members.forEach(devices::linkTo)));
    }

    private void modules(Directory modules) {
        if (!machine.has(Fault.NO_VFIO_MODULES)) {
            modules.directory("vfio_iommu_type1", module -> module.text("initstate", "live"));
        }
        if (machine.drivers.loaded().contains(PciDrivers.VFIO)) {
            modules.directory("vfio_pci", module -> module.text("initstate", "live"));
        }
        if (machine.isDriverLoaded()) {
            modules.directory("nvidia", module -> {
                module.text("initstate", "live");
                module.text("version", KernelLog.DRIVER_VERSION);
            });
        }
        if (machine.modules == DriverState.READY) {
            modules.directory("nvidia_vgpu_vfio", module -> module.text("initstate", "live"));
        }
    }

    private void linkMdevs(Directory directory) {
        machine.vgpus()
                .filter(mdev -> mdev.isMdev() && mdev.stage != Stage.LEAVING)
                .forEach(mdev -> directory.linkTo(mdev.path()));
    }

    private Stream<PciDevice> functions() {
        return Stream.concat(board.devices(), cards.stream().flatMap(CardLayout::devices));
    }

    private Stream<PciFunction> mdevParents() {
        return cards.stream().flatMap(layout -> layout.mdevParents().stream());
    }
}

package io.harvesterhci.vgpu.lab.simulator;

import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.toSet;

import io.harvesterhci.vgpu.lab.simulator.CardModel.Attachment;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One boot of a server with NVIDIA cards. It protects nothing that real drivers are not known to protect: a vGPU can
 * be removed under its VM, and the journal then has a line that starts with {@link #VIOLATION}.
 *
 * <p>Its monitor guards all of its state. The journal and the listeners are called with it held.
 */
public final class NvidiaHost {
    public static final String VIOLATION = "VIOLATION";

    /** The kernel cuts a command's name to 15 characters. */
    private static final String QEMU = "qemu-system-x86";

    /** Where the driver is in its life. */
    public enum DriverState {
        STOPPED,
        /** Bound to the cards, but not yet able to do anything with them. */
        STARTING,
        READY
    }

    /** The interface that the cards with VFs have. By default each has the one that it is best known with. */
    public enum Kernel {
        DEFAULT,
        MDEV,
        VENDOR_VFIO
    }

    final Machine machine;
    final VgpuManager manager;
    final PciBus bus;

    private final Passthrough passthrough;
    private final List<String> models;
    private @Nullable Directory tree;
    private long treeRevision;

    /**
     * GPUs sit at 0000:08:00.0, 0000:18:00.0 and so on. In the same steps NICs start at 0000:05:00.0, {@code nvme} at
     * 0000:06:00.0 and {@code radeon} at 0000:07:00.0. Each kind is on NUMA nodes 0 and 1 in turn. {@code usb-key} and
     * {@code usb-mouse} are in the ports 1-1, 1-2 and so on. See also {@link HostDevices}.
     */
    public NvidiaHost(List<String> models, Consumer<String> journal) {
        this(models, Persistent.FACTORY, journal);
    }

    NvidiaHost(List<String> models, Persistent kept, Consumer<String> journal) {
        this.models = List.copyOf(models);
        machine = new Machine(models, kept, journal, this);
        manager = new VgpuManager(machine);
        passthrough = new Passthrough(machine);
        bus = new PciBus(machine, manager);
    }

    /** The next boot. It has the journal and what is {@link Persistent}, and no listeners. */
    public synchronized NvidiaHost reboot() {
        return new NvidiaHost(models, persistent(), machine.journal);
    }

    public synchronized void setNextKernel(Kernel kernel) {
        machine.nextKernel = kernel;
        machine.changed("kernel " + kernel);
    }

    public synchronized DriverState driver() {
        return machine.driver;
    }

    public synchronized void setDriver(DriverState state) {
        bus.setDriver(state);
    }

    public synchronized void setFault(Fault fault, boolean on) {
        set(machine.faults, "fault", fault, on);
        machine.wake();
    }

    public synchronized void setQuirk(Quirk quirk, boolean on) {
        set(machine.quirks, "quirk", quirk, on);
    }

    /** Gives a PCI function to another driver, or with null to none. Its VFs and vGPUs go. */
    public synchronized void bind(String address, @Nullable String newDriver) {
        bus.rebind(machine.device(address).orElseGet(() -> machine.card(address).device), newDriver);
    }

    public synchronized void setOnBus(String address, boolean onBus) {
        bus.setOnBus(machine.card(address), onBus);
    }

    /** Takes a card of any kind out of its slot, or puts it back, from the next boot on. */
    public synchronized void setPulled(String address, boolean pulled) {
        if (!machine.pulled.remove(address) && machine.find(address).isEmpty() && !machine.board.hasSlot(address)) {
            throw new IllegalArgumentException("there is no card at " + address);
        }
        if (pulled) {
            machine.pulled.add(address);
        }
        machine.changed((pulled ? "pull " : "refit ") + address);
    }

    /** Sets the state of a NIC's last port. As on real kernels, no uevent tells of it. */
    public synchronized void setLink(String address, boolean up) {
        machine.board.at(address, Nic.class, "NIC").linkUp = up;
        machine.changed("link " + address + (up ? " on" : " off"));
    }

    /** Logs an XID, and does nothing to the card. */
    public synchronized void xid(String card, int code) {
        machine.kernelLog.xid(machine.card(card), code);
        machine.changed("xid " + card + " " + code);
    }

    /** The card stops answering until the driver is next loaded. As on real kernels, sysfs shows nothing of it. */
    public synchronized void fallOffBus(String card, boolean withXid) {
        Card fallen = machine.card(card);
        fallen.fallen = true;
        if (withXid) {
            machine.kernelLog.xid(fallen, 79);
        } else {
            machine.kernelLog.fallenWithoutXid(fallen, machine.has(Quirk.LOG_LINES_SHARE_A_RECORD));
        }
        machine.changed("fall " + card);
    }

    /**
     * A VM opens a device, which only one can: a vGPU by its UUID or its VF's address, a function on vfio-pci by its
     * address, or a USB device by its port or as BUS:DEVICE. The result closes it.
     */
    public synchronized Runnable open(String id, String vm) throws Errno {
        Optional<Openable> whole = passthrough.find(id);
        return whole.isPresent() ? passthrough.open(whole.get(), vm) : manager.open(id, vm);
    }

    /** While this is on a VM closes nothing, like a QEMU that outlives its pod. Switching it off ends the VM. */
    public synchronized void setLingering(String vm, boolean on) {
        if (on) {
            machine.lingerers.add(vm);
        } else if (machine.lingerers.remove(vm)) {
            manager.closeAllOf(vm);
            passthrough.closeAllOf(vm);
        }
        machine.changed("linger " + vm + (on ? " on" : " off"));
    }

    /** Removes a vGPU as a person or another program would, so that the journal can tell who did. */
    public synchronized void removeAsOutsider(String id) {
        manager.removeAsOutsider(id);
    }

    /** All that a checker needs, in the lines of an {@link Inventory}. */
    public synchronized List<String> inventory() {
        return machine.cards.stream().flatMap(card -> Inventory.of(this, card)).toList();
    }

    /** The name of each vGPU's type, by its UUID or its VF's address, in their order. */
    public synchronized Map<String, String> vgpus() {
        Map<String, String> types = new TreeMap<>();
        machine.vgpus().forEach(vgpu -> types.put(vgpu.id, vgpu.profile.name()));
        return types;
    }

    /** A card's MIG instances, such as {@code 3g.20gb@4}, by their start. */
    public synchronized List<String> instances(String card) {
        return machine.card(card).mig.instances().stream()
                .sorted(comparingInt(instance -> instance.start))
                .map(GpuInstance::toString)
                .toList();
    }

    /** One of {@code equal}, {@code mixed} and {@code mig}. */
    public synchronized String mode(String card) {
        Card found = machine.card(card);
        if (found.mig.on) {
            return "mig";
        }
        return found.mixedSizes ? "mixed" : "equal";
    }

    /** One QEMU for each open device. */
    public synchronized List<Opener> openers() {
        if (machine.has(Fault.NO_VM_NAMES)) {
            return List.of();
        }
        Stream<Opener> ofVgpus = machine.vgpus()
                .flatMap(vgpu -> Stream.ofNullable(vgpu.holder)
                        .map(holder -> new Opener(holder.pid(), QEMU, "/dev/vfio/" + machine.groups.of(vgpu.path()))));
        Stream<Opener> ofOthers = passthrough
                .all()
                .flatMap(device -> Stream.ofNullable(device.holder)
                        .map(holder -> new Opener(holder.pid(), QEMU, device.node(machine))));
        return Stream.concat(ofVgpus, ofOthers).toList();
    }

    /** The process ids of the runs of sriov-manage that have a card now. */
    public synchronized Set<Integer> scripts() {
        return machine.cards.stream()
                .filter(card -> card.locked)
                .map(card -> card.scriptPid)
                .collect(toSet());
    }

    /** This boot's records, as {@code /dev/kmsg} gives them but for the newline. */
    public synchronized List<String> kernelLog() {
        return machine.kernelLog.records();
    }

    /** The listener gets the records that are logged from now on. */
    public synchronized void onKernelLog(Consumer<String> listener) {
        machine.kernelLog.feed.listen(listener);
    }

    /** The listener gets each uevent as the kernel sends it, once sysfs shows the change. */
    public synchronized void onUevent(Consumer<String> listener) {
        machine.uevents.feed.listen(listener);
    }

    synchronized Persistent persistent() {
        return machine.persistent();
    }

    public synchronized boolean isOpenIn(String id, String vm) {
        return manager.find(id)
                .map(vgpu -> vgpu.holder)
                .or(() -> machine.device(id).map(device -> device.holder))
                .or(() -> machine.board.usb.find(id).map(device -> device.holder))
                .filter(holder -> holder.vm().equals(vm))
                .isPresent();
    }

    /** The groups in {@code /dev/vfio}: of mdevs, of functions on vfio-pci, and of all vendor-VFIO VFs. */
    synchronized Set<Integer> vfioGroups() {
        Stream<PciDevice> vfs = machine.cards.stream()
                .filter(card -> card.attachment == Attachment.VENDOR_VFIO)
                .flatMap(card -> card.vfs().stream().map(card::deviceOf))
                .filter(PciDevice::isOnHostDriver);
        return Stream.concat(
                        Stream.concat(vfs, machine.devices().filter(PciDevice::isOnVfio))
                                .map(PciDevice::path),
                        machine.vgpus()
                                .filter(vgpu -> vgpu.stage != Vgpu.Stage.APPEARING)
                                .map(Vgpu::path))
                .map(machine.groups::of)
                .collect(toSet());
    }

    /** What {@code /sys} holds at this moment. It is filled in as it is walked, so walk it under the lock. */
    synchronized Directory tree() {
        if (tree == null || treeRevision != machine.revision()) {
            tree = new SysfsLayout(machine, bus, manager).root();
            treeRevision = machine.revision();
        }
        return tree;
    }

    private <T> void set(Set<T> switches, String kind, T which, boolean on) {
        if (on) {
            switches.add(which);
        } else {
            switches.remove(which);
        }
        machine.changed(kind + " " + which + (on ? " on" : " off"));
    }
}

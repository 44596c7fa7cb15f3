package io.harvesterhci.vgpu.lab.simulator;

import static java.util.stream.Collectors.toSet;

import io.harvesterhci.vgpu.lab.simulator.CardModel.Trait;
import io.harvesterhci.vgpu.lab.simulator.NvidiaHost.DriverState;
import io.harvesterhci.vgpu.lab.simulator.NvidiaHost.Kernel;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The state of one boot, which the simulator's parts share. The host's lock guards it. */
final class Machine {
    private static final int MAX_CARDS = 16;

    final List<Card> cards;
    final Board board;
    final PciDrivers drivers;

    /** The addresses of the cards that the next boot goes without. */
    final Set<String> pulled = new TreeSet<>();

    final Set<Fault> faults = EnumSet.noneOf(Fault.class);
    final Set<Quirk> quirks = EnumSet.noneOf(Quirk.class);
    final KernelLog kernelLog = new KernelLog();
    final IommuGroups groups = new IommuGroups();
    final Uevents uevents = new Uevents();
    final Consumer<String> journal;
    final Object lock;

    /** The VMs that close nothing. */
    final Set<String> lingerers = new HashSet<>();

    /** The driver as its programs see it. */
    DriverState driver = DriverState.STOPPED;
    /** The driver as sysfs shows it, which differs only under {@link Quirk#VFS_OUTLIVE_DRIVER_POD}. */
    DriverState modules = DriverState.STOPPED;

    Kernel nextKernel;
    private long revision;
    private int nextPid = 4000;

    Machine(List<String> names, Persistent kept, Consumer<String> journal, Object lock) {
        List<CardModel> models = names.stream()
                .filter(name -> !Board.takes(name))
                .map(Catalogue::named)
                .toList();
        if (models.size() > MAX_CARDS) {
            throw new IllegalArgumentException("a simulated node takes at most " + MAX_CARDS + " GPUs");
        }
        this.lock = lock;
        this.journal = journal;
        nextKernel = kept.kernel();
        quirks.addAll(kept.quirks());
        cards = IntStream.range(0, models.size())
                .mapToObj(i -> new Card(
                        i, models.get(i), kept.kernel(), kept.migCards().contains(i)))
                .toList();
        pulled.addAll(kept.pulled());
        cards.forEach(card -> card.onBus = !pulled.contains(card.address()));
        board = new Board(names, cards, kept);
        drivers = new PciDrivers(this);
        cards.stream().filter(card -> card.onBus).forEach(card -> groups.add(card.physical.path()));
        board.boot(this);
        // Nobody listens this early.
        uevents.feed.flush();
    }

    boolean has(Fault fault) {
        return faults.contains(fault);
    }

    boolean has(Quirk quirk) {
        return quirks.contains(quirk);
    }

    boolean isDriverLoaded() {
        return modules != DriverState.STOPPED;
    }

    Optional<Card> find(String address) {
        return cards.stream().filter(card -> card.address().equals(address)).findFirst();
    }

    Card card(String address) {
        return find(address).orElseThrow(() -> new IllegalArgumentException("there is no card at " + address));
    }

    /** Every function that is on the bus. */
    Stream<PciDevice> devices() {
        return Stream.concat(board.devices(), cards.stream().flatMap(Card::devices));
    }

    Optional<PciDevice> device(String address) {
        return devices().filter(device -> device.id().equals(address)).findFirst();
    }

    Stream<PciDevice> groupOf(PciDevice member) {
        int group = member.group(this);
        return devices().filter(device -> device.group(this) == group);
    }

    Vgpu.Holder newHolder(String vm) {
        return new Vgpu.Holder(vm, nextPid++);
    }

    /** A fault that changes nothing would not show in the journal otherwise. */
    boolean strikes(Fault fault) {
        boolean strikes = has(fault);
        if (strikes) {
            journal.accept("struck " + fault);
        }
        return strikes;
    }

    /** Gives up the lock meanwhile. */
    void waitWhile(BooleanSupplier blocked) throws Errno {
        try {
            while (blocked.getAsBoolean()) {
                lock.wait();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Errno(Errno.Code.EINTR);
        }
    }

    /** Has all that wait look again. */
    void wake() {
        lock.notifyAll();
    }

    Stream<Vgpu> vgpus() {
        return cards.stream().flatMap(card -> card.vgpus.stream());
    }

    /** The types that the driver lists for a card, whether or not they fit. */
    List<Profile> listedTypes(Card card) {
        return card.model.profiles().stream()
                .filter(profile -> !has(Quirk.TYPES_OF_CURRENT_MODE_ONLY) || profile.isMigBacked() == card.mig.on)
                .toList();
    }

    Persistent persistent() {
        return new Persistent(
                nextKernel,
                Set.copyOf(quirks),
                cards.stream()
                        .filter(this::bootsInMigMode)
                        .map(card -> card.index)
                        .collect(toSet()),
                Set.copyOf(pulled),
                board.fittings());
    }

    long revision() {
        return revision;
    }

    /** Ends a change. The journal is told last, because a test's journal may act on the host, or throw. */
    void changed(String event) {
        revision++;
        kernelLog.feed.flush();
        uevents.feed.flush();
        journal.accept(event);
    }

    void violation(String text) {
        changed(NvidiaHost.VIOLATION + ": " + text);
    }

    private boolean bootsInMigMode(Card card) {
        if (card.mig.pending != card.mig.on) {
            return card.mig.pending;
        }
        return card.mig.on && card.model.has(Trait.KEEPS_MIG_MODE) && !has(Quirk.MIG_MODE_IS_LOST_AT_REBOOT);
    }
}

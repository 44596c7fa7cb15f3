package io.harvesterhci.vgpu.lab.simulator;

import static java.util.stream.Collectors.toSet;

import io.harvesterhci.vgpu.lab.simulator.Errno.Code;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One boot of a server with NVIDIA cards. It protects nothing that real drivers are not known to protect: a vGPU can
 * be removed under its VM, and the journal then has a line that starts with {@link #VIOLATION}.
 */
public final class NvidiaHost {
    public static final String VIOLATION = "VIOLATION";

    private static final Pattern UUID_TEXT = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}\n?");
    private static final int MAX_CARDS = 16;
    private static final int FIRST_MDEV_GROUP = 1000;

    /** Where the driver is in its life. */
    public enum DriverState {
        STOPPED,
        /** Bound to the cards, but not yet able to do anything with them. */
        STARTING,
        READY
    }

    private final List<Card> cards = new ArrayList<>();
    private final Set<Fault> faults = EnumSet.noneOf(Fault.class);
    private final Consumer<String> journal;
    private DriverState driver = DriverState.STOPPED;
    private int nextGroup = FIRST_MDEV_GROUP;
    private @Nullable Entry tree;

    /** The cards sit at 0000:08:00.0, 0000:18:00.0 and so on, on NUMA nodes 0 and 1 in turn. */
    public NvidiaHost(List<String> models, Consumer<String> journal) {
        if (models.size() > MAX_CARDS) {
            throw new IllegalArgumentException("a simulated node takes at most " + MAX_CARDS + " GPUs");
        }
        this.journal = journal;
        models.forEach(model -> cards.add(new Card(cards.size(), CardModel.named(model))));
    }

    public synchronized void setDriver(DriverState state) {
        driver = state;
        for (Card card : cards) {
            if (state == DriverState.STOPPED && Card.NVIDIA.equals(card.driver)) {
                rebind(card, null, "the driver stopped");
            } else if (state != DriverState.STOPPED && card.driver == null) {
                card.driver = Card.NVIDIA;
            }
        }
        changed("driver " + state);
    }

    public synchronized void setFault(Fault fault, boolean on) {
        if (on) {
            faults.add(fault);
        } else {
            faults.remove(fault);
        }
        changed("fault " + fault + (on ? " on" : " off"));
    }

    /** Gives a card to another driver, or with null to none. Its VFs and vGPUs go. */
    public synchronized void bind(String address, @Nullable String newDriver) {
        rebind(card(address), newDriver, "the card was rebound");
        changed("bind " + address + " " + newDriver);
    }

    public synchronized void setOnBus(String address, boolean onBus) {
        Card card = card(address);
        rebind(card, driver == DriverState.STOPPED ? null : Card.NVIDIA, "the card left the bus");
        card.onBus = onBus;
        changed((onBus ? "plug " : "unplug ") + address);
    }

    /** A VM opens a vGPU, which only one can. The result closes it. */
    public synchronized Runnable open(String uuid, String vm) throws Errno {
        Mdev mdev =
                mdevs().filter(each -> each.uuid.equals(uuid)).findFirst().orElseThrow(() -> new Errno(Code.ENODEV));
        if (mdev.vm != null) {
            journal.accept(VIOLATION + ": " + vm + " was given " + uuid + ", which " + mdev.vm + " has open");
            throw new Errno(Code.EBUSY);
        }
        mdev.vm = vm;
        changed("open " + uuid + " " + vm);
        return () -> close(mdev);
    }

    /** What {@code /sys} holds at this moment. */
    synchronized Entry tree() {
        if (tree == null) {
            tree = new SysfsLayout(this).of(cards);
        }
        return tree;
    }

    synchronized void create(Card card, int vf, Profile profile, String text) throws Errno {
        String uuid = text.strip().toLowerCase(Locale.ROOT);
        refuseIf(!UUID_TEXT.matcher(text).matches(), Code.EINVAL);
        refuseIf(!card.vfsOn, Code.ENODEV);
        refuseIf(mdevs().anyMatch(mdev -> mdev.uuid.equals(uuid)), Code.EEXIST);
        refuseIf(!card.hasRoom(vf, profile), Code.ENOSPC);
        refuseIf(has(Fault.CREATE_FAILS), Code.EIO);
        if (!has(Fault.CREATE_LIES)) {
            card.mdevsByVf.put(vf, new Mdev(uuid, profile, nextGroup++));
            changed("create " + card.vfAddress(vf) + " " + uuid + " " + profile.name());
        }
    }

    synchronized void remove(Card card, Mdev mdev, String text) throws Errno {
        refuseIf(!text.strip().matches("[0-9]+"), Code.EINVAL);
        refuseIf(!card.mdevsByVf.containsValue(mdev), Code.ENODEV);
        if (text.strip().matches("0+")) {
            return;
        }
        checkIdle(mdev, "a write to remove");
        refuseIf(has(Fault.REMOVE_FAILS), Code.EBUSY);
        card.mdevsByVf.values().remove(mdev);
        changed("remove " + mdev.uuid);
    }

    /** Takes a card from its driver for sriov-manage, if nothing else has it. */
    synchronized boolean lock(Card card, String command) {
        if (card.locked || has(Fault.SCRIPT_LOCKED_OUT)) {
            return false;
        }
        card.locked = true;
        rebind(card, null, command);
        changed(command);
        return true;
    }

    synchronized void unlock(Card card, @Nullable String newDriver, boolean vfsOn) {
        card.locked = false;
        card.driver = driver == DriverState.STOPPED ? null : newDriver;
        card.vfsOn = vfsOn && card.driver != null;
        changed(card.address() + " has " + card.vfCount() + " VFs");
    }

    synchronized boolean has(Fault fault) {
        return faults.contains(fault);
    }

    public synchronized DriverState driver() {
        return driver;
    }

    /** The cards that sriov-manage would work on: one, or with {@code ALL} each that no other driver has. */
    synchronized List<Card> select(String target) {
        return cards.stream()
                .filter(card -> card.onBus && (card.driver == null || card.driver.equals(Card.NVIDIA)))
                .filter(card -> target.equals("ALL") || card.address().equals(target))
                .toList();
    }

    synchronized boolean hasVfs(Card card) {
        return card.vfsOn;
    }

    synchronized Set<Integer> vfioGroups() {
        return mdevs().map(mdev -> mdev.iommuGroup).collect(toSet());
    }

    private synchronized void close(Mdev mdev) {
        mdev.vm = null;
        changed("close " + mdev.uuid);
    }

    private void rebind(Card card, @Nullable String newDriver, String cause) {
        card.mdevsByVf.values().forEach(mdev -> checkIdle(mdev, cause));
        card.mdevsByVf.clear();
        card.vfsOn = false;
        card.driver = newDriver;
    }

    private void checkIdle(Mdev mdev, String cause) {
        if (mdev.vm != null) {
            journal.accept(VIOLATION + ": " + mdev.uuid + " was taken from " + mdev.vm + " by " + cause);
        }
    }

    private void changed(String event) {
        tree = null;
        journal.accept(event);
    }

    private Stream<Mdev> mdevs() {
        return cards.stream().flatMap(card -> card.mdevsByVf.values().stream());
    }

    private Card card(String address) {
        return cards.stream()
                .filter(card -> card.address().equals(address))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("there is no card at " + address));
    }

    private static void refuseIf(boolean refuse, Code code) throws Errno {
        if (refuse) {
            throw new Errno(code);
        }
    }
}

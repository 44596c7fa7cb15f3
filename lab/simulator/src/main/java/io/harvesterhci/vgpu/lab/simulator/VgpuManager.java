package io.harvesterhci.vgpu.lab.simulator;

import io.harvesterhci.vgpu.lab.simulator.Errno.Code;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;

/** Creates, opens and removes vGPUs. Its callers hold the host's lock. */
final class VgpuManager {
    private static final Pattern UUID_TEXT =
            Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}.?", Pattern.DOTALL);
    private static final Pattern NUMBER = Pattern.compile("[0-9]{1,9}");
    private static final int UUID_LENGTH = 36;
    private static final int IGNORED_REMOVALS = 3;

    private final Machine machine;

    VgpuManager(Machine machine) {
        this.machine = machine;
    }

    void writeCreate(Card card, PciFunction parent, Profile profile, String text) throws Errno {
        Errno.throwIf(!UUID_TEXT.matcher(text).matches(), Code.EINVAL);
        String uuid = text.substring(0, UUID_LENGTH).toLowerCase(Locale.ROOT);
        Errno.throwIf(find(uuid).isPresent(), Code.EEXIST);
        create(card, new Vgpu(uuid, parent, profile));
    }

    void writeRemove(Card card, Vgpu mdev, String text) throws Errno {
        if (number(text) != 0) {
            remove(card, mdev, "a write to remove");
        }
    }

    void writeCurrentType(Card card, PciFunction vf, String text) throws Errno {
        int id = number(text);
        Optional<Profile> profile =
                card.model.profiles().stream().filter(each -> each.id() == id).findFirst();
        if (id == 0) {
            for (Vgpu vgpu : card.vgpusOn(vf)) {
                remove(card, vgpu, "a write to current_vgpu_type");
            }
        } else if (profile.isPresent()) {
            create(card, new Vgpu(vf.address(), vf, profile.get()));
        } else {
            refuse(vf, Refusal.UNKNOWN_TYPE);
        }
    }

    Optional<Vgpu> find(String id) {
        return machine.vgpus().filter(vgpu -> vgpu.id.equals(id)).findFirst();
    }

    /** The result takes the lock itself. */
    Runnable open(String id, String vm) throws Errno {
        Vgpu vgpu = find(id).orElse(null);
        if (vgpu == null) {
            machine.changed("missed " + id + " " + vm);
            throw new Errno(Code.ENODEV);
        }
        if (vgpu.holder != null) {
            machine.violation(vm + " was given " + id + ", which " + vgpu.holder.vm() + " has open");
            throw new Errno(Code.EBUSY);
        }
        Vgpu.Holder holder = machine.newHolder(vm);
        vgpu.holder = holder;
        machine.changed("open " + id + " " + vm);
        return () -> close(vgpu, holder);
    }

    void closeAllOf(String vm) {
        for (Vgpu vgpu : machine.vgpus().toList()) {
            if (vgpu.holder != null && vgpu.holder.vm().equals(vm)) {
                close(vgpu, vgpu.holder);
            }
        }
    }

    void removeAsOutsider(String id) {
        for (Card card : machine.cards) {
            List<Vgpu> found =
                    card.vgpus.stream().filter(vgpu -> vgpu.id.equals(id)).toList();
            checkIdle(found, "an outsider");
            discard(card, found);
        }
        machine.changed("outsider removed " + id);
    }

    /** Journals a violation for each that is open. An attempt counts, since no driver is known to refuse it. */
    void checkIdle(List<Vgpu> vgpus, String cause) {
        for (Vgpu vgpu : List.copyOf(vgpus)) {
            if (vgpu.holder != null) {
                machine.violation(vgpu.id + " was taken from " + vgpu.holder.vm() + " by " + cause);
            }
        }
    }

    /** Ends vGPUs as part of a larger change, which the caller journals. */
    void discard(Card card, List<Vgpu> vgpus) {
        for (Vgpu vgpu : List.copyOf(vgpus)) {
            card.vgpus.remove(vgpu);
            if (vgpu.isMdev()) {
                machine.groups.remove(vgpu.path());
            }
            machine.uevents.vgpu("unbind", vgpu);
            machine.uevents.vgpu("remove", vgpu);
        }
        machine.wake();
    }

    private void create(Card card, Vgpu vgpu) throws Errno {
        Errno.throwIf(card.fallen, Code.EIO);
        Room room = new Room(machine, card);
        Optional<Refusal> refusal = room.refusal(vgpu.parent, vgpu.profile);
        if (refusal.isPresent()) {
            refuse(vgpu.parent, refusal.get());
            return;
        }
        Errno.throwIf(machine.has(Fault.CREATE_FAILS), Code.EIO);
        if (!machine.has(Fault.CREATE_LIES)) {
            vgpu.placement = room.freePlacement(vgpu.profile).orElse(null);
            vgpu.instance = room.freeInstance(vgpu.profile).orElse(null);
            card.vgpus.add(vgpu);
            machine.uevents.vgpu("add", vgpu);
            if (vgpu.isMdev() && machine.has(Fault.CREATE_STALLS)) {
                stall(vgpu, Vgpu.Stage.APPEARING, () -> machine.has(Fault.CREATE_STALLS));
                Errno.throwIf(!card.vgpus.contains(vgpu), Code.ENODEV);
                vgpu.stage = Vgpu.Stage.PRESENT;
            }
            machine.groups.add(vgpu.path());
            machine.uevents.vgpu("bind", vgpu);
            machine.changed("create " + vgpu.parent.address() + " " + vgpu.id + " " + vgpu.profile.name());
        }
    }

    private void stall(Vgpu vgpu, Vgpu.Stage stage, BooleanSupplier blocked) throws Errno {
        vgpu.stage = stage;
        machine.changed("blocked " + vgpu.path());
        machine.waitWhile(blocked);
    }

    private void refuse(PciFunction parent, Refusal refusal) throws Errno {
        if (refusal == Refusal.NO_INSTANCE) {
            machine.kernelLog.noInstance(parent);
            machine.kernelLog.feed.flush();
        } else if (machine.has(Quirk.REFUSALS_ARE_SILENT)) {
            return;
        }
        throw new Errno(machine.has(Quirk.OTHER_ERRNOS) ? refusal.other : refusal.usual);
    }

    private void remove(Card card, Vgpu vgpu, String cause) throws Errno {
        checkIdle(List.of(vgpu), cause);
        Errno.throwIf(machine.has(Fault.REMOVE_FAILS), Code.EBUSY);
        Errno.throwIf(vgpu.holder != null && !vgpu.isMdev() && machine.has(Quirk.BUSY_REMOVAL_FAILS), Code.EBUSY);
        if (vgpu.holder == null && vgpu.lingering > 0 && machine.has(Quirk.SLOW_RELEASE)) {
            vgpu.lingering--;
            return;
        }
        if (vgpu.isMdev()) {
            removeOnceClosed(card, vgpu);
        } else {
            machine.waitWhile(() -> machine.has(Quirk.BUSY_REMOVAL_BLOCKS) && isOpen(card, vgpu));
            removeIfThere(card, vgpu);
        }
    }

    /** The kernel cannot refuse to remove an open VFIO device. It asks for it back, and waits until it is closed. */
    void removeOnceClosed(Card card, Vgpu vgpu) throws Errno {
        if (machine.has(Fault.VMS_KEEP_VGPUS) && isOpen(card, vgpu)) {
            stall(vgpu, Vgpu.Stage.LEAVING, () -> isOpen(card, vgpu));
        }
        removeIfThere(card, vgpu);
    }

    private static boolean isOpen(Card card, Vgpu vgpu) {
        return vgpu.holder != null && card.vgpus.contains(vgpu);
    }

    private void removeIfThere(Card card, Vgpu vgpu) {
        if (card.vgpus.contains(vgpu)) {
            discard(card, List.of(vgpu));
            machine.changed("remove " + vgpu.id);
        }
    }

    private void close(Vgpu vgpu, Vgpu.Holder holder) {
        synchronized (machine.lock) {
            if (!holder.equals(vgpu.holder) || machine.lingerers.contains(holder.vm())) {
                return;
            }
            vgpu.holder = null;
            vgpu.lingering = IGNORED_REMOVALS;
            machine.wake();
            machine.changed("close " + vgpu.id);
            if (vgpu.isMdev() && machine.has(Quirk.REMOVES_MDEV_AT_EXIT)) {
                removeAtExit(vgpu);
            }
        }
    }

    private void removeAtExit(Vgpu mdev) {
        for (Card card : machine.cards) {
            if (card.vgpus.contains(mdev)) {
                discard(card, List.of(mdev));
                machine.changed("driver removed " + mdev.id);
            }
        }
    }

    static int number(String text) throws Errno {
        Errno.throwIf(!NUMBER.matcher(text.strip()).matches(), Code.EINVAL);
        return Integer.parseInt(text.strip());
    }
}

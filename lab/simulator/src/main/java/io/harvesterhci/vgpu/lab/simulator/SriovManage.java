package io.harvesterhci.vgpu.lab.simulator;

import io.harvesterhci.vgpu.lab.simulator.NvidiaHost.DriverState;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** NVIDIA's script that switches a card's VFs. It rebinds the driver, and so ends the card's vGPUs either way. */
public final class SriovManage {
    /** Its {@code /proc/<pid>/comm}: the kernel names a script's process after the script. */
    public static final String COMMAND = "sriov-manage";
    /** Its {@code /proc/<pid>/cmdline}, but for the arguments. */
    public static final String COMMAND_LINE = "/bin/bash\0/usr/lib/nvidia/sriov-manage\0";

    private static final Duration TIME_PER_CARD = Duration.ofSeconds(4);

    private final NvidiaHost host;
    private final Machine machine;
    private final Consumer<Duration> wait;

    /** Takes the way in which time passes: a sleep, or a step of a virtual clock. */
    public SriovManage(NvidiaHost host, Consumer<Duration> wait) {
        this.host = host;
        this.machine = host.machine;
        this.wait = wait;
    }

    public Reply run(List<String> arguments) {
        if (arguments.size() != 2 || !Set.of("-e", "-d").contains(arguments.get(0))) {
            return new Reply(1, "Usage: sriov-manage <-e|-d> <ssss:bb:dd.f|ALL>\n");
        }
        List<Card> cards;
        synchronized (host) {
            if (machine.strikes(Fault.SCRIPT_HANGS)) {
                return Reply.HANGS;
            }
            if (machine.driver == DriverState.STOPPED) {
                return new Reply(1, "The nvidia driver is not loaded\n");
            }
            cards = select(arguments.get(1));
        }
        if (cards.isEmpty()) {
            return new Reply(1, "No NVIDIA GPU matches " + arguments.get(1) + "\n");
        }
        return Reply.ofEach(
                cards,
                card -> switchVfs(card, arguments.get(0).equals("-e"), COMMAND + " " + String.join(" ", arguments)));
    }

    /** One card, or with {@code ALL} each that uses VFs; never one that another driver has. */
    private List<Card> select(String target) {
        return machine.cards.stream()
                .filter(card -> card.onBus && (card.device.driver == null || card.isOnNvidia()))
                .filter(card -> target.equals("ALL")
                        ? card.attachment.usesVfs()
                        : card.address().equals(target))
                .toList();
    }

    private Reply switchVfs(Card card, boolean on, String asTyped) {
        String banner = (on ? "Enabling" : "Disabling") + " VFs on " + card.address() + "\n";
        String command = "sriov-manage " + (on ? "-e " : "-d ") + card.address();
        synchronized (host) {
            Optional<Reply> earlyEnd = earlyEnd(card, on);
            if (earlyEnd.isPresent()) {
                return earlyEnd.get().after(banner);
            }
            if (on && card.vfsOn && machine.has(Quirk.SECOND_ENABLE_IS_HARMLESS)) {
                machine.changed(command);
                return new Reply(0, "GPU at " + card.address() + " already has VFs enabled.\n");
            }
            host.bus.lock(card, command, asTyped);
        }
        wait.accept(TIME_PER_CARD);
        synchronized (host) {
            boolean dies = machine.strikes(Fault.SCRIPT_DIES);
            host.bus.unlock(card, !dies, on && !dies);
            return dies
                    ? new Reply(1, banner + "awk: warning: File exists\nawk: warning: No such device\n")
                    : new Reply(0, banner);
        }
    }

    /** How a run ends that does not get as far as taking the card. */
    private Optional<Reply> earlyEnd(Card card, boolean on) {
        if (machine.driver == DriverState.STARTING || machine.strikes(Fault.SCRIPT_LIES)) {
            return Optional.of(Reply.OK);
        }
        if (card.device.driver == null && !card.locked && !machine.has(Quirk.SCRIPT_WORKS_UNBOUND)) {
            return Optional.of(new Reply(1, "No driver is bound to " + card.address() + "\n"));
        }
        if (!on && !card.vfsOn && card.attachment.usesVfs()) {
            return Optional.of(Reply.OK);
        }
        if (card.locked || machine.has(Fault.SCRIPT_LOCKED_OUT)) {
            return Optional.of(new Reply(1, "Cannot obtain unbindLock for " + card.address() + "\n"));
        }
        return Optional.empty();
    }
}

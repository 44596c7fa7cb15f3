package io.harvesterhci.vgpu.lab.simulator;

import io.harvesterhci.vgpu.lab.simulator.NvidiaHost.DriverState;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** NVIDIA's script that switches a card's VFs. It rebinds the driver, and so ends the card's vGPUs either way. */
public final class SriovManage {
    private static final Duration TIME_PER_CARD = Duration.ofSeconds(4);

    private final NvidiaHost host;
    private final Consumer<Duration> wait;

    /** Takes the way in which time passes: a sleep, or a step of a virtual clock. */
    public SriovManage(NvidiaHost host, Consumer<Duration> wait) {
        this.host = host;
        this.wait = wait;
    }

    public Reply run(List<String> arguments) {
        if (arguments.size() != 2 || !Set.of("-e", "-d").contains(arguments.get(0))) {
            return new Reply(1, "Usage: sriov-manage <-e|-d> <ssss:bb:dd.f|ALL>\n");
        }
        if (host.has(Fault.SCRIPT_HANGS)) {
            return Reply.HANGS;
        }
        if (host.driver() == DriverState.STOPPED) {
            return new Reply(1, "The nvidia driver is not loaded\n");
        }
        List<Card> cards = host.select(arguments.get(1));
        if (cards.isEmpty()) {
            return new Reply(1, "No NVIDIA GPU matches " + arguments.get(1) + "\n");
        }
        StringBuilder output = new StringBuilder();
        for (Card card : cards) {
            Reply reply = switchVfs(card, arguments.get(0).equals("-e"));
            output.append(reply.output());
            if (reply.exitCode() != 0) {
                return new Reply(reply.exitCode(), output.toString());
            }
        }
        return new Reply(0, output.toString());
    }

    private Reply switchVfs(Card card, boolean on) {
        String banner = (on ? "Enabling" : "Disabling") + " VFs on " + card.address() + "\n";
        if (host.driver() == DriverState.STARTING || host.has(Fault.SCRIPT_LIES) || (!on && !host.hasVfs(card))) {
            return new Reply(0, banner);
        }
        if (!host.lock(card, "sriov-manage " + (on ? "-e " : "-d ") + card.address())) {
            return new Reply(1, banner + "Cannot obtain unbindLock for " + card.address() + "\n");
        }
        wait.accept(TIME_PER_CARD);
        if (host.has(Fault.SCRIPT_DIES)) {
            host.unlock(card, null, false);
            return new Reply(1, banner + "awk: warning: File exists\nawk: warning: No such device\n");
        }
        host.unlock(card, Card.NVIDIA, on);
        return new Reply(0, banner);
    }
}

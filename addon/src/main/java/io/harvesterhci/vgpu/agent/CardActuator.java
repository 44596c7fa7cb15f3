package io.harvesterhci.vgpu.agent;

import io.harvesterhci.vgpu.host.CommandResult;
import io.harvesterhci.vgpu.host.DriverCommands;
import io.harvesterhci.vgpu.host.DriverTurn;
import io.harvesterhci.vgpu.host.GpuHost;
import io.harvesterhci.vgpu.host.HostException;
import io.harvesterhci.vgpu.host.NvidiaSmi;
import io.harvesterhci.vgpu.model.Drivers;
import io.harvesterhci.vgpu.model.Gpu;
import io.harvesterhci.vgpu.model.GpuMode;
import io.harvesterhci.vgpu.model.PciAddress;
import io.harvesterhci.vgpu.model.Planner;
import io.harvesterhci.vgpu.model.Reason;
import io.harvesterhci.vgpu.model.Situation;
import io.harvesterhci.vgpu.model.Step;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes the steps that concern a whole card. Each is checked again, taken and read back within one turn. */
final class CardActuator {
    private static final Logger LOG = LoggerFactory.getLogger(CardActuator.class);
    private static final String RETRYING = ". Trying again; the driver's log and the kernel's may say more.";

    /** Whoever else runs sriov-manage, or hands the card on, unbinds it for some seconds, and must not be crossed. */
    private static final Duration BIND_DELAY = Duration.ofSeconds(15);

    private final GpuHost host;
    private final DriverCommands commands;
    private final DriverWatch driver;
    private final CardObserver observer;
    private final BooleanSupplier mustNotAct;

    CardActuator(
            GpuHost host,
            DriverCommands commands,
            DriverWatch driver,
            CardObserver observer,
            BooleanSupplier mustNotAct) {
        this.host = host;
        this.commands = commands;
        this.driver = driver;
        this.observer = observer;
        this.mustNotAct = mustNotAct;
    }

    /** Returns without a change where the step has been overtaken; the next look then plans anew. */
    void take(CardView view, Step.OnCard step) throws HostException, InterruptedException {
        try (DriverTurn turn = commands.turnFor(view.gpu()).orElse(null)) {
            if (turn == null || mustNotAct.getAsBoolean()) {
                return;
            }
            if (!(step instanceof Step.Bind || step instanceof Step.SwitchVfs)) {
                driver.recheck(turn, observe(view));
            }
            Situation now = observer.observe(view.objects(), view.intent());
            if (mustNotAct.getAsBoolean()
                    || !Planner.plan(now, view.surroundings()).steps().contains(step)) {
                return;
            }
            Optional<HostException> failure = attempt(turn, view, step);
            Gpu after = observe(view);
            if (view.intent().enabled() && after.outage().isEmpty()) {
                driver.readBack(turn, after);
            }
            if (failure.isPresent()) {
                throw failure.get();
            }
        }
    }

    /** A step that fails may still have changed the card, so the driver is asked afterwards either way. */
    private Optional<HostException> attempt(DriverTurn turn, CardView view, Step.OnCard step)
            throws InterruptedException {
        PciAddress address = view.gpu().address();
        NvidiaSmi smi = new NvidiaSmi(turn, address);
        try {
            if (step instanceof Step.SwitchVfs change) {
                switchVfs(turn, view, change.on());
            } else if (step instanceof Step.SwitchMig change) {
                CommandResult result = smi.switchMig(change.on());
                if (!smi.isSwitched(GpuMode.MIG, change.on())) {
                    throw notSwitched(GpuMode.MIG, change.on(), result);
                }
            } else if (step instanceof Step.SwitchMixedSize change) {
                switchMixedSize(smi, view, change.on());
            } else if (step instanceof Step.ChangeLayout change) {
                new LayoutChange(smi).make(change);
            } else if (driver.isSteadyFor(BIND_DELAY)) {
                bind(view);
            } else {
                throw new HostException(
                        Reason.NO_DRIVER,
                        "No driver is bound to it. Unless something else takes it, it is given to NVIDIA's after "
                                + BIND_DELAY.toSeconds() + " s.");
            }
            return Optional.empty();
        } catch (HostException e) {
            return Optional.of(e);
        }
    }

    private void bind(CardView view) throws HostException {
        host.bind(view.gpu().address());
        if (Drivers.isNone(observe(view).driver())) {
            throw new HostException(
                    Reason.BIND_FAILED, "NVIDIA's driver took the request, but the card is not bound" + RETRYING);
        }
        LOG.info("Bound {} to NVIDIA's driver", view.gpu().address());
    }

    private void switchVfs(DriverTurn turn, CardView view, boolean on) throws HostException, InterruptedException {
        CommandResult result = turn.switchVfs(view.gpu().address(), on);
        Gpu after = observe(view);
        boolean unbound = after.fault() == null && Drivers.isNone(after.driver());
        String story = "sriov-manage " + result.describe()
                + (unbound ? ", and left the card without a driver" + rebind(view) : "");
        if (after.hasVfs() != on) {
            throw new HostException(
                    on && result.exitCode() == 0 ? Reason.VFS_MISSING : Reason.SCRIPT_FAILED,
                    "The virtual functions are still " + (on ? "off: " : "on: ") + story
                            + (result.output().contains("unbindLock")
                                    ? ". Something has the GPU open, such as DCGM or another"
                                            + " monitor. Trying again; stop it if this lasts."
                                    : RETRYING));
        }
        if (result.exitCode() != 0 && after.outage().isPresent()) {
            throw new HostException(Reason.SCRIPT_FAILED, story + ". The driver's log and the kernel's may say more.");
        }
        LOG.info("Switched the virtual functions of {} {}", view.gpu().address(), on ? "on" : "off");
    }

    /** Done here and not as a step of its own, so that the script's output stays in the condition. */
    private String rebind(CardView view) {
        try {
            bind(view);
            return "; it is bound again";
        } catch (HostException e) {
            LOG.warn(
                    "Could not bind {} again: {}",
                    view.gpu().address(),
                    e.finding().message());
            return "";
        }
    }

    private void switchMixedSize(NvidiaSmi smi, CardView view, boolean on) throws HostException, InterruptedException {
        boolean answered = false;
        try {
            CommandResult result = smi.switchMixedSize(on);
            if (!smi.isSwitched(GpuMode.MIXED_SIZE, on)) {
                answered = true;
                throw notSwitched(GpuMode.MIXED_SIZE, on, result);
            }
        } catch (HostException e) {
            driver.refused(e.finding(), view.intent(), answered);
            throw e;
        }
    }

    private static HostException notSwitched(GpuMode mode, boolean on, CommandResult result) {
        return new HostException(
                Reason.MODE_FAILED,
                mode.code() + " mode did not go " + (on ? "on" : "off") + ": nvidia-smi " + result.describe()
                        + (result.output().contains("pending")
                                ? ". Stop whatever has the GPU open, and reset it with"
                                        + " nvidia-smi -r, or reboot the node."
                                : RETRYING));
    }

    private Gpu observe(CardView view) {
        return observer.observe(view.objects(), view.intent()).gpu();
    }
}

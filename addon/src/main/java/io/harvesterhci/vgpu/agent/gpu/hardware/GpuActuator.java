package io.harvesterhci.vgpu.agent.gpu.hardware;

import io.harvesterhci.vgpu.agent.gpu.snapshot.GpuSnapshot;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.device.KernelDrivers;
import io.harvesterhci.vgpu.core.gpu.fit.Step;
import io.harvesterhci.vgpu.core.gpu.plan.GpuSituation;
import io.harvesterhci.vgpu.core.gpu.plan.Planner;
import io.harvesterhci.vgpu.core.gpu.state.Gpu;
import io.harvesterhci.vgpu.core.gpu.type.GpuMode;
import io.harvesterhci.vgpu.host.command.CommandResult;
import io.harvesterhci.vgpu.host.fs.HostException;
import io.harvesterhci.vgpu.host.nvidia.sysfs.GpuHost;
import io.harvesterhci.vgpu.host.nvidia.tools.DriverCommands;
import io.harvesterhci.vgpu.host.nvidia.tools.DriverTurn;
import io.harvesterhci.vgpu.host.nvidia.tools.NvidiaSmi;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes the steps that concern a whole GPU. Each is checked again, taken and read back within one turn. */
public record GpuActuator(
        GpuHost host, DriverCommands commands, DriverPoller driver, GpuObserver observer, BooleanSupplier mustNotAct) {
    private static final Logger LOG = LoggerFactory.getLogger(GpuActuator.class);
    private static final String RETRYING = ". Trying again; the driver's log and the kernel's may say more.";

    /** Whoever else runs sriov-manage, or hands the GPU on, unbinds it for some seconds, and must not be crossed. */
    private static final Duration BIND_DELAY = Duration.ofSeconds(15);

    /** Returns without a change where the step has been overtaken; the next look then plans anew. */
    public void take(GpuSnapshot snapshot, Step.OnGpu step) throws HostException, InterruptedException {
        try (DriverTurn turn = commands.turnFor(snapshot.gpu()).orElse(null)) {
            if (turn == null || mustNotAct.getAsBoolean()) {
                return;
            }
            if (!(step instanceof Step.Bind || step instanceof Step.SwitchVfs)) {
                driver.recheck(turn, observe(snapshot));
            }
            GpuSituation now = observer.observe(snapshot.objects(), snapshot.intent());
            if (mustNotAct.getAsBoolean()
                    || !Planner.plan(now, snapshot.inputs()).steps().contains(step)) {
                return;
            }
            Optional<HostException> failure = attempt(turn, snapshot, step);
            Gpu after = observe(snapshot);
            if (snapshot.intent().enabled() && after.outage().isEmpty()) {
                driver.readBack(turn, after);
            }
            if (failure.isPresent()) {
                throw failure.get();
            }
        }
    }

    /** A step that fails may still have changed the GPU, so the driver is asked afterwards either way. */
    private Optional<HostException> attempt(DriverTurn turn, GpuSnapshot snapshot, Step.OnGpu step)
            throws InterruptedException {
        NvidiaSmi smi = new NvidiaSmi(turn, snapshot.gpu().address());
        try {
            if (step instanceof Step.SwitchVfs change) {
                switchVfs(turn, snapshot, change.on());
            } else if (step instanceof Step.SwitchMig change) {
                CommandResult result = smi.switchMig(change.on());
                if (!smi.isSwitched(GpuMode.MIG, change.on())) {
                    throw notSwitched(GpuMode.MIG, change.on(), result);
                }
            } else if (step instanceof Step.SwitchMixedSize change) {
                switchMixedSize(smi, snapshot, change.on());
            } else if (step instanceof Step.ChangeLayout change) {
                new LayoutActuator(smi).make(change);
            } else if (driver.isSteadyFor(BIND_DELAY)) {
                bind(snapshot);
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

    private void bind(GpuSnapshot snapshot) throws HostException {
        host.bind(snapshot.gpu().address());
        if (KernelDrivers.isNone(observe(snapshot).driver())) {
            throw new HostException(
                    Reason.BIND_FAILED, "NVIDIA's driver took the request, but the GPU is not bound" + RETRYING);
        }
        LOG.info("Bound {} to NVIDIA's driver", snapshot.gpu().address());
    }

    private void switchVfs(DriverTurn turn, GpuSnapshot snapshot, boolean on)
            throws HostException, InterruptedException {
        CommandResult result = turn.switchVfs(snapshot.gpu().address(), on);
        Gpu after = observe(snapshot);
        boolean unbound = after.fault() == null && KernelDrivers.isNone(after.driver());
        String story = "sriov-manage " + result.describe()
                + (unbound ? ", and left the GPU without a driver" + rebind(snapshot) : "");
        if (after.hasVfs() != on) {
            String advice = result.output().contains("unbindLock")
                    ? ". Something has the GPU open, such as DCGM or another monitor."
                            + " Trying again; stop it if this lasts."
                    : RETRYING;
            throw new HostException(
                    on && result.exitCode() == 0 ? Reason.VFS_MISSING : Reason.SCRIPT_FAILED,
                    "The virtual functions are still " + (on ? "off: " : "on: ") + story + advice);
        }
        if (result.exitCode() != 0 && after.outage().isPresent()) {
            throw new HostException(Reason.SCRIPT_FAILED, story + ". The driver's log and the kernel's may say more.");
        }
        LOG.info("Switched the virtual functions of {} {}", snapshot.gpu().address(), on ? "on" : "off");
    }

    /** Done here and not as a step of its own, so that the script's output stays in the condition. */
    private String rebind(GpuSnapshot snapshot) {
        try {
            bind(snapshot);
            return "; it is bound again";
        } catch (HostException e) {
            LOG.warn(
                    "Could not bind {} again: {}",
                    snapshot.gpu().address(),
                    e.finding().message());
            return "";
        }
    }

    private void switchMixedSize(NvidiaSmi smi, GpuSnapshot snapshot, boolean on)
            throws HostException, InterruptedException {
        boolean answered = false;
        try {
            CommandResult result = smi.switchMixedSize(on);
            if (!smi.isSwitched(GpuMode.MIXED_SIZE, on)) {
                answered = true;
                throw notSwitched(GpuMode.MIXED_SIZE, on, result);
            }
        } catch (HostException e) {
            driver.refused(e.finding(), snapshot.intent(), answered);
            throw e;
        }
    }

    private static HostException notSwitched(GpuMode mode, boolean on, CommandResult result) {
        String advice = result.output().contains("pending")
                ? ". Stop whatever has the GPU open, and reset it with nvidia-smi -r, or reboot the node."
                : RETRYING;
        return new HostException(
                Reason.MODE_FAILED,
                mode.code() + " mode did not go " + (on ? "on" : "off") + ": nvidia-smi " + result.describe() + advice);
    }

    private Gpu observe(GpuSnapshot snapshot) {
        return observer.observe(snapshot.objects(), snapshot.intent()).gpu();
    }
}

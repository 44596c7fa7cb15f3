package io.harvesterhci.vgpu.agent;

import io.harvesterhci.vgpu.host.CommandResult;
import io.harvesterhci.vgpu.host.DriverCommands;
import io.harvesterhci.vgpu.host.GpuHost;
import io.harvesterhci.vgpu.host.HostException;
import io.harvesterhci.vgpu.host.VgpuBackend;
import io.harvesterhci.vgpu.model.Finding;
import io.harvesterhci.vgpu.model.Gpu;
import io.harvesterhci.vgpu.model.PciAddress;
import io.harvesterhci.vgpu.model.Reason;
import io.harvesterhci.vgpu.model.Step;
import java.io.IOException;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes one step on the hardware and reads it back. */
final class Actuator {
    private static final Logger LOG = LoggerFactory.getLogger(Actuator.class);

    private final GpuHost host;
    private final DriverCommands commands;
    private final Offers offers;
    private volatile boolean halted;

    Actuator(GpuHost host, DriverCommands commands, Offers offers) {
        this.host = host;
        this.commands = commands;
        this.offers = offers;
    }

    void halt() {
        halted = true;
    }

    /** Returns without a change where the step has been overtaken; the next look then plans anew. */
    void take(Gpu gpu, Step step) throws HostException, InterruptedException {
        if (halted) {
            throw new InterruptedException("the agent is stopping");
        }
        if (step instanceof Step.SwitchVfs change) {
            switchVfs(gpu.address(), change.on());
        } else if (step instanceof Step.Create create) {
            create(host.backendOf(gpu).orElseThrow(), create);
        } else if (step instanceof Step.Remove remove) {
            remove(host.backendOf(gpu).orElseThrow(), remove);
        }
    }

    private void switchVfs(PciAddress address, boolean on) throws HostException, InterruptedException {
        CommandResult result = commands.switchVfs(
                        address, on, () -> !halted && host.observe(address).maySwitchVfs(on))
                .orElse(null);
        if (result == null) {
            return;
        }
        Gpu after = host.observe(address);
        if (after.hasVfs() != on) {
            throw new HostException(
                    on && result.exitCode() == 0 ? Reason.VFS_MISSING : Reason.SCRIPT_FAILED,
                    "The virtual functions are still " + (on ? "off" : "on") + ": sriov-manage " + result.describe()
                            + ". Trying again; the driver's log and the kernel's may say more.");
        }
        Optional<Finding> outage = after.outage();
        if (result.exitCode() != 0 && outage.isPresent()) {
            throw new HostException(
                    Reason.SCRIPT_FAILED,
                    "sriov-manage " + result.describe() + ", and left the card unusable. "
                            + outage.get().message());
        }
        LOG.info("Switched the virtual functions of {} {}", address, on ? "on" : "off");
    }

    private void create(VgpuBackend backend, Step.Create step) throws HostException {
        try {
            if (!backend.fits(step.slot(), step.type())) {
                return;
            }
            backend.create(step.slot(), step.type(), step.deviceId());
            if (backend.vgpu(step.slot()).isEmpty()) {
                throw new IOException("the driver took the request, but there is no vGPU");
            }
            LOG.info("Created {} {} on {}", step.type().name(), step.deviceId(), step.slot());
        } catch (IOException e) {
            throw failure(Reason.CREATE_FAILED, "create " + step.type().name(), e);
        }
    }

    private void remove(VgpuBackend backend, Step.Remove step) throws HostException {
        if (!offers.condemn(step.deviceId())) {
            return;
        }
        try {
            // Earlier steps may have taken a while, so the driver is asked once more.
            if (backend.vgpu(step.slot()).filter(vgpu -> vgpu.user() == null).isEmpty()) {
                return;
            }
            backend.remove(step.slot(), step.deviceId());
            if (backend.vgpu(step.slot()).isPresent()) {
                throw new IOException("the driver took the request, but the vGPU is still there");
            }
            LOG.info("Removed {} from {}", step.deviceId(), step.slot());
        } catch (IOException e) {
            throw failure(Reason.REMOVE_FAILED, "remove the vGPU", e);
        } finally {
            offers.reprieve(step.deviceId());
        }
    }

    private static HostException failure(Reason reason, String what, IOException e) {
        return new HostException(
                reason, "Could not " + what + ": " + e.getMessage() + ". Trying again; see the kernel log.");
    }
}

package io.harvesterhci.vgpu.agent.gpu.hardware;

import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.gpu.fit.Step;
import io.harvesterhci.vgpu.core.gpu.type.MigInstance;
import io.harvesterhci.vgpu.host.command.CommandResult;
import io.harvesterhci.vgpu.host.fs.HostException;
import io.harvesterhci.vgpu.host.nvidia.tools.NvidiaSmi;
import java.util.List;

/**
 * Changes a GPU's MIG instances. Part of a layout would take the room of the rest, so a failure undoes what was made.
 */
record LayoutActuator(NvidiaSmi smi) {
    void make(Step.ChangeLayout change) throws HostException, InterruptedException {
        for (MigInstance instance : change.destroy()) {
            CommandResult result = smi.destroy(instance);
            if (smi.instances().contains(instance)) {
                throw new HostException(
                        Reason.LAYOUT_FAILED,
                        "GPU instance " + instance.id() + " is still there: nvidia-smi " + result.describe()
                                + ". Trying again; a monitor such as DCGM may have it open.");
            }
        }
        try {
            for (Step.NewInstance instance : change.create()) {
                create(instance);
            }
        } catch (HostException e) {
            throw new HostException(Reason.LAYOUT_FAILED, e.getMessage() + " " + undo(change));
        }
    }

    /** An instance that exists after a failure lacks its compute instance, so here the exit code counts too. */
    private void create(Step.NewInstance wanted) throws HostException, InterruptedException {
        CommandResult result = smi.create(wanted);
        if (result.exitCode() != 0 || smi.instances().stream().noneMatch(wanted::is)) {
            throw new HostException(
                    Reason.LAYOUT_FAILED,
                    "Could not create " + wanted.profile().shortName() + " at slice "
                            + wanted.span().start() + ": nvidia-smi " + result.describe() + ".");
        }
    }

    private String undo(Step.ChangeLayout change) throws InterruptedException {
        try {
            for (MigInstance made : madeBy(change)) {
                smi.destroy(made);
            }
            return madeBy(change).isEmpty()
                    ? "No new instance was kept. Trying again; see the kernel log."
                    : "Some new instances could not be destroyed again. See the kernel log.";
        } catch (HostException e) {
            return "Cleaning up failed too: " + e.getMessage();
        }
    }

    private List<MigInstance> madeBy(Step.ChangeLayout change) throws HostException, InterruptedException {
        return smi.instances().stream()
                .filter(instance -> change.create().stream().anyMatch(wanted -> wanted.is(instance)))
                .toList();
    }
}

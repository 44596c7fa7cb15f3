package io.harvesterhci.vgpu.cluster.doctor.vm;

import io.harvesterhci.vgpu.cluster.doctor.finding.Audience;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.pool.model.VmWait;
import io.harvesterhci.vgpu.core.pool.model.WaitReason;
import io.harvesterhci.vgpu.kubevirt.Lifecycle;
import java.util.Set;

/**
 * The next steps for a VM, as one reader can take them.
 *
 * @param isTenant the reader sees no GPU, and so can change none
 */
record VmAdvice(Audience reader, boolean isTenant) {
    private static final String TELL_ADMINISTRATOR = "give your administrator this message.";

    /** The type is the VM's own choice, and all else about it is the administrator's. */
    private static final Set<WaitReason> OF_THE_TYPE = Set.of(
            WaitReason.OTHER_SIZE,
            WaitReason.OTHER_MODE,
            WaitReason.NO_SUCH_GPU,
            WaitReason.NOT_LENT,
            WaitReason.NOT_PERMITTED,
            WaitReason.NONE_FREE,
            WaitReason.NO_ROOM);

    /** The manager's step is for an administrator with kubectl. */
    String after(VmWait wait) {
        WaitReason reason = wait.reason();
        if (isTenant && reason.severity() == Reason.Severity.WAITING) {
            return "Wait a moment. If this lasts, " + TELL_ADMINISTRATOR;
        }
        if (isTenant && OF_THE_TYPE.contains(reason)) {
            return "Ask for another type and restart the VM, or " + TELL_ADMINISTRATOR;
        }
        if (isTenant && reason.needsAdministrator()) {
            return "Give your administrator this message. The VM starts by itself once that is mended.";
        }
        if (isTenant && reason.severity() == Reason.Severity.FAULT) {
            return "If you may not do the following, " + TELL_ADMINISTRATOR + " " + wait.nextStep();
        }
        return reader == Audience.CONSOLE && wait.nextStep().contains("kubectl") ? inConsole(reason) : wait.nextStep();
    }

    String lookFurther() {
        return isTenant
                ? TELL_ADMINISTRATOR
                : reader.choose("run kubectl vgpu doctor", "see the findings on the overview.");
    }

    String addVgpu() {
        String onCommandLine = isTenant
                ? "Add a vGPU's resource under its gpus. Your administrator can tell you which there are."
                : "Under its gpus, add a resource from kubectl vgpu types";
        return reader.choose(onCommandLine, "Edit its vGPUs to add one.");
    }

    String correctDevice(VmSnapshot vm) {
        if (vm.instancetype().isPresent()) {
            return "Correct the deviceName in the VM or in its instancetype "
                    + vm.instancetype().orElseThrow()
                    + ". A VM keeps the copy of an instancetype that it first got, so choose the instancetype anew,"
                    + " and restart the VM.";
        }
        return reader.choose("Correct its deviceName, and restart it.", "Edit its vGPUs, and restart it.");
    }

    String correctHostDevice(VmSnapshot vm) {
        return vm.instancetype().isPresent() ? correctDevice(vm) : "Correct the deviceName in the VM, and restart it.";
    }

    /** A new claim gives the device a name of its own. */
    String claim(String device, boolean renames) {
        String then = renames
                ? "Then give the VM the deviceName that this shows, and restart it."
                : "The VM then starts by itself.";
        return reader.choose(
                        "Claim it with kubectl vgpu devices claim " + device + ". ", "Claim it on the Devices page. ")
                + then;
    }

    String raiseQuota(String quota) {
        return "Stop another VM of the namespace, or " + (isTenant ? "have your administrator raise" : "raise")
                + " the ResourceQuota " + quota + ". The VM then starts by itself.";
    }

    String restart(VmSnapshot vm) {
        return Lifecycle.restartAdvice(vm.name().namespace(), vm.name().name(), vm.vm());
    }

    private static String inConsole(WaitReason reason) {
        return switch (reason) {
            case GPU_NOT_READY -> "Wait a moment. If this lasts, see the findings on the overview.";
            case GPU_FAULT, VGPU_FAULT, POOL_NOT_READY -> "Mend that first. The overview's findings say how.";
            case NODE_CORDONED -> "Uncordon that node, or end its maintenance mode, on Harvester's Hosts page.";
            case NONE_FREE, NOT_PERMITTED ->
                "Add a vGPU of that type on the overview, have a pool make it on demand, or choose another.";
            case NO_SUCH_GPU -> "Edit its vGPUs to choose another type, or share a GPU that has this one.";
            case VOLUME_NOT_READY -> "Create or mend that volume.";
            default -> "Remove each cause that is named.";
        };
    }
}

package io.harvesterhci.vgpu.cluster.doctor.vm;

import io.harvesterhci.vgpu.cluster.cache.HeldVgpu;
import io.harvesterhci.vgpu.cluster.doctor.finding.ClusterFinding;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.ClusterSnapshot;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.ReportedFindings;
import io.harvesterhci.vgpu.cluster.doctor.vm.VmExplanation.State;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.kube.convert.VgpuLoss;
import io.harvesterhci.vgpu.kubevirt.Launchers;
import io.harvesterhci.vgpu.kubevirt.Lifecycle;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/** Says which VM has lost a vGPU, or has one that no longer works. */
record VmLosses(ClusterSnapshot snapshot, VmAdvice advice, Instant now) {
    static final String LOST = "VGPULost";

    /** Empty unless this run of the VM is without a working vGPU. */
    Optional<VmStatus> ofThisRun(VmSnapshot vm) {
        return stuckLauncher(vm).or(() -> failedGpu(vm)).or(() -> recordedLoss(vm));
    }

    /** A VM that has since stopped or started again still tells of its loss for an hour. */
    VmStatus withEarlierLoss(VmSnapshot vm, VmStatus status) {
        VgpuLoss loss =
                vm.object().flatMap(object -> VgpuLoss.shownOn(object, now)).orElse(null);
        if (loss == null) {
            return status;
        }
        if (status.needsAttention()) {
            return status.and(describe(loss));
        }
        String nextStep = status.nextStep() == null ? "Check the work that its guest was doing." : status.nextStep();
        // A reboot ends every guest, with or without a vGPU, and leaves nothing to mend once the VM is back.
        boolean isOver = loss.reason().equals("Rebooted") && status.state() == State.HAS_VGPUS;
        return new VmStatus(
                status.state(),
                status.message() + " " + describe(loss) + " This is shown until "
                        + loss.time().plus(VgpuLoss.SHOWN_FOR).truncatedTo(ChronoUnit.SECONDS) + ".",
                nextStep,
                LOST,
                isOver ? ClusterFinding.Severity.NOTE : ClusterFinding.Severity.FAULT);
    }

    private Optional<VmStatus> stuckLauncher(VmSnapshot vm) {
        boolean isReplaced = vm.vm().map(Lifecycle::rerunsOnFailure).orElse(false);
        return vm.launchers().stream()
                .filter(pod -> !pod.isMarkedForDeletion())
                .flatMap(pod -> Launchers.missingDevice(pod).stream())
                .findFirst()
                .map(device -> VmStatus.fault(
                        State.FAILED,
                        "LauncherStuck",
                        "Its device vanished just as it started, so its pod cannot open " + device + ".",
                        (isReplaced ? "The add-on replaces the pod, three times at most. If this lasts: " : "")
                                + advice.restart(vm)));
    }

    private Optional<VmStatus> failedGpu(VmSnapshot vm) {
        for (HeldVgpu held : vm.held()) {
            Optional<ClusterFinding> failure = snapshot.cluster().gpusOn(held.node()).stream()
                    .filter(gpu -> held.gpu().equals(gpu.name()))
                    .flatMap(gpu -> ReportedFindings.ofGpu(gpu, advice.reader()).stream())
                    .filter(finding -> finding.has(Reason.FATAL_XID) || finding.has(Reason.GPU_MISSING))
                    .findFirst();
            if (failure.isPresent() && snapshot.outageOf(held.node()).isEmpty()) {
                ClusterFinding cause = failure.get();
                String message = "Its vGPU " + held.slot() + " does not work, because GPU " + held.gpu()
                        + " has failed. " + cause.message();
                String nextStep = "Restart the VM if another GPU has room for it. For the GPU: " + cause.nextStep();
                return Optional.of(VmStatus.fault(State.FAILED, LOST, message, nextStep));
            }
        }
        return Optional.empty();
    }

    /** A loss stands for as long as the VM runs on: a vGPU that comes back is not in its guest again. */
    private Optional<VmStatus> recordedLoss(VmSnapshot vm) {
        VgpuLoss loss = vm.object().flatMap(VgpuLoss::lastOf).orElse(null);
        String run = vm.live().map(instance -> instance.getMetadata().getUid()).orElse(null);
        if (loss == null || !loss.instance().equals(run)) {
            return Optional.empty();
        }
        return Optional.of(VmStatus.fault(State.FAILED, LOST, describe(loss), advice.restart(vm)));
    }

    private static String describe(VgpuLoss loss) {
        return "It lost the use of vGPU " + loss.slot() + " at " + loss.time().truncatedTo(ChronoUnit.SECONDS) + ". "
                + loss.message();
    }
}

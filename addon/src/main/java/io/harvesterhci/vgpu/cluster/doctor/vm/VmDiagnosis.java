package io.harvesterhci.vgpu.cluster.doctor.vm;

import io.fabric8.kubernetes.api.model.Event;
import io.harvesterhci.vgpu.cluster.doctor.finding.ClusterFinding;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.ClusterSnapshot;
import io.harvesterhci.vgpu.cluster.doctor.vm.VmExplanation.State;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.kube.convert.EvictionRecord;
import io.harvesterhci.vgpu.kubevirt.DeviceRequests;
import io.harvesterhci.vgpu.kubevirt.Lifecycle;
import io.harvesterhci.vgpu.kubevirt.PermitList;
import io.kubevirt.v1.VirtualMachine;
import io.kubevirt.v1.VirtualMachineInstance;
import java.util.List;
import java.util.Optional;

/** Decides where one VM stands: stopped, waiting, running with its vGPUs and devices, or without them. */
record VmDiagnosis(
        ClusterSnapshot snapshot,
        VmSnapshots vms,
        VmAdvice advice,
        VmWaits waits,
        VmLosses losses,
        VmDeviceDiagnosis devices) {
    VmStatus statusOf(VmSnapshot vm) {
        return vm.object().isEmpty() ? waits.of(vm) : devices.joinedTo(ofVgpus(vm), vm);
    }

    private VmStatus ofVgpus(VmSnapshot vm) {
        VirtualMachineInstance instance = vm.live().orElse(null);
        if (instance == null || instance.isMarkedForDeletion()) {
            return losses.withEarlierLoss(vm, ofStopped(vm));
        }
        List<String> started = vms.vgpusAmong(DeviceRequests.of(instance));
        Optional<VmStatus> failure = started.isEmpty() ? Optional.empty() : losses.ofThisRun(vm);
        return failure.orElseGet(() -> losses.withEarlierLoss(vm, ofStarted(vm, instance, started)));
    }

    private VmStatus ofStarted(VmSnapshot vm, VirtualMachineInstance instance, List<String> started) {
        boolean holds = !DeviceRequests.heldBy(instance).isEmpty();
        if (!started.equals(vm.resources())) {
            String message = "Its vGPUs were edited after it had been started.";
            String waiting = message + " It still waits for " + Text.some(started) + ".";
            return holds || started.isEmpty()
                    ? VmStatus.plain(State.NEEDS_RESTART, message, advice.restart(vm))
                    : VmStatus.fault(State.NEEDS_RESTART, "NeedsRestart", waiting, advice.restart(vm));
        }
        if (started.isEmpty()) {
            return ofNone(vm);
        }
        if (!holds) {
            return waits.of(vm).and(vm.vm().flatMap(EvictionRecord::of).map(EvictionRecord::message));
        }
        Optional<String> node = Lifecycle.nodeOf(instance);
        String message = "It has " + Text.some(vm.held().isEmpty() ? started : vm.slots())
                + node.map(name -> " on node " + name).orElse("") + ".";
        Optional<ClusterFinding> outage = node.flatMap(snapshot::outageOf);
        if (outage.isPresent()) {
            return VmStatus.plain(State.HAS_VGPUS, message, outage.get().nextStep())
                    .and(outage.get().message());
        }
        return VmStatus.plain(State.HAS_VGPUS, message, null)
                .and(vm.lastEvent("NotNearRDMA").map(Event::getMessage));
    }

    private VmStatus ofNone(VmSnapshot vm) {
        List<String> others = devices.unknownTo(vm);
        String message = "It asks for no vGPU.";
        if (!others.isEmpty()) {
            message +=
                    " " + Text.some(others) + (others.size() == 1 ? " is a whole device" : " are whole devices") + ".";
        }
        PermitList permits = snapshot.cluster().permits().orElse(PermitList.NONE);
        List<String> refused =
                others.stream().filter(resource -> !permits.admits(resource)).toList();
        if (refused.isEmpty()) {
            Optional<String> words = VmWaits.kubeVirtMessageOf(vm).filter(any -> !others.isEmpty());
            String nextStep = words.isEmpty() ? advice.addVgpu() : "Remove that cause, or " + advice.lookFurther();
            return VmStatus.plain(State.ASKS_FOR_NONE, message, nextStep)
                    .and(words.map(text -> "KubeVirt says: " + text));
        }
        return VmStatus.plain(
                State.ASKS_FOR_NONE,
                message + " KubeVirt does not permit " + Text.some(refused) + ".",
                "Have the device's passthrough enabled, which lists it in KubeVirt's permittedHostDevices,"
                        + " or ask for a vGPU in its place.");
    }

    private VmStatus ofStopped(VmSnapshot known) {
        VirtualMachine vm = known.vm().orElse(null);
        if (known.resources().isEmpty() && known.instancetype().isEmpty()) {
            return ofNone(known);
        }
        String stands = known.live().isPresent() ? "It is stopping" : "It is not running";
        if (vm == null) {
            return VmStatus.plain(State.STOPPED, stands + ", and no VM owns it.", advice.restart(known));
        }
        String strategy = Lifecycle.runStrategy(vm);
        Optional<EvictionRecord> eviction = strategy.equals("Halted") ? Optional.empty() : EvictionRecord.of(vm);
        if (eviction.isPresent()) {
            return VmStatus.evicted(eviction.get());
        }
        String message = stands + ", and its run strategy is " + strategy + ". A VM gets its vGPUs when it starts.";
        Optional<String> misspelling = waits.misspelling(known);
        if (misspelling.isPresent()) {
            return VmStatus.plain(State.STOPPED, message, advice.correctDevice(known))
                    .and(misspelling);
        }
        if (Lifecycle.startsAgain(vm, known.instance())) {
            return VmStatus.plain(
                    State.STOPPED, message, "Wait: KubeVirt starts it again, after a pause if it has just failed.");
        }
        VmStatus stopped = VmStatus.plain(State.STOPPED, message, "Start it.");
        return strategy.equals("Halted")
                ? stopped
                : stopped.and(known.lastEvent("StoppedByReboot").map(Event::getMessage));
    }
}

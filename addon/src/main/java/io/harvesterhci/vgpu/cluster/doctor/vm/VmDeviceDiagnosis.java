package io.harvesterhci.vgpu.cluster.doctor.vm;

import io.harvesterhci.vgpu.cluster.doctor.device.ClusterDevices;
import io.harvesterhci.vgpu.cluster.doctor.device.DeviceState;
import io.harvesterhci.vgpu.cluster.doctor.device.HostDevice;
import io.harvesterhci.vgpu.cluster.doctor.finding.ClusterFinding;
import io.harvesterhci.vgpu.cluster.doctor.vm.VmExplanation.State;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.kubevirt.DeviceRequests;
import io.kubevirt.v1.VirtualMachineInstance;
import java.util.List;
import java.util.Optional;

/** Decides where a VM stands with its passed-through devices, and joins that to where it stands with its vGPUs. */
final class VmDeviceDiagnosis {
    static final String LOST = "DeviceLost";

    private final VmSnapshots vms;
    private final VmAdvice advice;
    private final VmWaits waits;
    private final DeviceObstacles obstacles;
    private final List<HostDevice> held;

    VmDeviceDiagnosis(ClusterDevices devices, VmSnapshots vms, VmAdvice advice, VmWaits waits) {
        this.vms = vms;
        this.advice = advice;
        this.waits = waits;
        obstacles = new DeviceObstacles(devices, advice);
        held = devices.all().stream()
                .filter(device -> device.holder().isPresent())
                .toList();
    }

    /** The resources that it asks for and that are no vGPUs, one item per device. */
    List<String> requestsOf(VmSnapshot vm) {
        return besideVgpus(VmSnapshot.requestsOf(vm.vm(), vm.instance()));
    }

    /** Those of its requests that are of no device that the reader can see. */
    List<String> unknownTo(VmSnapshot vm) {
        return requestsOf(vm).stream()
                .filter(resource -> !obstacles.knows(resource))
                .toList();
    }

    List<HostDevice> heldBy(VmSnapshot vm) {
        return held.stream().filter(device -> device.isHeldBy(vm.name())).toList();
    }

    /** Takes the VM's status as far as its vGPUs go. */
    VmStatus joinedTo(VmStatus ofVgpus, VmSnapshot vm) {
        List<String> asked = requestsOf(vm).stream().filter(obstacles::knows).toList();
        VirtualMachineInstance instance =
                vm.live().filter(found -> !found.isMarkedForDeletion()).orElse(null);
        if (instance == null) {
            return asked.isEmpty() ? ofVgpus : ofStopped(ofVgpus, vm, asked);
        }
        List<String> started = besideVgpus(DeviceRequests.of(instance)).stream()
                .filter(obstacles::knows)
                .toList();
        if (started.isEmpty() && asked.isEmpty() && heldBy(vm).isEmpty()) {
            return ofVgpus;
        }
        boolean runs = !DeviceRequests.heldBy(instance).isEmpty();
        Optional<VmStatus> loss = runs ? lossOf(vm) : Optional.empty();
        if (loss.isPresent()) {
            return ofVgpus.needsAttention() ? ofVgpus.and(loss.get().message()) : loss.get();
        }
        if (!started.equals(asked)) {
            return ofEdited(ofVgpus, vm, runs ? List.of() : started);
        }
        return runs ? ofRunning(ofVgpus, vm, started) : ofWaiting(ofVgpus, vm, started);
    }

    private VmStatus ofStopped(VmStatus ofVgpus, VmSnapshot vm, List<String> asked) {
        VmStatus stopped = ofVgpus.state() == State.ASKS_FOR_NONE && !ofVgpus.needsAttention()
                ? VmStatus.plain(
                        State.ASKS_FOR_NONE,
                        ofVgpus.message() + " It is not running, and gets " + Text.some(asked) + " when it starts.",
                        "Start it.")
                : ofVgpus;
        return obstacles
                .before(vm, asked)
                .map(obstacle -> stopped.and(obstacle.message())
                        .withNextStep(stopped.needsAttention() ? stopped.nextStep() : obstacle.nextStep()))
                .orElse(stopped);
    }

    private VmStatus ofEdited(VmStatus ofVgpus, VmSnapshot vm, List<String> awaited) {
        String message = "Its devices were edited after it had been started.";
        if (!awaited.isEmpty()) {
            String waiting = message + " It still waits for " + Text.some(awaited) + ".";
            return VmStatus.fault(State.NEEDS_RESTART, "NeedsRestart", waiting, advice.restart(vm));
        }
        return ofVgpus.needsAttention()
                ? ofVgpus.and(message)
                : VmStatus.plain(State.NEEDS_RESTART, message, advice.restart(vm));
    }

    private VmStatus ofRunning(VmStatus ofVgpus, VmSnapshot vm, List<String> started) {
        List<String> names = heldBy(vm).stream().map(HostDevice::name).toList();
        VmStatus status = ofVgpus.and("Passed through to it: " + Text.some(names.isEmpty() ? started : names) + ".");
        return status.state() == State.ASKS_FOR_NONE && status.reason() == null ? status.withNextStep(null) : status;
    }

    private VmStatus ofWaiting(VmStatus ofVgpus, VmSnapshot vm, List<String> started) {
        return obstacles
                .before(vm, started)
                .map(found -> new VmStatus(
                                State.WAITING, found.message(), found.nextStep(), found.reason(), found.severity())
                        .ofDevice())
                .orElseGet(
                        () -> vm.resources().isEmpty() ? waits.withoutVgpus(vm).ofDevice() : ofVgpus);
    }

    private Optional<VmStatus> lossOf(VmSnapshot vm) {
        return heldBy(vm).stream()
                .filter(device -> device.state() == DeviceState.MISSING || device.has(Reason.REPLUGGED))
                .findFirst()
                .map(device -> VmStatus.fault(
                        State.FAILED,
                        LOST,
                        "It has lost device " + device.name() + ". "
                                + device.finding().map(ClusterFinding::message).orElse("It is unplugged."),
                        (device.has(Reason.REPLUGGED) ? "" : "Put the device back. ") + advice.restart(vm)));
    }

    private List<String> besideVgpus(List<String> requests) {
        List<String> vgpus = vms.vgpusAmong(requests);
        return requests.stream()
                .filter(resource -> !vgpus.contains(resource))
                .sorted()
                .toList();
    }
}

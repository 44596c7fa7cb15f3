package io.harvesterhci.vgpu.cluster.doctor.vm;

import static java.util.Objects.requireNonNull;

import io.harvesterhci.vgpu.api.VGPUCapacity;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.cluster.cache.TypeCatalogue;
import io.harvesterhci.vgpu.cluster.doctor.device.ClusterDevices;
import io.harvesterhci.vgpu.cluster.doctor.device.HostDevice;
import io.harvesterhci.vgpu.cluster.doctor.finding.Audience;
import io.harvesterhci.vgpu.cluster.doctor.finding.ChainLink;
import io.harvesterhci.vgpu.cluster.doctor.finding.ClusterFinding;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.ClusterSnapshot;
import io.harvesterhci.vgpu.cluster.doctor.vm.VmExplanation.State;
import io.harvesterhci.vgpu.kube.object.ObjectName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Turns the status of VMs into the output of {@code vgpu why}, into findings, and into the list of those waiting. */
public final class VmExplainer {

    private final VmSnapshots vms;
    private final VmDiagnosis diagnosis;

    public VmExplainer(ClusterDevices devices, Audience reader, Instant now) {
        ClusterSnapshot snapshot = devices.snapshot();
        TypeCatalogue catalogue = snapshot.cluster().typeCatalogue();
        vms = new VmSnapshots(snapshot, catalogue);
        VmAdvice advice = new VmAdvice(reader, snapshot.has(VGPUNode.class, ClusterSnapshot.Gap.FORBIDDEN));
        VmWaits waits = new VmWaits(catalogue, advice, now);
        diagnosis = new VmDiagnosis(
                snapshot,
                vms,
                advice,
                waits,
                new VmLosses(snapshot, advice, now),
                new VmDeviceDiagnosis(devices, vms, advice, waits));
    }

    public Optional<VmExplanation> explain(ObjectName name) {
        VmSnapshot vm = vms.of(name);
        if (vm.object().isEmpty()) {
            return Optional.empty();
        }
        VmStatus status = diagnosis.statusOf(vm);
        return Optional.of(new VmExplanation(
                name.toString(),
                status.state(),
                vm.resources(),
                status.message(),
                status.nextStep(),
                status.reason(),
                status.needsAttention(),
                vm.slots(),
                diagnosis.devices().requestsOf(vm),
                diagnosis.devices().heldBy(vm).stream().map(HostDevice::name).toList()));
    }

    /** A VM that cannot get its vGPUs is a {@code NoVGPU}, as its Event is, whatever the cause. So with devices. */
    public Stream<ClusterFinding> findings() {
        return vms.all().flatMap(vm -> {
            VmStatus status = diagnosis.statusOf(vm);
            ClusterFinding.Severity severity = status.severity();
            if (severity == null) {
                return Stream.empty();
            }
            String reason = requireNonNull(status.reason());
            boolean isUnserved = status.needsAttention() && isWaiting(status) && !reason.equals(VmLosses.LOST);
            String lack = status.isOfDevice() ? "NoDevice" : "NoVGPU";
            String nextStep = requireNonNull(status.nextStep());
            return Stream.of(ChainLink.VMS.finding(
                    severity, "VM " + vm.name(), isUnserved ? lack : reason, status.message(), nextStep));
        });
    }

    public List<WaitingVm> waiting() {
        List<WaitingVm> waiting = new ArrayList<>();
        vms.all().forEach(vm -> {
            VmStatus status = diagnosis.statusOf(vm);
            if (isWaiting(status) && status.reason() != null) {
                ObjectName name = vm.name();
                String node = vm.waiter().map(VGPUCapacity.Waiter::node).orElse(null);
                vms.countsOf(vm)
                        .forEach((type, count) -> waiting.add(new WaitingVm(
                                name.namespace(),
                                name.name(),
                                type,
                                count,
                                node,
                                status.message(),
                                status.reason(),
                                status.nextStep())));
            }
        });
        return waiting;
    }

    private static boolean isWaiting(VmStatus status) {
        return status.state() == State.WAITING || status.state() == State.STARTING;
    }
}

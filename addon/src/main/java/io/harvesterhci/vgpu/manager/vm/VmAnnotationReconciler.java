package io.harvesterhci.vgpu.manager.vm;

import static java.util.stream.Collectors.groupingBy;

import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.cluster.cache.HeldVgpu;
import io.harvesterhci.vgpu.cluster.cache.ReportedDevice;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.object.ObjectName;
import io.harvesterhci.vgpu.kube.object.Patches;
import io.harvesterhci.vgpu.kube.reconcile.Backoff;
import io.harvesterhci.vgpu.kubevirt.Lifecycle;
import io.harvesterhci.vgpu.manager.pass.ManagerPass;
import io.kubevirt.v1.VirtualMachine;
import io.kubevirt.v1.VirtualMachineInstance;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Shows on each VM which devices it holds. These annotations are only output. */
public final class VmAnnotationReconciler {
    private final RebootNotifier reboots = new RebootNotifier();
    /** Harvester's validator refuses every edit of a VM whose device is gone. */
    private final Backoff<String> writes = new Backoff<>();

    public void reconcile(ManagerPass pass) {
        Map<ObjectName, List<HeldVgpu>> vgpusByVm = HeldVgpu.byVm(pass.cluster());
        Map<ObjectName, List<ReportedDevice>> devicesByVm = ReportedDevice.heldIn(pass.cluster()).stream()
                .filter(device -> device.vm().isPresent())
                .collect(groupingBy(device -> device.vm().orElseThrow()));
        Map<ObjectName, VirtualMachineInstance> instances =
                pass.cluster().instances().byName();
        for (VirtualMachine vm : pass.cluster().vms().list()) {
            ObjectName name = ObjectName.of(vm);
            Optional<VirtualMachineInstance> instance = Optional.ofNullable(instances.get(name));
            VmHoldings holdings = new VmHoldings(
                    pass.cluster(),
                    instance.filter(found -> !Lifecycle.hasEnded(found)),
                    vgpusByVm.getOrDefault(name, List.of()),
                    devicesByVm.getOrDefault(name, List.of()));
            Map<String, Optional<String>> wanted = Map.of(
                    Keys.ALLOCATION_ANNOTATION,
                            holdings.allocation(Metadata.annotation(vm, Keys.ALLOCATION_ANNOTATION)),
                    Keys.REPLACED_LAUNCHERS_ANNOTATION, StuckLauncherReconciler.noteOn(vm, instance),
                    Keys.LAST_BOOT_ANNOTATION, reboots.follow(pass, vm, instance, holdings.node()));
            Patches.toAnnotate(vm, wanted)
                    .filter(patch -> writes.isDue(pass, name + " " + patch))
                    .ifPresent(patch -> pass.patch("annotate VM " + name, vm, patch));
        }
        reboots.endPass();
        writes.endPass();
    }
}

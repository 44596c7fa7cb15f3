package io.harvesterhci.vgpu.manager;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.kube.ApiWriter;
import io.harvesterhci.vgpu.kube.Backoff;
import io.harvesterhci.vgpu.kube.Events;
import io.harvesterhci.vgpu.kube.Metadata;
import io.harvesterhci.vgpu.kube.ObjectName;
import io.harvesterhci.vgpu.kube.Pass;
import io.harvesterhci.vgpu.kube.Patches;
import io.harvesterhci.vgpu.kubevirt.DeviceRequests;
import io.harvesterhci.vgpu.kubevirt.Lifecycle;
import io.harvesterhci.vgpu.model.Names;
import io.harvesterhci.vgpu.model.Role;
import io.kubevirt.v1.VirtualMachine;
import io.kubevirt.v1.VirtualMachineInstance;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Shows on each VM which vGPUs it holds. It writes annotations alone, and reads none of them as a wish. */
final class VmReconciler {
    private final Fleet fleet;
    private final ApiWriter writer;
    private final RebootWatch reboots;
    /** Harvester's validator refuses every edit of a VM whose device is gone. */
    private final Backoff writes = new Backoff();

    VmReconciler(Fleet fleet, ApiWriter writer, Events events) {
        this.fleet = fleet;
        this.writer = writer;
        this.reboots = new RebootWatch(fleet, events);
    }

    void reconcile(Pass pass) {
        Map<ObjectName, List<Holding>> held = Holding.allIn(fleet).stream()
                .filter(holding -> holding.vm().isPresent())
                .collect(groupingBy(holding -> holding.vm().orElseThrow()));
        Map<ObjectName, VirtualMachineInstance> instances =
                fleet.instances().list().stream().collect(toMap(ObjectName::of, instance -> instance));
        for (VirtualMachine vm : fleet.vms().list()) {
            ObjectName name = ObjectName.of(vm);
            Optional<VirtualMachineInstance> instance = Optional.ofNullable(instances.get(name));
            List<Holding> holdings = held.getOrDefault(name, List.of());
            Patches.toAnnotate(
                            vm,
                            Map.of(
                                    Keys.ALLOCATION_ANNOTATION,
                                    allocation(vm, instance, holdings),
                                    Keys.REPLACED_LAUNCHERS_ANNOTATION,
                                    StuckLaunchers.noteOn(vm, instance),
                                    Keys.LAST_BOOT_ANNOTATION,
                                    reboots.follow(pass, vm, instance, holdings)))
                    .filter(patch -> writes.isDue(pass, name + " " + patch))
                    .ifPresent(patch -> pass.attempt("annotate VM " + name, () -> writer.patch(vm, patch)));
        }
        reboots.endPass();
        writes.endPass();
    }

    /** Entries for the nodes of Harvester's own controller are that controller's, and stay as they are. */
    private Optional<String> allocation(
            VirtualMachine vm, Optional<VirtualMachineInstance> instance, List<Holding> holdings) {
        Optional<String> stored = Metadata.annotation(vm, Keys.ALLOCATION_ANNOTATION);
        AllocationDetails details = AllocationDetails.parse(stored.orElse(""));
        Optional<String> before = details.text();
        Optional<VirtualMachineInstance> live = instance.filter(found -> !Lifecycle.hasEnded(found));
        if (holdings.isEmpty()
                && live.flatMap(Lifecycle::nodeOf).filter(this::isUnsure).isPresent()) {
            return stored;
        }
        details.removeIf(this::isOurs);
        for (Holding holding : holdings) {
            if (holding.role() == Role.OWNER) {
                String resource = holding.vgpu().resourceName();
                details.add(
                        live.map(DeviceRequests::underGpus).orElse(List.of()).contains(resource),
                        resource,
                        holding.slot());
            }
        }
        return details.text().equals(before) ? stored : details.text();
    }

    /** An agent that cannot ask the kubelet names no holders. */
    private boolean isUnsure(String node) {
        return fleet.gpusOn(node).stream()
                .flatMap(VGPUNode.GpuEntry::vgpus)
                .anyMatch(vgpu -> vgpu.used() && vgpu.holder() == null);
    }

    /** A slot whose object has gone, with its GPU or its node, is nobody else's to clear away. */
    private boolean isOurs(String resource, String name) {
        return fleet.slots()
                .get(name)
                .map(slot -> fleet.is(slot.getSpec().nodeName(), Role.OWNER))
                .orElseGet(() -> Names.looksLikeVgpu(resource)
                        && fleet.stock().devices().get(name).isEmpty());
    }
}

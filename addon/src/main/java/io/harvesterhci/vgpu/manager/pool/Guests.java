package io.harvesterhci.vgpu.manager.pool;

import static java.util.stream.Collectors.toMap;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.kube.Metadata;
import io.harvesterhci.vgpu.kube.ObjectName;
import io.harvesterhci.vgpu.kube.PodMarks;
import io.harvesterhci.vgpu.kubevirt.Launchers;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.model.Holder;
import io.harvesterhci.vgpu.model.VmWish;
import io.harvesterhci.vgpu.model.pool.Place;
import io.kubevirt.v1.VirtualMachine;
import io.kubevirt.v1.VirtualMachineInstance;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Joins launcher pods to their instances and VMs, as they are in one look. */
final class Guests {
    private final Map<ObjectName, Pod> pods;
    private final Map<ObjectName, VirtualMachineInstance> instances;
    private final Map<ObjectName, VirtualMachine> vms;
    private final boolean knowsNics;

    Guests(Fleet fleet) {
        pods = byName(fleet.pooling().pods().list());
        instances = byName(fleet.instances().list());
        vms = byName(fleet.vms().list());
        knowsNics = fleet.hasFeature(VGPUNode.TOPOLOGY);
    }

    /** A VM's own annotation comes first, and then its instance's, which began as the template's. */
    boolean isSet(Pod pod, String key) {
        HasMetadata source = instanceOf(pod)
                .map(instance -> vmOf(instance)
                        .<HasMetadata>map(vm -> vm)
                        .filter(vm -> Metadata.annotation(vm, key).isPresent())
                        .orElse(instance))
                .orElse(pod);
        return Metadata.isSet(source, key);
    }

    VmWish wishOf(Pod pod) {
        VmWish wish = PodMarks.wishOf(pod, key -> isSet(pod, key));
        return new VmWish(wish.shares(), wish.nearNic() && knowsNics);
    }

    /** A report may be old, so what it says of a holder is checked against the pod. */
    Place.Tenure tenureOf(Holder holder) {
        Pod pod = podOf(holder)
                .filter(found -> !found.isMarkedForDeletion() && !Launchers.isFinished(found))
                .orElse(null);
        if (pod == null
                || instanceOf(pod).filter(HasMetadata::isMarkedForDeletion).isPresent()) {
            return Place.Tenure.STOPPING;
        }
        if (PodMarks.isReclaimed(pod)) {
            return Launchers.vmName(pod).isPresent() ? Place.Tenure.EVICTABLE : Place.Tenure.FIRM;
        }
        return wishOf(pod).shares() ? Place.Tenure.FIRM : Place.Tenure.REFUSING;
    }

    Optional<Pod> podOf(Holder holder) {
        return Optional.ofNullable(pods.get(new ObjectName(holder.namespace(), holder.pod())));
    }

    /** A VM that starts again has a new instance of the same name. */
    Optional<VirtualMachineInstance> instanceOf(Pod pod) {
        return Launchers.vmName(pod)
                .map(name -> instances.get(new ObjectName(pod.getMetadata().getNamespace(), name)))
                .filter(pod::hasOwnerReferenceFor);
    }

    Collection<VirtualMachineInstance> instances() {
        return instances.values();
    }

    Optional<VirtualMachine> vmOf(VirtualMachineInstance instance) {
        return Optional.ofNullable(vms.get(ObjectName.of(instance)));
    }

    /** What Events about a VM go to. */
    Optional<HasMetadata> objectOf(ObjectName name) {
        return Optional.<HasMetadata>ofNullable(vms.get(name)).or(() -> Optional.ofNullable(instances.get(name)));
    }

    private static <T extends HasMetadata> Map<ObjectName, T> byName(List<T> objects) {
        return objects.stream().collect(toMap(ObjectName::of, object -> object));
    }
}

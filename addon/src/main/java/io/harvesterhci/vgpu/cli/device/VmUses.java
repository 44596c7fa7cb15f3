package io.harvesterhci.vgpu.cli.device;

import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.ClusterSnapshot;
import io.harvesterhci.vgpu.kube.object.ObjectName;
import io.harvesterhci.vgpu.kubevirt.DeviceRequests;
import io.harvesterhci.vgpu.kubevirt.Lifecycle;
import java.util.List;
import java.util.stream.Stream;

/** Finds the VMs that ask for a resource. */
final class VmUses {
    private VmUses() {}

    /** Stopped ones too, and instances that have no VM. */
    static List<String> of(ClusterSnapshot snapshot, String resource) {
        ClusterCache cluster = snapshot.cluster();
        Stream<ObjectName> vms = cluster.vms().list().stream()
                .filter(vm -> DeviceRequests.of(vm).contains(resource))
                .map(ObjectName::of);
        Stream<ObjectName> instances = cluster.instances().list().stream()
                .filter(instance -> !Lifecycle.hasEnded(instance)
                        && DeviceRequests.of(instance).contains(resource))
                .map(ObjectName::of);
        return Stream.concat(vms, instances)
                .map(ObjectName::toString)
                .distinct()
                .sorted()
                .toList();
    }
}

package io.harvesterhci.vgpu.manager.vm;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.cache.TypeCatalogue;
import io.harvesterhci.vgpu.kube.object.ObjectName;
import io.harvesterhci.vgpu.kube.object.Patches;
import io.harvesterhci.vgpu.kube.reconcile.Backoff;
import io.harvesterhci.vgpu.kubevirt.DeviceRequests;
import io.harvesterhci.vgpu.kubevirt.Lifecycle;
import io.harvesterhci.vgpu.kubevirt.PermitList;
import io.harvesterhci.vgpu.manager.pass.ManagerPass;
import io.kubevirt.v1.VirtualMachineInstance;
import java.util.List;
import java.util.function.Predicate;

/** Permitting a device wakes nothing in KubeVirt, whose retries double up to many minutes. Editing an instance does. */
public final class InstanceRequeuer {
    /** The first edit may reach virt-controller before the permit does. */
    private final Backoff<String> edits = new Backoff<>();

    public void reconcile(ManagerPass pass, PermitList permits) {
        // KubeVirt holds these back, although all their devices are permitted by now.
        List<VirtualMachineInstance> waiting = pass.cluster().instances().list().stream()
                .filter(instance -> Lifecycle.waitsForPermit(instance) && !instance.isMarkedForDeletion())
                .filter(instance -> DeviceRequests.of(instance).stream().allMatch(permits::admits))
                .toList();
        Predicate<String> isOurs = waiting.isEmpty() ? any -> false : resourcesOfOurs(pass.cluster());
        for (VirtualMachineInstance instance : waiting) {
            if (DeviceRequests.of(instance).stream().anyMatch(isOurs)
                    && edits.isDue(pass, instance.getMetadata().getUid())) {
                ObjectNode patch = Patches.empty();
                Patches.annotations(patch).put(Keys.WOKEN_ANNOTATION, pass.now().toString());
                pass.patch("wake VMI " + ObjectName.of(instance), instance, patch);
            }
        }
        edits.endPass();
    }

    private static Predicate<String> resourcesOfOurs(ClusterCache cluster) {
        TypeCatalogue catalogue = cluster.typeCatalogue();
        boolean passthrough = cluster.hasFeature(VGPUNode.PASSTHROUGH);
        return resource -> catalogue.isVgpu(resource) || (passthrough && catalogue.isOfADevice(resource));
    }
}

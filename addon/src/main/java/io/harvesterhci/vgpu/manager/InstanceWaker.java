package io.harvesterhci.vgpu.manager;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.kube.ApiWriter;
import io.harvesterhci.vgpu.kube.Backoff;
import io.harvesterhci.vgpu.kube.ObjectName;
import io.harvesterhci.vgpu.kube.Pass;
import io.harvesterhci.vgpu.kube.Patches;
import io.harvesterhci.vgpu.kubevirt.DeviceRequests;
import io.harvesterhci.vgpu.kubevirt.Lifecycle;
import io.harvesterhci.vgpu.kubevirt.PermitList;
import io.kubevirt.v1.VirtualMachineInstance;
import java.util.List;

/** Permitting a device wakes nothing in KubeVirt, whose retries double up to many minutes. Editing an instance does. */
final class InstanceWaker {
    private final Fleet fleet;
    private final ApiWriter writer;
    /** The first call may reach virt-controller before the permit does. */
    private final Backoff calls = new Backoff();

    InstanceWaker(Fleet fleet, ApiWriter writer) {
        this.fleet = fleet;
        this.writer = writer;
    }

    void reconcile(Pass pass, PermitList permits) {
        for (VirtualMachineInstance instance : fleet.instances().list()) {
            if (canGoOn(instance, permits)
                    && calls.isDue(pass, instance.getMetadata().getUid())) {
                ObjectNode patch = Patches.empty();
                Patches.annotations(patch).put(Keys.WOKEN_ANNOTATION, pass.now().toString());
                pass.attempt("wake VMI " + ObjectName.of(instance), () -> writer.patch(instance, patch));
            }
        }
        calls.endPass();
    }

    private boolean canGoOn(VirtualMachineInstance instance, PermitList permits) {
        if (!Lifecycle.waitsForPermit(instance) || instance.isMarkedForDeletion()) {
            return false;
        }
        List<String> resources = DeviceRequests.of(instance);
        return resources.stream().anyMatch(new Catalogue(fleet)::isVgpu)
                && resources.stream().allMatch(permits::admits);
    }
}

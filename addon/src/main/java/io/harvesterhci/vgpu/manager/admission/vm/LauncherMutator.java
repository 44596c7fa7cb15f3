package io.harvesterhci.vgpu.manager.admission.vm;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.Pod;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.cache.TypeCatalogue;
import io.harvesterhci.vgpu.kube.object.Patches;
import io.harvesterhci.vgpu.kube.webhook.Verdict;
import io.harvesterhci.vgpu.kube.webhook.WebhookRequest;
import io.harvesterhci.vgpu.kubevirt.Launchers;
import io.harvesterhci.vgpu.manager.pool.SchedulingGateReconciler;

/** Amends a VM's new launcher pod. */
public final class LauncherMutator {
    private static final String SYS_RESOURCE = "SYS_RESOURCE";

    private LauncherMutator() {}

    /** Keeps the pod from the scheduler until its vGPUs have been made. */
    public static Verdict addSchedulingGate(ClusterCache cluster, WebhookRequest request) {
        return SchedulingGateReconciler.forNew(request.as(Pod.class).latest(), cluster)
                .map(gates -> Verdict.set("/spec/schedulingGates", Patches.json(gates)))
                .orElse(Verdict.ADMIT);
    }

    /** Older launchers raise their own limit on locked memory, which VFIO needs. */
    public static Verdict allowLockingMemory(ClusterCache cluster, WebhookRequest request) {
        Pod pod = request.as(Pod.class).latest();
        int compute = pod.getSpec().getContainers().stream()
                .map(container -> String.valueOf(container.getName()))
                .toList()
                .indexOf("compute");
        TypeCatalogue catalogue = cluster.typeCatalogue();
        if (compute < 0
                || Launchers.vmName(pod).isEmpty()
                || Launchers.resourcesOf(pod)
                        .noneMatch(resource -> catalogue.isVgpu(resource) || catalogue.isOfADevice(resource))) {
            return Verdict.ADMIT;
        }
        String path = "/spec/containers/" + compute + "/securityContext";
        ObjectNode context = request.after().at(path) instanceof ObjectNode found ? found.deepCopy() : Patches.empty();
        ArrayNode added = context.withArray("/capabilities/add");
        if (added.valueStream().anyMatch(capability -> capability.asText().equals(SYS_RESOURCE))) {
            return Verdict.ADMIT;
        }
        added.add(SYS_RESOURCE);
        return Verdict.set(path, context);
    }
}

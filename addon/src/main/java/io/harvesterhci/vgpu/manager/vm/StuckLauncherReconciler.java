package io.harvesterhci.vgpu.manager.vm;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.Pod;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.cache.TypeCatalogue;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.object.ObjectName;
import io.harvesterhci.vgpu.kube.object.Patches;
import io.harvesterhci.vgpu.kube.reconcile.Backoff;
import io.harvesterhci.vgpu.kube.reconcile.ConditionTimer;
import io.harvesterhci.vgpu.kubevirt.DeviceRequests;
import io.harvesterhci.vgpu.kubevirt.Launchers;
import io.harvesterhci.vgpu.kubevirt.Lifecycle;
import io.harvesterhci.vgpu.manager.pass.ManagerPass;
import io.kubevirt.v1.VirtualMachine;
import io.kubevirt.v1.VirtualMachineInstance;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/**
 * Replaces the launcher pods that cannot start, because their device vanished after the kubelet had given it to them.
 * Such a pod has no guest yet. Deleting it fails its instance, and the run strategy then makes another.
 */
public final class StuckLauncherReconciler {
    private static final int MOST_REPLACEMENTS = 3;

    /** The device may come back in the same IOMMU group, and the kubelet tries again about every 10 s. */
    private static final Duration GRACE = Duration.ofSeconds(15);

    private final ConditionTimer timer = new ConditionTimer();
    private final Backoff<String> writes = new Backoff<>();

    public void reconcile(ManagerPass pass) {
        List<Pod> stuck = pass.cluster().pools().pods().list().stream()
                .filter(pod -> Launchers.missingDevice(pod).isPresent() && !pod.isMarkedForDeletion())
                .toList();
        Predicate<Pod> hasOurDevice = stuck.isEmpty() ? any -> false : withOurDevice(pass.cluster());
        for (Pod pod : stuck) {
            if (hasOurDevice.test(pod)
                    && timer.hasLasted(pass, pod.getMetadata().getUid(), GRACE)) {
                pass.cluster().instances().list().stream()
                        .filter(instance -> pod.hasOwnerReferenceFor(instance)
                                && Lifecycle.awaitsItsPod(instance)
                                && !instance.isMarkedForDeletion())
                        .forEach(instance -> replaceOrTell(pass, pod, instance));
            }
        }
        timer.endPass();
        writes.endPass();
    }

    private static Predicate<Pod> withOurDevice(ClusterCache cluster) {
        TypeCatalogue catalogue = cluster.typeCatalogue();
        return pod -> Launchers.resourcesOf(pod)
                .anyMatch(resource -> catalogue.isVgpu(resource)
                        || (cluster.servesPassthrough(pod.getSpec().getNodeName()) && catalogue.isOfADevice(resource)));
    }

    /** The annotation that the VM should have now. The count starts again once it has run. */
    static Optional<String> noteOn(VirtualMachine vm, Optional<VirtualMachineInstance> instance) {
        boolean runs =
                instance.isPresent() && !DeviceRequests.heldBy(instance.get()).isEmpty();
        return runs || Lifecycle.runStrategy(vm).equals("Halted")
                ? Optional.empty()
                : Metadata.annotation(vm, Keys.REPLACED_LAUNCHERS_ANNOTATION);
    }

    private void replaceOrTell(ManagerPass pass, Pod pod, VirtualMachineInstance instance) {
        ObjectName name = ObjectName.of(instance);
        VirtualMachine vm = pass.cluster().vms().find(name).orElse(null);
        String cause = "Its pod " + Metadata.nameOf(pod) + " cannot start, because its device vanished with "
                + Launchers.missingDevice(pod).orElseThrow() + " after the kubelet had given it out. ";
        if (vm != null && Lifecycle.rerunsOnFailure(vm)) {
            String note =
                    Metadata.annotation(vm, Keys.REPLACED_LAUNCHERS_ANNOTATION).orElse("");
            Set<String> replaced = new TreeSet<>(List.of(note.split(" ", -1)));
            replaced.remove("");
            replaced.add(Metadata.nameOf(pod));
            if (replaced.size() <= MOST_REPLACEMENTS && replace(pass, vm, pod, replaced)) {
                pass.events().warning(vm, "LauncherReplaced", cause + "It had no guest yet, and is being replaced.");
                return;
            }
            // A refused write leaves it to a person too, unless a later attempt gets through.
            if (replaced.size() <= MOST_REPLACEMENTS
                    && !timer.hasLasted(pass, "refused " + pod.getMetadata().getUid(), GRACE)) {
                return;
            }
        }
        if (timer.isNew(pass, "told " + pod.getMetadata().getUid())) {
            String advice = Lifecycle.restartAdvice(name.namespace(), name.name(), Optional.ofNullable(vm));
            pass.events().warning(vm == null ? instance : vm, "LauncherStuck", cause + advice);
        }
    }

    /** It is counted first, so that no restart of the manager can make this endless. */
    private boolean replace(ManagerPass pass, VirtualMachine vm, Pod pod, Set<String> replaced) {
        if (!writes.isDue(pass, pod.getMetadata().getUid())) {
            return false;
        }
        Optional<ObjectNode> count = Patches.toAnnotate(
                vm, Map.of(Keys.REPLACED_LAUNCHERS_ANNOTATION, Optional.of(String.join(" ", replaced))));
        String what = "annotate VM " + ObjectName.of(vm);
        boolean counted = count.isEmpty() || pass.patch(what, vm, count.get()).isPresent();
        return counted && pass.delete(pod);
    }
}

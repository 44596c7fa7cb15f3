package io.harvesterhci.vgpu.kubevirt;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.Pod;
import io.kubevirt.v1.VirtualMachineInstance;
import java.util.Optional;

/** Recognises the pods in which KubeVirt runs VMs. */
public final class Launchers {
    /** The label selector for those pods. */
    public static final String SELECTOR = "kubevirt.io=virt-launcher";

    private Launchers() {}

    /** The name of the VM in this pod. The owner is asked, because labels cut long names short. */
    public static Optional<String> vmName(Pod pod) {
        return pod.getMetadata().getOwnerReferences().stream()
                .filter(owner -> owner.getKind().equals(HasMetadata.getKind(VirtualMachineInstance.class)))
                .map(OwnerReference::getName)
                .findFirst();
    }
}

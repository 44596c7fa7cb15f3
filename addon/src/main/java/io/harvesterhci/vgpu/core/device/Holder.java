package io.harvesterhci.vgpu.core.device;

import org.jspecify.annotations.Nullable;

/**
 * The pod that has a device, and the VM in it if there is one.
 *
 * @param resourceName under which the kubelet gave it, if that is known
 */
public record Holder(
        String namespace,
        String pod,
        @Nullable String vm,
        @Nullable String resourceName,
        Consent consent) {
    /** Whether reclaimed VMs may run beside it. They always may beside each other. */
    public enum Consent {
        GIVEN,
        REFUSED,
        UNKNOWN
    }

    public Holder(String namespace, String pod, @Nullable String vm, @Nullable String resourceName) {
        this(namespace, pod, vm, resourceName, Consent.UNKNOWN);
    }

    public Holder(String namespace, String pod, @Nullable String vm) {
        this(namespace, pod, vm, null);
    }

    @Override
    public String toString() {
        return vm == null ? "pod " + namespace + "/" + pod : "VM " + namespace + "/" + vm;
    }
}

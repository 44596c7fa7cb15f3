package io.harvesterhci.vgpu.model;

import org.jspecify.annotations.Nullable;

/** The pod that has a vGPU, and the VM in it if there is one. */
public record Holder(String namespace, String pod, @Nullable String vm) {
    @Override
    public String toString() {
        return vm == null ? "pod " + namespace + "/" + pod : "VM " + namespace + "/" + vm;
    }
}

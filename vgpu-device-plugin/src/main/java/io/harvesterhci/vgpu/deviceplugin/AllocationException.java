package io.harvesterhci.vgpu.deviceplugin;

/** A refused allocation. The kubelet shows the message in the status of the pod that it fails. */
public final class AllocationException extends Exception {
    private static final long serialVersionUID = 1L;

    public AllocationException(String message) {
        super(message);
    }
}

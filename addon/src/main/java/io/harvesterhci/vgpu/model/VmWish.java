package io.harvesterhci.vgpu.model;

/**
 * What a VM says by annotation of the GPU that it gets.
 *
 * @param shares reclaimed VMs may run beside it
 * @param nearNic it wants a healthy RDMA NIC near that GPU
 */
public record VmWish(boolean shares, boolean nearNic) {
    public static final VmWish NONE = new VmWish(false, false);
}

package io.harvesterhci.vgpu.agent.gpu.allocation;

import static java.util.Objects.requireNonNull;

import io.harvesterhci.vgpu.agent.device.registry.Device;
import io.harvesterhci.vgpu.agent.gpu.snapshot.GpuSnapshot;
import io.harvesterhci.vgpu.core.device.OpenableDevice;
import io.harvesterhci.vgpu.core.gpu.naming.SlotAddress;
import io.harvesterhci.vgpu.core.gpu.naming.VgpuIdentity;
import io.harvesterhci.vgpu.core.gpu.state.Vgpu;
import io.harvesterhci.vgpu.core.gpu.state.Xids;
import io.harvesterhci.vgpu.deviceplugin.AllocationException;
import io.harvesterhci.vgpu.deviceplugin.Chooser;
import io.harvesterhci.vgpu.kube.convert.Permits;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A vGPU as one look at its GPU offers it to the kubelet.
 *
 * @param usable null if no new VM may have it
 * @param wasHealthy at that look
 */
record VgpuDevice(
        VgpuDeviceSource source,
        GpuSnapshot look,
        SlotAddress slot,
        VgpuIdentity identity,
        String resourceName,
        @Nullable Vgpu usable,
        boolean wasHealthy,
        boolean isLeaving,
        boolean held)
        implements Device {
    @Override
    public String id() {
        return identity.deviceId();
    }

    @Override
    public @Nullable Integer numaNode() {
        return look.gpu().numaNode();
    }

    @Override
    public boolean isHealthy() {
        return wasHealthy && !hasNewFatalXid();
    }

    @Override
    public Optional<Chooser> chooser() {
        return Optional.ofNullable(source.preferredAllocator()).map(allocator -> allocator.chooserOf(resourceName));
    }

    @Override
    public Access open() throws AllocationException {
        try {
            int group = readIommuGroup();
            return Access.throughVfio(Permits.kindOf(requireNonNull(look.gpu().hostInterface())), id(), group);
        } catch (IOException e) {
            throw refusal("cannot be read: " + e.getMessage());
        } finally {
            source.onAllocation().accept(look.gpu().address());
        }
    }

    /** Read now and not at the last look: a vGPU that was made again has another group. */
    private int readIommuGroup() throws AllocationException, IOException {
        if (usable == null || hasNewFatalXid()) {
            throw refusal("is unhealthy; its VGPUDevice says why");
        }
        OpenableDevice device = source.host()
                .backendOf(look.gpu())
                .find(slot, usable.type(), id())
                .orElse(null);
        if (device == null || device.iommuGroup() == null) {
            throw refusal("has vanished from the host");
        }
        Optional<String> opener = source.services().holders().openerBeforeGranting(device);
        if (opener.isPresent()) {
            throw refusal("is still open in " + opener.get());
        }
        return device.iommuGroup();
    }

    /** It counts at once, because a driver command may be holding up the GPU's pass. */
    private boolean hasNewFatalXid() {
        Xids.Fatal last = source.xidLog().of(look.gpu().address()).lastFatal();
        return last != null && !last.equals(look.xids().lastFatal());
    }

    private AllocationException refusal(String cause) {
        return new AllocationException("vGPU " + id() + " on " + slot + " " + cause);
    }
}

package io.harvesterhci.vgpu.agent;

import static java.util.Objects.requireNonNull;

import io.harvesterhci.vgpu.deviceplugin.Allocation;
import io.harvesterhci.vgpu.deviceplugin.AllocationException;
import io.harvesterhci.vgpu.host.GpuHost;
import io.harvesterhci.vgpu.host.VgpuBackend;
import io.harvesterhci.vgpu.kube.Permits;
import io.harvesterhci.vgpu.kubevirt.DeviceKind;
import io.harvesterhci.vgpu.model.Vgpu;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What a launcher pod needs to open its vGPUs, and nothing that would let it open others. */
final class Allocations {
    private static final String VFIO = "/dev/vfio/";

    private final GpuHost host;
    private final Lingerers lingerers;

    Allocations(GpuHost host, Lingerers lingerers) {
        this.host = host;
        this.lingerers = lingerers;
    }

    Allocation grant(String resourceName, List<Offer> offers) throws AllocationException {
        if (offers.isEmpty()) {
            throw new AllocationException("no device of " + resourceName + " was asked for");
        }
        List<String> deviceNodes = new ArrayList<>(List.of(VFIO + "vfio"));
        for (Offer offer : offers) {
            deviceNodes.add(VFIO + groupOf(offer));
        }
        DeviceKind kind = kindOf(offers.get(0));
        if (offers.stream().anyMatch(offer -> kindOf(offer) != kind)) {
            throw new AllocationException(
                    "KubeVirt cannot give one VM both an mdev and a PCI function of " + resourceName);
        }
        return new Allocation(
                kind.launcherEnvironment(
                        resourceName, offers.stream().map(Offer::deviceId).toList()),
                deviceNodes);
    }

    private static DeviceKind kindOf(Offer offer) {
        return Permits.kindOf(requireNonNull(offer.gpu().hostInterface()));
    }

    /** Read now and not at the last scan: a vGPU that was made again has another group. */
    private int groupOf(Offer offer) throws AllocationException {
        String vgpu = "vGPU " + offer.deviceId() + " on " + offer.slot();
        Vgpu usable = offer.usable();
        if (usable == null) {
            throw new AllocationException(vgpu + " is unhealthy; its VGPUDevice says why");
        }
        try {
            VgpuBackend.Access access = host.backendOf(offer.gpu())
                    .find(offer.slot(), usable.type(), usable.deviceId())
                    .filter(found -> found.iommuGroup() != null)
                    .orElseThrow(() -> new AllocationException(vgpu + " has vanished from the host"));
            Optional<String> user = lingerers.beforeGranting(access.to(usable.deviceId(), usable.type()));
            if (user.isPresent()) {
                throw new AllocationException(vgpu + " is still open in " + user.get());
            }
            return requireNonNull(access.iommuGroup());
        } catch (IOException e) {
            throw new AllocationException(vgpu + " cannot be read: " + e.getMessage());
        }
    }
}

package io.harvesterhci.vgpu.agent.passthrough;

import io.harvesterhci.vgpu.agent.context.NodeCache;
import io.harvesterhci.vgpu.agent.passthrough.nics.NicReconciler;
import io.harvesterhci.vgpu.agent.passthrough.pass.PassthroughPass;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.api.passthrough.SRIOVNetworkDevice;
import io.harvesterhci.vgpu.core.gpu.naming.Names;
import io.harvesterhci.vgpu.core.passthrough.state.DeviceInventory;
import io.harvesterhci.vgpu.core.passthrough.state.PciFunction;
import io.harvesterhci.vgpu.kube.object.Metadata;
import java.util.Map;
import java.util.Optional;

/**
 * Suspends the claims and VF counts that nothing acted on while this node was ours without passthrough. They may be
 * years old, and an upgrade must take no device from the host.
 */
final class InheritedRequests {
    private static final String WHY =
            "Nothing had acted on this claim when the add-on began to serve passthrough here.";

    private InheritedRequests() {}

    /** By the stored report, which names the feature only once they have been suspended. */
    static boolean mayExist(NodeCache cache) {
        return cache.isReportedAsOwner()
                && cache.report().stream().noneMatch(report -> report.hasFeature(VGPUNode.PASSTHROUGH));
    }

    /** False if any write has failed. */
    static boolean suspend(PassthroughPass pass, Map<String, PCIDeviceClaim> claims) {
        DeviceInventory inventory = pass.look().inventory();
        boolean done = true;
        for (Map.Entry<String, PCIDeviceClaim> claim : claims.entrySet()) {
            boolean actedOn = pass.objects()
                            .pciDevices()
                            .get(claim.getKey())
                            .filter(PCIDevice::isTaken)
                            .isPresent()
                    || Names.addressOf(pass.node(), claim.getKey())
                            .flatMap(inventory::at)
                            .filter(PciFunction::isPassedThrough)
                            .isPresent();
            if (!actedOn) {
                done &= pass.annotate(claim.getValue(), Keys.SUSPENDED_ANNOTATION, Optional.of(WHY))
                        .isPresent();
            }
        }
        for (SRIOVNetworkDevice nic : pass.objects().nics().list()) {
            long actual = NicReconciler.addressOf(nic)
                    .flatMap(inventory::at)
                    .map(function -> function.vfs().size())
                    .orElse(0);
            long wanted = nic.getSpec().numVFs();
            if (wanted != 0
                    && wanted != actual
                    && Metadata.annotation(nic, Keys.IDENTITY_ANNOTATION).isEmpty()) {
                done &= pass.annotate(nic, Keys.SUSPENDED_GENERATION_ANNOTATION, NicReconciler.generationOf(nic))
                        .isPresent();
            }
        }
        return done;
    }
}

package io.harvesterhci.vgpu.agent.passthrough.claims;

import io.harvesterhci.vgpu.agent.passthrough.nics.NicReconciler;
import io.harvesterhci.vgpu.agent.passthrough.objects.PciDeviceObjects;
import io.harvesterhci.vgpu.agent.passthrough.pass.HostLook;
import io.harvesterhci.vgpu.agent.passthrough.pass.PassthroughPass;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.device.PciAddress;
import io.harvesterhci.vgpu.core.passthrough.plan.PciDiagnosis;
import io.harvesterhci.vgpu.core.passthrough.state.HostUse;
import io.harvesterhci.vgpu.core.passthrough.state.PciFunction;
import io.harvesterhci.vgpu.kube.object.Metadata;
import java.util.Optional;

/**
 * What one look at the host shows of the function that a PCIDevice stands for.
 *
 * @param function empty exactly if there is an {@code absence}
 */
record PciFunctionLook(
        PciAddress address, Optional<PciFunction> function, Optional<Finding> absence, Optional<HostUse> use) {
    static PciFunctionLook of(HostLook look, PciAddress address, PCIDevice device) {
        Optional<Finding> absence = new PciDiagnosis(look.inventory())
                .absence(
                        address,
                        PciDeviceObjects.identityOf(device),
                        "delete this claim, claim it there, and edit its VMs");
        Optional<PciFunction> function = look.inventory().at(address).filter(any -> absence.isEmpty());
        return new PciFunctionLook(address, function, absence, function.flatMap(look.protection()::of));
    }

    /** A reboot takes every VF away. One is not missing until its NIC has the others again. */
    PciFunctionLook awaitingNic(PassthroughPass pass, PCIDevice device) {
        if (absence.filter(finding -> finding.is(Reason.DEVICE_MISSING)).isEmpty()) {
            return this;
        }
        String identity = PciDeviceObjects.identityOf(device).orElse("");
        return pass.objects()
                .nics()
                .sortedByName()
                .filter(nic -> nic.getSpec().numVFs() > 0)
                .filter(nic -> NicReconciler.addressOf(nic)
                        .flatMap(pass.look().inventory()::at)
                        .filter(parent -> parent.vfs().isEmpty() && parent.isParentOf(identity))
                        .isPresent())
                .map(nic -> Reason.ENABLING.because("Waiting for the NIC's virtual functions; see SRIOVNetworkDevice "
                        + Metadata.nameOf(nic) + "."))
                .map(wait -> new PciFunctionLook(address, function, Optional.of(wait), use))
                .findFirst()
                .orElse(this);
    }

    boolean isBound() {
        return function.filter(PciFunction::isPassedThrough).isPresent();
    }
}

package io.harvesterhci.vgpu.agent.passthrough.claims;

import io.harvesterhci.vgpu.agent.passthrough.objects.PciDeviceObjects;
import io.harvesterhci.vgpu.agent.passthrough.pass.HostLook;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.device.PciAddress;
import io.harvesterhci.vgpu.core.passthrough.plan.PciDiagnosis;
import io.harvesterhci.vgpu.core.passthrough.state.HostUse;
import io.harvesterhci.vgpu.core.passthrough.state.PciFunction;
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

    boolean isBound() {
        return function.filter(PciFunction::isPassedThrough).isPresent();
    }
}

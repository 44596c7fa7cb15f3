package io.harvesterhci.vgpu.agent.passthrough.claims;

import io.harvesterhci.vgpu.agent.passthrough.pass.HostLook;
import io.harvesterhci.vgpu.agent.passthrough.pass.PassthroughPass;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.passthrough.plan.ClaimState;
import io.harvesterhci.vgpu.core.passthrough.state.HostUse;
import io.harvesterhci.vgpu.core.passthrough.state.PciFunction;
import io.harvesterhci.vgpu.kube.object.Metadata;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Why a claimed function must not be taken from the host. */
record PciRefusals(PassthroughPass pass, PciFunction function) {
    /** A claim that is named after one device and addresses another means neither for sure. */
    Optional<ClaimState.Refusal> ofSpec(PCIDeviceClaim.Spec spec) {
        boolean agrees = isAbsentOr(spec.nodeName(), pass.node())
                && isAbsentOr(spec.address(), function.address().toString());
        Finding finding = Reason.INVALID_SPEC.because("The claim is for " + function.address() + " on " + pass.node()
                + " by its name, and its spec says otherwise. Delete it, and claim the device that you mean.");
        return agrees ? Optional.empty() : Optional.of(ClaimState.Refusal.forNow(finding));
    }

    /** A GPU that has been taken stays with its claim, whatever its SRIOVGPUDevice has come to say. */
    Optional<ClaimState.Refusal> ofSharing(boolean taken, Optional<HostUse> use) {
        if (HostLook.isSlot(function)) {
            return Optional.of(ClaimState.Refusal.forNow(Reason.PROTECTED.because(
                    "It is a slot for a vGPU. Delete the claim, and enable its VGPUDevice or claim the whole GPU.")));
        }
        boolean hasSlots =
                use.filter(found -> found.kind() == HostUse.Kind.PARENT).isPresent();
        return pass.context()
                .cache()
                .gpus()
                .get(pass.nameOf(function.address()))
                .filter(gpu -> !function.isPassedThrough()
                        && (hasSlots || (gpu.getSpec().enabled() && !taken)))
                .map(gpu -> gpu.getSpec().enabled() && gpu.poolName().isEmpty()
                        ? Reason.IN_USE.because("The GPU is shared as vGPUs. Disable SRIOVGPUDevice "
                                + Metadata.nameOf(gpu) + ", or delete the claim.")
                        : Reason.GPU_NOT_READY.because("The GPU is passed through once it is no longer shared."
                                + " If this lasts, see SRIOVGPUDevice " + Metadata.nameOf(gpu) + "."))
                .map(ClaimState.Refusal::forNow);
    }

    private static boolean isAbsentOr(@Nullable String given, String actual) {
        return given == null || given.isEmpty() || given.equalsIgnoreCase(actual);
    }
}

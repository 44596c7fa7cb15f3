package io.harvesterhci.vgpu.admission;

import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.MigConfiguration;
import io.harvesterhci.vgpu.api.PCIDeviceClaim;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode.GpuEntry;
import io.harvesterhci.vgpu.kube.Metadata;
import io.harvesterhci.vgpu.kube.ModeIntents;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.model.GpuMode;
import io.harvesterhci.vgpu.model.PciAddress;
import io.harvesterhci.vgpu.model.Role;
import java.util.Optional;

/** Judges a change to an SRIOVGPUDevice, to its MigConfiguration, or to a claim on its card. */
final class GpuRules {
    private GpuRules() {}

    static Verdict judgeGpu(Fleet fleet, Change<SRIOVGPUDevice> change) {
        SRIOVGPUDevice.Spec spec = change.latest().getSpec();
        return Card.at(fleet, spec.nodeName(), spec.address())
                .map(card -> card.mustBeOnANode(change)
                        .and(() -> judgeSwitch(card, change))
                        .and(() -> judgeMode(card, change))
                        // A pool lets go of a card that has gone, once that is disabled.
                        .and(() -> card.isMissing() ? Verdict.ADMIT : PoolRules.mayUndo(fleet, change, card.pool())))
                .orElse(Verdict.ADMIT);
    }

    static Verdict judgeLayout(Fleet fleet, Change<MigConfiguration> change) {
        MigConfiguration.Spec spec = change.latest().getSpec();
        return Card.at(fleet, spec.nodeName(), spec.gpuAddress())
                .filter(card -> !change.isDeletion() && change.alters(MigConfiguration::getSpec))
                .map(card -> card.mustBeOnANode(change)
                        .and(() -> spec.enabled() ? judgeLayout(card, change.latest()) : Verdict.ADMIT)
                        .and(() -> fleet.is(card.node(), Role.OWNER)
                                        && (spec.enabled()
                                                || change.turnsOff(layout ->
                                                        layout.getSpec().enabled()))
                                ? card.mayHaveToWait()
                                : Verdict.ADMIT)
                        .and(() -> PoolRules.mayUndo(fleet, change, card.pool())))
                .orElse(Verdict.ADMIT);
    }

    static Verdict judgeClaim(Fleet fleet, Change<PCIDeviceClaim> change) {
        PCIDeviceClaim.Spec spec = change.latest().getSpec();
        Optional<PciAddress> function = PciAddress.parse(spec.address());
        String node = spec.nodeName();
        if (node == null || function.isEmpty() || !change.turnsOn(PCIDeviceClaim::asksForPassthrough)) {
            return Verdict.ADMIT;
        }
        return fleet.gpus().list().stream()
                .filter(gpu -> node.equals(gpu.getSpec().nodeName()))
                .map(gpu -> new Card(fleet, node, Metadata.nameOf(gpu)))
                .filter(card -> card.functions().contains(function.get()))
                .filter(card -> card.isEnabled()
                        || card.report().stream()
                                .flatMap(GpuEntry::vgpus)
                                .findAny()
                                .isPresent())
                .findFirst()
                .map(card -> Verdict.refuse(function.get()
                        + " belongs to a GPU that is shared as vGPUs, and so cannot"
                        + " be passed through. Disable SRIOVGPUDevice "
                        + card.name() + " first, and wait until its vGPUs are gone."))
                .orElseGet(() -> fleet.is(node, Role.OWNER)
                        ? Verdict.warn("pcidevices-controller does not run on node " + node
                                + ", so nothing acts on this claim. Take the node out of"
                                + " ownedNodes to use passthrough there.")
                        : Verdict.ADMIT);
    }

    private static Verdict judgeSwitch(Card card, Change<SRIOVGPUDevice> change) {
        if (change.isDeletion() || change.turnsOff(gpu -> gpu.getSpec().enabled())) {
            return card.mustBeIdle(change, change.isDeletion() ? "delete" : "disable", card::has);
        }
        return change.turnsOn(gpu -> gpu.getSpec().enabled()) ? card.mustNotBePassedThrough() : Verdict.ADMIT;
    }

    private static Verdict judgeMode(Card card, Change<SRIOVGPUDevice> change) {
        Optional<String> text = change.after()
                .flatMap(gpu -> Metadata.annotation(gpu, Keys.MODE_ANNOTATION))
                .filter(value -> !value.isBlank());
        if (text.isEmpty() || !change.alters(gpu -> Metadata.annotation(gpu, Keys.MODE_ANNOTATION))) {
            return Verdict.ADMIT;
        }
        GpuMode mode = GpuMode.parse(text.get()).orElse(null);
        if (mode == null) {
            return Verdict.refuse("There is no mode \"" + text.get() + "\". Set " + Keys.MODE_ANNOTATION
                    + " to EqualSize, MixedSize or MIG.");
        }
        if (card.lacks(mode)) {
            return Verdict.refuse(
                    "GPU " + card.name() + " or its driver has no " + mode.code() + " mode. Choose EqualSize.");
        }
        return card.fleet().is(card.node(), Role.COMPANION)
                ? Verdict.warn("pcidevices-controller manages node " + card.node()
                        + ", and ignores this mode. Select the node in ownedNodes.")
                : card.mayHaveToWait();
    }

    private static Verdict judgeLayout(Card card, MigConfiguration layout) {
        if (card.lacks(GpuMode.MIG)) {
            return Verdict.refuse(
                    "GPU " + card.name() + " or its driver has no MIG. Leave its MigConfiguration disabled.");
        }
        return ModeIntents.of(layout, Optional.empty())
                .problemWith(card.profiles())
                .map(problem -> Verdict.refuse(problem.message()))
                .orElseGet(() -> card.profiles().isEmpty()
                        ? Verdict.warn("The MIG profiles of GPU " + card.name()
                                + " are not known yet, so this layout has not been checked. Its status will say.")
                        : Verdict.ADMIT);
    }
}

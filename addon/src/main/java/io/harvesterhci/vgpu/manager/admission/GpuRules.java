package io.harvesterhci.vgpu.manager.admission;

import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.MigConfiguration;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.cache.HeldVgpu;
import io.harvesterhci.vgpu.cluster.fit.ReportedGpu;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.core.device.PciAddress;
import io.harvesterhci.vgpu.core.gpu.naming.Names;
import io.harvesterhci.vgpu.core.gpu.type.GpuMode;
import io.harvesterhci.vgpu.kube.convert.ModeIntents;
import io.harvesterhci.vgpu.kube.convert.SlotMetadata;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.webhook.ObjectChange;
import io.harvesterhci.vgpu.kube.webhook.Verdict;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/** Judges a change to an SRIOVGPUDevice, to its MigConfiguration, or to a claim on its GPU. */
final class GpuRules {
    private GpuRules() {}

    static Verdict judgeGpu(ClusterCache cluster, ObjectChange<SRIOVGPUDevice> change) {
        SRIOVGPUDevice.Spec spec = change.latest().getSpec();
        return ReportedGpu.at(cluster, spec.nodeName(), spec.address())
                .map(gpu -> GpuChecks.mustBeOnANode(gpu, change)
                        .and(() -> judgeSwitch(gpu, change))
                        .and(() -> judgeMode(gpu, change))
                        // A pool lets go of a GPU that has gone, once that is disabled.
                        .and(() -> gpu.isMissing() ? Verdict.ADMIT : PoolRules.mayUndo(cluster, change, gpu.pool())))
                .orElse(Verdict.ADMIT);
    }

    static Verdict judgeLayout(ClusterCache cluster, ObjectChange<MigConfiguration> change) {
        MigConfiguration.Spec spec = change.latest().getSpec();
        if (change.isDeletion() || !change.alters(MigConfiguration::getSpec)) {
            return Verdict.ADMIT;
        }
        boolean changesGpu =
                spec.enabled() || change.turnsOff(layout -> layout.getSpec().enabled());
        return ReportedGpu.at(cluster, spec.nodeName(), spec.gpuAddress())
                .map(gpu -> GpuChecks.mustBeOnANode(gpu, change)
                        .and(() -> spec.enabled() ? judgeLayout(gpu, change.latest()) : Verdict.ADMIT)
                        .and(() -> cluster.ownershipOf(gpu.node()).isOwner() && changesGpu
                                ? GpuChecks.mayHaveToWait(gpu)
                                : Verdict.ADMIT)
                        .and(() -> PoolRules.mayUndo(cluster, change, gpu.pool())))
                .orElse(Verdict.ADMIT);
    }

    static Verdict judgeClaim(ClusterCache cluster, ObjectChange<PCIDeviceClaim> change) {
        PCIDeviceClaim.Spec spec = change.latest().getSpec();
        Optional<PciAddress> function = PciAddress.parse(spec.address());
        String node = spec.nodeName();
        if (node == null || function.isEmpty() || !change.turnsOn(PCIDeviceClaim::asksForPassthrough)) {
            return Verdict.ADMIT;
        }
        for (SRIOVGPUDevice object : cluster.gpus().list()) {
            ReportedGpu gpu = new ReportedGpu(cluster, node, Metadata.nameOf(object));
            if (node.equals(object.getSpec().nodeName()) && gpu.functions().contains(function.get()) && isShared(gpu)) {
                return judgeClaimOnShared(gpu, function.get());
            }
        }
        return Verdict.ADMIT;
    }

    /** A pool gives up an idle GPU, since it can make the same vGPUs again. Nobody would restore hand-made ones. */
    private static Verdict judgeClaimOnShared(ReportedGpu gpu, PciAddress function) {
        ClusterCache cluster = gpu.cluster();
        String shared = function + " belongs to a GPU that is shared as vGPUs, and so cannot be passed through. ";
        Optional<String> pool = gpu.pool().filter(any -> cluster.servesPassthrough(gpu.node()));
        if (pool.isEmpty()) {
            return Verdict.refuse(
                    shared + "Disable SRIOVGPUDevice " + gpu.name() + " first, and wait until its vGPUs are gone.");
        }
        if (!Names.object(gpu.node(), function).equals(gpu.name())) {
            return Verdict.refuse(shared + "Claim the whole GPU instead, which is PCIDevice " + gpu.name() + ".");
        }
        if (gpu.report().stream().flatMap(VGPUNode.GpuEntry::vgpus).anyMatch(VGPUNode.VgpuEntry::used)) {
            List<HeldVgpu> held =
                    HeldVgpu.on(cluster, gpu.node()).stream().filter(gpu::has).toList();
            return Verdict.refuse(shared
                    + (held.isEmpty() ? "Wait until they are idle." : "Stop " + HeldVgpu.holdersOf(held) + " first."));
        }
        List<String> byHand = cluster.slotsOf(gpu.name())
                .filter(slot ->
                        slot.getSpec().enabled() && SlotMetadata.poolOf(slot).isEmpty())
                .map(Metadata::nameOf)
                .sorted()
                .toList();
        return byHand.isEmpty()
                ? Verdict.warn("VGPUPool " + pool.get() + " removes the vGPUs of " + gpu.name()
                        + ", and takes that GPU again once this claim is deleted.")
                : Verdict.refuse(
                        shared + "Disable VGPUDevice " + Text.some(byHand) + " first, which no pool has made.");
    }

    private static boolean isShared(ReportedGpu gpu) {
        return gpu.isEnabled()
                || gpu.report().flatMap(entry -> entry.vgpus().findAny()).isPresent();
    }

    private static Verdict judgeSwitch(ReportedGpu gpu, ObjectChange<SRIOVGPUDevice> change) {
        Predicate<SRIOVGPUDevice> enabled = object -> object.getSpec().enabled();
        if (change.isDeletion() || change.turnsOff(enabled)) {
            return GpuChecks.mustBeIdle(gpu, change, "disable", gpu::has);
        }
        return change.turnsOn(enabled) ? GpuChecks.mustNotBePassedThrough(gpu) : Verdict.ADMIT;
    }

    private static Verdict judgeMode(ReportedGpu gpu, ObjectChange<SRIOVGPUDevice> change) {
        Function<SRIOVGPUDevice, Optional<String>> note = object -> Metadata.annotation(object, Keys.MODE_ANNOTATION);
        String text = change.after().flatMap(note).orElse("");
        if (text.isBlank() || !change.alters(note)) {
            return Verdict.ADMIT;
        }
        GpuMode mode = GpuMode.parse(text).orElse(null);
        if (mode == null) {
            return Verdict.refuse("There is no mode \"" + text + "\". Set " + Keys.MODE_ANNOTATION
                    + " to EqualSize, MixedSize or MIG.");
        }
        if (gpu.lacks(mode)) {
            return Verdict.refuse(
                    "GPU " + gpu.name() + " or its driver has no " + mode.code() + " mode. Choose EqualSize.");
        }
        return gpu.cluster().ownershipOf(gpu.node()).isCompanion()
                ? Verdict.warn("pcidevices-controller manages node " + gpu.node()
                        + ", and ignores this mode. Take the node over with kubectl vgpu take-over.")
                : GpuChecks.mayHaveToWait(gpu);
    }

    private static Verdict judgeLayout(ReportedGpu gpu, MigConfiguration layout) {
        if (gpu.lacks(GpuMode.MIG)) {
            return Verdict.refuse(
                    "GPU " + gpu.name() + " or its driver has no MIG. Leave its MigConfiguration disabled.");
        }
        return ModeIntents.of(layout, Optional.empty())
                .problemWith(gpu.profiles())
                .map(problem -> Verdict.refuse(problem.message()))
                .orElseGet(() -> gpu.profiles().isEmpty()
                        ? Verdict.warn("The MIG profiles of GPU " + gpu.name()
                                + " are not known yet, so this layout has not been checked. Its status will say.")
                        : Verdict.ADMIT);
    }
}

package io.harvesterhci.vgpu.manager.admission;

import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode.GpuEntry;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.cache.HeldVgpu;
import io.harvesterhci.vgpu.cluster.fit.ReportedGpu;
import io.harvesterhci.vgpu.cluster.fit.SlotRoom;
import io.harvesterhci.vgpu.core.gpu.naming.Spelling;
import io.harvesterhci.vgpu.kube.convert.PoolSpecs;
import io.harvesterhci.vgpu.kube.convert.Reports;
import io.harvesterhci.vgpu.kube.convert.SlotMetadata;
import io.harvesterhci.vgpu.kube.webhook.ObjectChange;
import io.harvesterhci.vgpu.kube.webhook.Verdict;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Judges a change to a VGPUDevice. */
final class SlotRules {
    private SlotRules() {}

    static Verdict judge(ClusterCache cluster, ObjectChange<VGPUDevice> change) {
        VGPUDevice.Spec spec = change.latest().getSpec();
        Optional<String> pool =
                change.alters(VGPUDevice::getSpec) ? change.before().flatMap(SlotMetadata::poolOf) : Optional.empty();
        return ReportedGpu.at(cluster, spec.nodeName(), spec.parentGPUDeviceAddress())
                .map(gpu -> GpuChecks.mustBeOnANode(gpu, change)
                        .and(() -> keepsHeldVgpu(gpu, change))
                        .and(() -> asksForWhatFits(gpu, change))
                        .and(() -> PoolRules.mayUndo(cluster, change, pool.or(() -> adopterOf(cluster, gpu, change)))))
                .orElse(Verdict.ADMIT);
    }

    /** The pool that would adopt a vGPU as soon as it is enabled by hand. */
    private static Optional<String> adopterOf(ClusterCache cluster, ReportedGpu gpu, ObjectChange<VGPUDevice> change) {
        boolean byHand = change.alters(VGPUDevice::getSpec)
                && change.latest().getSpec().enabled()
                && SlotMetadata.poolOf(change.latest()).isEmpty();
        return gpu.pool()
                .filter(name -> byHand && PoolSpecs.adopts(cluster.pools().pools(), name));
    }

    private static Verdict keepsHeldVgpu(ReportedGpu gpu, ObjectChange<VGPUDevice> change) {
        if (!change.isDeletion() && !change.alters(slot -> slot.getSpec().wantedType())) {
            return Verdict.ADMIT;
        }
        Optional<String> wanted = change.after().flatMap(slot -> slot.getSpec().wantedType());

        Predicate<HeldVgpu> taken =
                held -> held.slot().equals(change.name()) && !held.vgpu().type().equals(wanted.orElse(null));
        return GpuChecks.mustBeIdle(gpu, change, wanted.isPresent() ? "retype" : "disable", taken);
    }

    private static Verdict asksForWhatFits(ReportedGpu gpu, ObjectChange<VGPUDevice> change) {
        VGPUDevice.Spec spec = change.latest().getSpec();
        if (change.isDeletion() || !spec.enabled() || !change.alters(VGPUDevice::getSpec)) {
            return Verdict.ADMIT;
        }
        return GpuChecks.mustNotBePassedThrough(gpu)
                .and(() -> gpu.isEnabled()
                        ? Verdict.ADMIT
                        : Verdict.warn("SRIOVGPUDevice " + gpu.name() + " is not enabled, so no vGPU is made here."))
                .and(() -> judgeType(gpu, change.name(), spec.wantedType()));
    }

    private static Verdict judgeType(ReportedGpu reportedGpu, String slot, Optional<String> wanted) {
        GpuEntry report = reportedGpu.report().orElse(null);
        if (report == null || report.supportedTypes().isEmpty() || report.geometry() == null) {
            return wanted.isEmpty()
                    ? Verdict.refuse("It is enabled without a type. Set spec.vGPUTypeName.")
                    : Verdict.warn("The types of GPU " + reportedGpu.name()
                            + " are not known now, so this one has not been checked. See its VGPUNode.");
        }
        SlotRoom room = new SlotRoom(reportedGpu, report, report.geometry(), slot);
        if (wanted.isEmpty()) {
            return Verdict.refuse("It is enabled without a type. Set spec.vGPUTypeName. " + choices(room));
        }
        String type = wanted.get();
        if (!report.supportedTypes().contains(type)) {
            return unknown(type, report, room);
        }
        boolean hasIt = Reports.vgpuIn(report, slot).stream()
                .anyMatch(vgpu -> vgpu.type().equals(type));
        return hasIt || room.takes(type) ? Verdict.ADMIT : Verdict.refuse(room.whyNot(type) + ". " + choices(room));
    }

    private static Verdict unknown(String type, GpuEntry report, SlotRoom room) {
        Optional<String> meant = Spelling.meant(type, report.supportedTypes());
        if (meant.isEmpty() && room.isChangingMode()) {
            return Verdict.warn(
                    "The GPU is not in " + room.nextMode().code() + " mode yet, so this type has not been checked.");
        }
        return Verdict.refuse("The GPU has no type \"" + type + "\". "
                + meant.map(right -> "It is spelt \"" + right + "\". ").orElse("") + choices(room));
    }

    private static String choices(SlotRoom room) {
        List<String> fitting = room.fitting();
        return fitting.isEmpty() ? "No type fits here now." : "These fit here: " + String.join(", ", fitting) + ".";
    }
}

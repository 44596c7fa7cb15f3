package io.harvesterhci.vgpu.admission;

import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode.GpuEntry;
import io.harvesterhci.vgpu.kube.SlotMarks;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.model.Spelling;
import java.util.List;
import java.util.Optional;

/** Judges a change to a VGPUDevice. */
final class SlotRules {
    private SlotRules() {}

    static Verdict judge(Fleet fleet, Change<VGPUDevice> change) {
        VGPUDevice.Spec spec = change.latest().getSpec();
        return Card.at(fleet, spec.nodeName(), spec.parentGPUDeviceAddress())
                .map(card -> card.mustBeOnANode(change)
                        .and(() -> keepsHeldVgpu(card, change))
                        .and(() -> asksForWhatFits(card, change))
                        .and(() -> PoolRules.mayUndo(
                                fleet,
                                change,
                                change.before()
                                        .filter(slot -> change.alters(VGPUDevice::getSpec))
                                        .flatMap(SlotMarks::poolOf))))
                .orElse(Verdict.ADMIT);
    }

    private static Verdict keepsHeldVgpu(Card card, Change<VGPUDevice> change) {
        if (!change.isDeletion() && !change.alters(slot -> slot.getSpec().wantedType())) {
            return Verdict.ADMIT;
        }
        Optional<String> wanted = change.after().flatMap(slot -> slot.getSpec().wantedType());
        String verb = wanted.isPresent() ? "retype" : "disable";
        return card.mustBeIdle(
                change,
                change.isDeletion() ? "delete" : verb,
                holding -> holding.slot().equals(change.name())
                        && !wanted.equals(Optional.of(holding.vgpu().type())));
    }

    private static Verdict asksForWhatFits(Card card, Change<VGPUDevice> change) {
        VGPUDevice.Spec spec = change.latest().getSpec();
        if (change.isDeletion() || !spec.enabled() || !change.alters(VGPUDevice::getSpec)) {
            return Verdict.ADMIT;
        }
        return card.mustNotBePassedThrough()
                .and(() -> card.isEnabled()
                        ? Verdict.ADMIT
                        : Verdict.warn("SRIOVGPUDevice " + card.name() + " is not enabled, so no vGPU is made here."))
                .and(() -> judgeType(card, change.name(), spec.wantedType()));
    }

    private static Verdict judgeType(Card card, String slot, Optional<String> wanted) {
        GpuEntry report =
                card.report().filter(gpu -> !gpu.supportedTypes().isEmpty()).orElse(null);
        if (report == null || report.geometry() == null) {
            return wanted.isEmpty()
                    ? Verdict.refuse("It is enabled without a type. Set spec.vGPUTypeName.")
                    : Verdict.warn("The types of GPU " + card.name()
                            + " are not known now, so this one has not been checked. See its VGPUNode.");
        }
        Room room = new Room(card, report, report.geometry(), slot);
        if (wanted.isEmpty()) {
            return Verdict.refuse("It is enabled without a type. Set spec.vGPUTypeName. " + choices(room));
        }
        String type = wanted.get();
        if (!report.supportedTypes().contains(type)) {
            return unknown(type, report, room);
        }
        boolean hasIt =
                room.vgpuIn(slot).filter(vgpu -> vgpu.type().equals(type)).isPresent();
        return hasIt || room.takes(type) ? Verdict.ADMIT : Verdict.refuse(room.whyNot(type) + ". " + choices(room));
    }

    private static Verdict unknown(String type, GpuEntry report, Room room) {
        Optional<String> meant = Spelling.meant(type, report.supportedTypes());
        if (meant.isEmpty() && room.isChangingMode()) {
            return Verdict.warn(
                    "The card is not in " + room.nextMode().code() + " mode yet, so this type has not been checked.");
        }
        return Verdict.refuse("The card has no type \"" + type + "\". "
                + meant.map(right -> "It is spelt \"" + right + "\". ").orElse("") + choices(room));
    }

    private static String choices(Room room) {
        List<String> fitting = room.fitting();
        return fitting.isEmpty() ? "No type fits here now." : "These fit here: " + String.join(", ", fitting) + ".";
    }
}

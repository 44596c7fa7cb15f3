package io.harvesterhci.vgpu.admission;

import io.harvesterhci.vgpu.api.Geometry;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.VGPUNode.GpuEntry;
import io.harvesterhci.vgpu.kube.Geometries;
import io.harvesterhci.vgpu.kube.Metadata;
import io.harvesterhci.vgpu.kube.ModeIntents;
import io.harvesterhci.vgpu.model.DriverReport;
import io.harvesterhci.vgpu.model.Fit;
import io.harvesterhci.vgpu.model.GpuMode;
import io.harvesterhci.vgpu.model.MigIntent;
import io.harvesterhci.vgpu.model.MigProfile;
import io.harvesterhci.vgpu.model.Vgpu;
import io.harvesterhci.vgpu.model.VgpuType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What fits in one slot of a card once everything else that the specs ask for has happened. Going by the specs lets
 * several edits be made at once, and keeps a burst of them from overfilling the card.
 */
final class Room {
    private final GpuEntry report;
    private final Optional<GpuMode> mode;
    private final GpuMode nextMode;
    private final Fit fit;
    /** The types that other slots ask for, and do not have yet. */
    private final List<String> awaited = new ArrayList<>();

    Room(Card card, GpuEntry report, Geometry geometry, String slotName) {
        this.report = report;
        mode = Optional.ofNullable(report.mode()).flatMap(GpuMode::parse);
        Optional<MigIntent> layout = card.layout();
        nextMode = card.gpu()
                .flatMap(gpu -> ModeIntents.of(gpu, layout.orElse(null)).asked())
                .filter(asked -> !card.lacks(asked))
                .orElse(mode.filter(current -> current != GpuMode.MIG || layout.isEmpty())
                        .orElse(GpuMode.EQUAL_SIZE));
        List<MigProfile> instances = layout.filter(intent ->
                        intent.enabled() && intent.problemWith(card.profiles()).isEmpty())
                .map(intent -> intent.layout(card.profiles()).instances().toList())
                .orElse(List.of());
        DriverReport driver = Geometries.cardOf(geometry, nextMode, instances);
        List<Vgpu> staying = new ArrayList<>();
        for (VGPUDevice other : card.slots()) {
            if (!Metadata.nameOf(other).equals(slotName)) {
                other.getSpec()
                        .wantedType()
                        .ifPresent(type -> vgpuIn(Metadata.nameOf(other))
                                .filter(vgpu -> vgpu.type().equals(type) && !isChangingMode())
                                .ifPresentOrElse(
                                        vgpu -> staying.add(new Vgpu(
                                                vgpu.deviceId(),
                                                driver.detail(VgpuType.named("", type)),
                                                null,
                                                null,
                                                vgpu.placement(),
                                                null)),
                                        () -> awaited.add(type)));
            }
        }
        fit = new Fit(driver, driver.types(), report.slots().size(), staying);
    }

    Optional<VGPUNode.VgpuEntry> vgpuIn(String slotName) {
        return report.slots().stream()
                .filter(slot -> slotName.equals(slot.name()))
                .flatMap(slot -> Stream.ofNullable(slot.vgpu()))
                .findFirst();
    }

    /** Some drivers list only the types of the mode that the card is in. */
    boolean isChangingMode() {
        return mode.filter(current -> current != nextMode).isPresent();
    }

    GpuMode nextMode() {
        return nextMode;
    }

    /** The driver has the last word, unless the card is about to change and we know how. */
    boolean takes(String type) {
        boolean offered =
                report.creatable().stream().anyMatch(room -> room.type().equals(type));
        if (offered && (mode.isEmpty() || (awaited.isEmpty() && !isChangingMode()))) {
            return true;
        }
        List<String> with = Stream.concat(awaited.stream(), Stream.of(type)).toList();
        return fit.order(with).size() > fit.order(awaited).size();
    }

    /** How many of a type fit, in this slot and the vacant ones. */
    int count(String type) {
        if (!report.supportedTypes().contains(type) || !takes(type)) {
            return 0;
        }
        List<String> with = Stream.concat(awaited.stream(), Collections.nCopies(fit.slotCount(), type).stream())
                .toList();
        return Math.max(1, fit.order(with).size() - fit.order(awaited).size());
    }

    List<String> fitting() {
        return report.supportedTypes().stream().filter(this::takes).toList();
    }

    /** Why a type of the card does not fit, and what would make it. */
    String whyNot(String type) {
        boolean migBacked = fit.types().stream().anyMatch(known -> known.name().equals(type) && known.isMigBacked());
        if (migBacked) {
            return nextMode == GpuMode.MIG
                    ? "The card has no free GPU instance for " + type + ". Request one in its MigConfiguration"
                    : type + " needs MIG mode. Enable the card's MigConfiguration first";
        }
        if (nextMode == GpuMode.MIG) {
            return type + " does not run in MIG mode. Disable the card's MigConfiguration first";
        }
        boolean couldMix = nextMode == GpuMode.EQUAL_SIZE
                && fit.card().has(DriverReport.Ability.MIXED_SIZES)
                && !fitting().isEmpty();
        return type + " does not fit beside the card's other vGPUs. "
                + (couldMix ? "Put the GPU in MixedSize mode, or disable" : "Disable") + " some of those";
    }
}

package io.harvesterhci.vgpu.lab.simulator;

import static java.util.stream.Collectors.joining;

import io.harvesterhci.vgpu.lab.simulator.CardModel.Attachment;
import io.harvesterhci.vgpu.lab.simulator.CardModel.Trait;
import java.util.List;

/** {@code nvidia-smi vgpu -s -v}. */
final class SmiTypeReport {
    private final Machine machine;
    private final Card card;
    private final SmiFields fields = new SmiFields();

    SmiTypeReport(Machine machine, Card card) {
        this.machine = machine;
        this.card = card;
    }

    Reply supportedTypes() {
        if (card.attachment == Attachment.NONE) {
            return Nvml.NOT_SUPPORTED.reply("Unable to list the vGPU types of GPU " + card.busId());
        }
        fields.heading(0, "GPU " + card.busId());
        machine.listedTypes(card).forEach(this::type);
        return new Reply(0, fields.heading(0, "").text());
    }

    private void type(Profile profile) {
        boolean saysWhere = !machine.has(Quirk.NO_PLACEMENT_LISTS);
        InstanceProfile backing = profile.backing();
        Profile.Display display = profile.display();
        fields.field(1, "vGPU Type ID", "0x" + Integer.toHexString(profile.id()))
                .field(2, "Name", profile.name())
                .field(2, "Class", typeClass(profile));
        if (saysWhere) {
            fields.field(2, "GPU Instance Profile ID", backing == null ? SmiFields.NOT_APPLICABLE : backing.id());
        }
        fields.field(2, "Max Instances", profile.maxInstances())
                .field(2, "Max Instances Per VM", profile.series() == 'Q' && backing == null ? 16 : 1)
                .field(2, "Max Instances Per GI", backing == null ? SmiFields.NOT_APPLICABLE : profile.perInstance())
                .field(2, "Device ID", "0x" + card.model.identity().deviceId() + "10de")
                .field(2, "FB Memory", profile.gigabytes() * 1024 + " MiB")
                .field(2, "BAR1 size", "256 MiB")
                .field(2, "Display Heads", display.heads())
                .field(2, "Maximum X Resolution", display.width())
                .field(2, "Maximum Y Resolution", display.height())
                .field(2, "Frame Rate Limit", display.framesPerSecond() + " FPS");
        if (saysWhere) {
            placements(profile);
        }
        fields.field(2, "GRID License", license(profile));
    }

    private void placements(Profile profile) {
        boolean mixed = card.model.has(Trait.MIXED_SIZES) && !profile.isMigBacked();
        boolean equal = mixed && card.model.has(Trait.EQUAL_SIZE_PLACEMENTS);
        fields.field(2, "Placement Size", mixed ? profile.gigabytes() : SmiFields.NOT_APPLICABLE)
                .field(2, "Heterogeneous Placement IDs", ids(mixed, profile.mixedPlacements()))
                .field(2, "Homogeneous Placement IDs", ids(equal, profile.equalPlacements()));
    }

    private static String ids(boolean apply, List<Integer> placements) {
        return apply ? placements.stream().map(id -> id + " ").collect(joining()) : SmiFields.NOT_APPLICABLE;
    }

    private static String typeClass(Profile profile) {
        return switch (profile.series()) {
            case 'Q' -> "Quadro";
            case 'C' -> "Compute";
            default -> "NVS";
        };
    }

    private static String license(Profile profile) {
        return switch (profile.series()) {
            case 'Q' -> "Quadro-Virtual-DWS,5.0;GRID-Virtual-WS,2.0;GRID-Virtual-WS-Ext,2.0";
            case 'B' -> "GRID-Virtual-PC,2.0;Quadro-Virtual-DWS,5.0";
            case 'A' -> "GRID-Virtual-Apps,3.0";
            default -> "NVIDIA-vComputeServer,9.0;Quadro-Virtual-DWS,5.0";
        };
    }
}

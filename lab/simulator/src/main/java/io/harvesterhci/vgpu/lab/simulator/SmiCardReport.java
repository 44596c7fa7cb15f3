package io.harvesterhci.vgpu.lab.simulator;

import io.harvesterhci.vgpu.lab.simulator.CardModel.Attachment;
import io.harvesterhci.vgpu.lab.simulator.CardModel.Trait;
import java.util.Locale;

/** {@code nvidia-smi -q} and {@code --query-gpu}. As in the real one, several sections have the same keys. */
final class SmiCardReport {
    private final Machine machine;
    private final Card card;

    SmiCardReport(Machine machine, Card card) {
        this.machine = machine;
        this.card = card;
    }

    static String heading(int attachedGpus) {
        return new SmiFields()
                .heading(0, "\n==============NVSMI LOG==============\n")
                .field(0, "Driver Version", KernelLog.DRIVER_VERSION)
                .field(0, "CUDA Version", "Not Found")
                .heading(0, "vGPU Driver Capability")
                .field(2, "Heterogenous Multi-vGPU", "Supported")
                .heading(0, "")
                .field(0, "Attached GPUs", attachedGpus)
                .text();
    }

    Reply migMode() {
        return new Reply(0, (card.model.supportsMig() ? enabled(card.mig.on) : "[N/A]") + "\n");
    }

    Reply full() {
        SmiFields fields = new SmiFields()
                .heading(0, "GPU " + card.busId())
                .field(1, "Product Name", card.model.identity().name())
                .field(1, "Persistence Mode", "Enabled");
        capabilities(fields);
        modes(fields, "Driver Model", SmiFields.NOT_APPLICABLE, SmiFields.NOT_APPLICABLE);
        modes(fields, "MIG Mode", mig(card.mig.on), mig(card.mig.pending));
        modes(fields, "GPU Operation Mode", SmiFields.NOT_APPLICABLE, SmiFields.NOT_APPLICABLE);
        fields.heading(1, "GPU Virtualization Mode")
                .field(2, "Virtualization Mode", card.attachment == Attachment.NONE ? "None" : "Host VGPU")
                .field(2, "Host VGPU Mode", hostMode())
                .field(2, "vGPU Heterogeneous Mode", heterogeneousMode())
                .heading(1, "PCI")
                .field(2, "Device Id", "0x" + card.model.identity().deviceId().toUpperCase(Locale.ROOT) + "10DE")
                .field(2, "Bus Id", card.busId());
        modes(fields, "ECC Mode", "Enabled", "Enabled");
        return new Reply(0, fields.heading(0, "").text());
    }

    private void capabilities(SmiFields fields) {
        boolean vgpu = card.attachment != Attachment.NONE;
        boolean mixesTypes = vgpu && !machine.has(Quirk.FIRST_VGPU_FIXES_TYPE);
        fields.heading(1, "vGPU Device Capability")
                .field(2, "Fractional Multi-vGPU", supported(vgpu))
                .field(2, "Heterogenous Multi-vGPU", supported(vgpu))
                .field(2, "Heterogeneous Time-Slice Profiles", supported(mixesTypes))
                .field(2, "Heterogeneous Time-Slice Sizes", supported(card.model.has(Trait.MIXED_SIZES)));
    }

    private String hostMode() {
        return switch (card.attachment) {
            case NONE -> SmiFields.NOT_APPLICABLE;
            case MDEV_ON_CARD -> "Non SR-IOV";
            case MDEV_ON_VFS, VENDOR_VFIO -> "SR-IOV";
        };
    }

    private String heterogeneousMode() {
        return card.model.has(Trait.MIXED_SIZES) && !card.mig.on ? enabled(card.mixedSizes) : SmiFields.NOT_APPLICABLE;
    }

    private String mig(boolean on) {
        return card.model.supportsMig() ? enabled(on) : SmiFields.NOT_APPLICABLE;
    }

    private static void modes(SmiFields fields, String heading, String current, String pending) {
        fields.heading(1, heading).field(2, "Current", current).field(2, "Pending", pending);
    }

    private static String enabled(boolean on) {
        return on ? "Enabled" : "Disabled";
    }

    private static String supported(boolean yes) {
        return yes ? "Supported" : "Not Supported";
    }
}

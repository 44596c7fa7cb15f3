package io.harvesterhci.vgpu.agent;

import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.VGPUNode.GpuEntry;
import io.harvesterhci.vgpu.model.DriverView;
import io.harvesterhci.vgpu.model.Gpu;
import io.harvesterhci.vgpu.model.Product;
import io.harvesterhci.vgpu.model.Reason;
import io.harvesterhci.vgpu.model.Sharing;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import java.util.Optional;

/** The parts of a card's entry that carry something over from the one before. */
final class CardSummary {
    private CardSummary() {}

    /** What was known holds while the card cannot be read, and ends when another takes its place. */
    static VGPUNode.CardEntry cardOf(Gpu gpu, DriverView driver, Optional<GpuEntry> before) {
        Product product = Product.of(
                gpu,
                driver,
                before.filter(last -> gpu.pciId() == null
                                || last.pciId() == null
                                || (gpu.pciId().equals(last.pciId())
                                        && Objects.equals(gpu.subsystemId(), last.subsystemId())))
                        .map(GpuEntry::card)
                        .map(last -> new Product(last.product(), last.framebufferMib(), last.migCapable()))
                        .orElse(Product.UNKNOWN));
        return new VGPUNode.CardEntry(
                product.name(),
                product.framebufferMib(),
                product.migCapable(),
                gpu.outage().isEmpty());
    }

    static Optional<VGPUNode.SharingEntry> sharingOf(CardView view, Optional<GpuEntry> before, Instant now) {
        String since = before.map(GpuEntry::sharing)
                .map(VGPUNode.SharingEntry::closedSince)
                .orElse(now.truncatedTo(ChronoUnit.MILLIS).toString());
        return Optional.of(view.sharing().finding())
                .filter(finding -> !finding.is(Reason.RECLAIM_OFF)
                        && (view.intent().enabled()
                                || !view.sharing().reclaimed().isEmpty()))
                .map(finding -> new VGPUNode.SharingEntry(
                        finding.is(Reason.READY),
                        finding.reason().code(),
                        finding.message(),
                        Sharing.evicts(finding.reason()) ? since : null));
    }
}

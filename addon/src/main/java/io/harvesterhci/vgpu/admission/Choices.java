package io.harvesterhci.vgpu.admission;

import static java.util.stream.Collectors.toSet;

import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.VGPUNode.GpuEntry;
import io.harvesterhci.vgpu.kube.Metadata;
import io.harvesterhci.vgpu.kube.SlotMarks;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.model.GpuMode;
import io.harvesterhci.vgpu.model.MigProfile;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What may be asked of a card now. It goes by the webhooks' own rules, so nothing is offered that they refuse. */
public final class Choices {
    private final Card card;

    private Choices(Card card) {
        this.card = card;
    }

    public static Optional<Choices> on(Fleet fleet, SRIOVGPUDevice gpu) {
        return at(fleet, gpu.getSpec().nodeName(), gpu.getSpec().address());
    }

    public static Optional<Choices> at(Fleet fleet, @Nullable String node, @Nullable String address) {
        return Card.at(fleet, node, address).map(Choices::new);
    }

    public Optional<GpuEntry> report() {
        return card.report();
    }

    /** Those that the card is not known to lack. */
    public List<GpuMode> modes() {
        boolean hasMig = card.report()
                .map(GpuEntry::card)
                .map(VGPUNode.CardEntry::migCapable)
                .orElse(true);
        return Arrays.stream(GpuMode.values())
                .filter(mode -> !card.lacks(mode) && (hasMig || mode != GpuMode.MIG))
                .toList();
    }

    public List<MigProfile> profiles() {
        return card.profiles();
    }

    /** The slots that have no vGPU and ask for none. */
    public List<VGPUDevice> vacantSlots() {
        Set<String> empty = card.report().stream()
                .flatMap(gpu -> gpu.slots().stream())
                .filter(slot -> slot.vgpu() == null)
                .flatMap(slot -> Stream.ofNullable(slot.name()))
                .collect(toSet());
        return card.slots().stream()
                .filter(slot -> card.isEnabled()
                        && !slot.getSpec().enabled()
                        && !SlotMarks.isOutOfService(slot)
                        && empty.contains(Metadata.nameOf(slot)))
                .toList();
    }

    /** As many of those as could all get this type. */
    public List<VGPUDevice> vacantSlotsFor(String type) {
        List<VGPUDevice> vacant = vacantSlots();
        int room = vacant.isEmpty()
                ? 0
                : roomIn(Metadata.nameOf(vacant.get(0)))
                        .map(found -> found.count(type))
                        .orElse(0);
        return vacant.stream().limit(room).toList();
    }

    /** The types that fit in a slot, each with how many the card then has room for, this one included. */
    public Map<String, Integer> typesFor(String slot) {
        Map<String, Integer> counts = new LinkedHashMap<>();
        roomIn(slot).ifPresent(room -> room.fitting().forEach(type -> counts.put(type, room.count(type))));
        return counts;
    }

    private Optional<Room> roomIn(String slot) {
        return card.report()
                .flatMap(gpu -> Optional.ofNullable(gpu.geometry()).map(sizes -> new Room(card, gpu, sizes, slot)));
    }
}

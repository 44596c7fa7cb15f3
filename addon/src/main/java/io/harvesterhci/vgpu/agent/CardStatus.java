package io.harvesterhci.vgpu.agent;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.Condition;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.kube.Events;
import io.harvesterhci.vgpu.kube.Pass;
import io.harvesterhci.vgpu.kube.StatusPublisher;
import io.harvesterhci.vgpu.model.Finding;
import io.harvesterhci.vgpu.model.Gpu;
import io.harvesterhci.vgpu.model.PciAddress;
import io.harvesterhci.vgpu.model.Slot;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Writes the statuses of a card's objects, and hands on the same facts for the VGPUNode. */
final class CardStatus {
    private final StatusPublisher publisher;
    private final Events events;
    private final Consumer<VGPUNode.GpuEntry> onEntry;
    private Optional<VGPUNode.GpuEntry> lastEntry = Optional.empty();

    CardStatus(StatusPublisher publisher, Events events, Consumer<VGPUNode.GpuEntry> onEntry) {
        this.publisher = publisher;
        this.events = events;
        this.onEntry = onEntry;
    }

    /** The slots go first, so that whoever waits for the GPU to be ready finds their types. */
    void publish(Pass pass, CardView view) {
        Gpu gpu = view.gpu();
        CardObjects objects = view.objects();
        SortedMap<PciAddress, VGPUNode.SlotEntry> slots =
                Entries.slotsOf(gpu, view.surroundings().usage(), lastEntry, pass.now());
        objects.slots().forEach((address, object) -> {
            Finding finding = requireNonNull(view.plan().slots().get(address)).finding();
            List<Condition> conditions =
                    publisher.publish(pass, object, finding, ready -> slotStatus(gpu.slot(address), ready));
            VGPUNode.VgpuEntry vgpu =
                    slots.containsKey(address) ? slots.get(address).vgpu() : null;
            slots.put(
                    address,
                    new VGPUNode.SlotEntry(
                            address.toString(), object.getMetadata().getName(), vgpu, conditions));
        });
        List<Condition> conditions = publisher.publish(
                pass, objects.gpu(), view.plan().card().finding(), ready -> gpuStatus(gpu, objects, ready));
        publisher.retain(Stream.concat(Stream.of(objects.gpu()), objects.slots().values().stream())
                .toList());
        VGPUNode.GpuEntry entry = Entries.of(gpu, objects.gpu().getMetadata().getName(), slots.values(), conditions);
        lastEntry = Optional.of(entry);
        onEntry.accept(entry);
    }

    void warn(CardObjects objects, Finding failure) {
        events.warning(objects.gpu(), failure.reason().code(), failure.message());
    }

    private static SRIOVGPUDevice.Status gpuStatus(Gpu gpu, CardObjects objects, List<Condition> conditions) {
        return new SRIOVGPUDevice.Status(
                gpu.slots().stream().map(slot -> slot.address().toString()).toList(),
                objects.slots().values().stream()
                        .map(slot -> slot.getMetadata().getName())
                        .toList(),
                conditions);
    }

    private static VGPUDevice.Status slotStatus(Optional<Slot> slot, List<Condition> conditions) {
        Map<String, String> available = new HashMap<>();
        slot.ifPresent(found -> found.creatable().forEach(type -> available.putIfAbsent(type.name(), type.id())));
        return slot.map(Slot::vgpu)
                .map(vgpu -> new VGPUDevice.Status(
                        VGPUDevice.CONFIGURED, vgpu.deviceId(), vgpu.typeName(), available, conditions))
                .orElseGet(() -> new VGPUDevice.Status(null, null, null, available, conditions));
    }
}

package io.harvesterhci.vgpu.agent;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.kube.ApiWriter;
import io.harvesterhci.vgpu.kube.Events;
import io.harvesterhci.vgpu.kube.Pass;
import io.harvesterhci.vgpu.kube.Patches;
import io.harvesterhci.vgpu.model.Gpu;
import io.harvesterhci.vgpu.model.PciAddress;
import io.harvesterhci.vgpu.model.Slot;
import io.harvesterhci.vgpu.model.SlotIntent;
import io.harvesterhci.vgpu.model.Text;
import io.harvesterhci.vgpu.model.Vgpu;
import io.harvesterhci.vgpu.model.VgpuIdentity;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;

/** What a card's objects need once its hardware has been dealt with: their notes, and deletion when they are over. */
final class ObjectUpkeep {
    private final ApiWriter writer;
    private final Events events;

    ObjectUpkeep(ApiWriter writer, Events events) {
        this.writer = writer;
        this.events = events;
    }

    /** Returns the objects that remain, as they are now. */
    CardObjects after(Pass pass, CardView view) {
        SRIOVGPUDevice gpu = view.objects().gpu();
        SortedMap<PciAddress, VGPUDevice> slots = new TreeMap<>(view.objects().slots());
        if (isOver(view)) {
            deleteSlots(pass, gpu, slots.values());
            if (view.gpu().isGone() && slots.isEmpty() && !gpu.isMarkedForDeletion()) {
                delete(pass, gpu);
            }
        } else {
            slots.replaceAll((address, object) -> remember(pass, view, address, object));
        }
        return new CardObjects(gpu, slots);
    }

    /** Only a disabled card loses objects: hardware that is absent for now must lose no intent. */
    private static boolean isOver(CardView view) {
        Gpu gpu = view.gpu();
        boolean off = gpu.isGone() || (gpu.fault() == null && !gpu.hasVfs());
        return off && !view.intent().enabled() && view.intent().invalid() == null;
    }

    /** Notes a slot's vGPU on its object, so that the same one comes back after a reboot, and forgets a removed one. */
    private VGPUDevice remember(Pass pass, CardView view, PciAddress address, VGPUDevice object) {
        SlotIntent intent = requireNonNull(view.intent().slots().get(address));
        Optional<Slot> slot = view.gpu().slot(address);
        VgpuIdentity next = slot.map(Slot::vgpu)
                .map(Vgpu::identity)
                .or(() -> intent.toRestore(slot))
                .orElse(null);
        if (Objects.equals(next, intent.remembered())) {
            return object;
        }
        ObjectNode patch = Patches.against(object);
        Patches.annotations(patch)
                .put(Keys.DEVICE_ID_ANNOTATION, next == null ? null : next.deviceId())
                .put(Keys.DEVICE_TYPE_ANNOTATION, next == null ? null : next.typeName());
        return pass.attempt("annotate " + nameOf(object), () -> writer.patch(object, patch))
                .orElse(object);
    }

    /** Takes those that it has deleted out of the collection. */
    private void deleteSlots(Pass pass, SRIOVGPUDevice gpu, Collection<VGPUDevice> slots) {
        List<String> dropped = new ArrayList<>();
        // One that waits for someone else's finalizer needs no second request.
        slots.removeIf(HasMetadata::isMarkedForDeletion);
        for (VGPUDevice slot : List.copyOf(slots)) {
            if (delete(pass, slot) && slots.remove(slot) && slot.getSpec().enabled()) {
                dropped.add(nameOf(slot));
            }
        }
        if (!dropped.isEmpty()) {
            events.warning(
                    gpu,
                    "RequestsDropped",
                    "The GPU is off, so its VGPUDevices were deleted, and these were enabled: " + Text.some(dropped)
                            + ". Enable the GPU before asking for vGPUs.");
        }
    }

    private boolean delete(Pass pass, HasMetadata object) {
        Supplier<HasMetadata> deletion = () -> {
            writer.delete(object);
            return object;
        };
        return pass.attempt("delete " + nameOf(object), deletion).isPresent();
    }

    private static String nameOf(HasMetadata object) {
        return object.getMetadata().getName();
    }
}

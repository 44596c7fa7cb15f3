package io.harvesterhci.vgpu.agent;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.MigConfiguration;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.kube.ApiWriter;
import io.harvesterhci.vgpu.kube.Events;
import io.harvesterhci.vgpu.kube.Pass;
import io.harvesterhci.vgpu.kube.Patches;
import io.harvesterhci.vgpu.model.DriverReport;
import io.harvesterhci.vgpu.model.Finding;
import io.harvesterhci.vgpu.model.Gpu;
import io.harvesterhci.vgpu.model.GpuMode;
import io.harvesterhci.vgpu.model.HostInterface;
import io.harvesterhci.vgpu.model.MigProfile;
import io.harvesterhci.vgpu.model.Reason;
import io.harvesterhci.vgpu.model.Slot;
import io.harvesterhci.vgpu.model.SlotAddress;
import io.harvesterhci.vgpu.model.SlotIntent;
import io.harvesterhci.vgpu.model.Text;
import io.harvesterhci.vgpu.model.Vgpu;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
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
        SortedMap<SlotAddress, VGPUDevice> slots = new TreeMap<>(view.objects().slots());
        Optional<MigConfiguration> mig = Optional.ofNullable(view.objects().mig());
        if (!isOver(view)) {
            slots.replaceAll((address, object) -> remember(pass, view, address, object));
            return new CardObjects(
                    adoptMode(pass, view, gpu),
                    slots,
                    mig.map(object -> remember(pass, view, listProfiles(pass, view, object)))
                            .orElse(null));
        }
        deleteSlots(pass, gpu, slots.values());
        if (view.gpu().isGone() && slots.isEmpty()) {
            mig = mig.filter(object -> !object.isMarkedForDeletion() && !delete(pass, object));
            if (mig.isEmpty() && !gpu.isMarkedForDeletion()) {
                delete(pass, gpu);
            }
        }
        return new CardObjects(gpu, slots, mig.orElse(null));
    }

    /** Only a disabled card loses objects: hardware that is absent for now must lose no intent. */
    private static boolean isOver(CardView view) {
        Gpu gpu = view.gpu();
        boolean off = gpu.isReadable()
                && !gpu.hasVfs()
                && gpu.slots().stream()
                        .allMatch(slot -> slot.isEmpty() || !view.intent().covers(gpu, slot));
        return (off || gpu.isGone())
                && !view.intent().enabled()
                && view.intent().invalid() == null;
    }

    /** Notes a slot's vGPU on its object, so that the same one comes back after a reboot, and forgets a removed one. */
    private VGPUDevice remember(Pass pass, CardView view, SlotAddress address, VGPUDevice object) {
        SlotIntent intent = requireNonNull(view.intent().slots().get(address));
        Optional<Slot> slot = view.gpu().slot(address);
        Optional<Vgpu> vgpu = slot.map(Slot::vgpu);
        if (vgpu.isEmpty()
                && (intent.remembered() == null || intent.toRestore(slot).isPresent())) {
            return object;
        }
        boolean namedById = view.gpu().hostInterface() == HostInterface.VENDOR_VFIO;
        GpuMode mode = view.situation().driver().known().map(DriverReport::mode).orElse(intent.rememberedMode());
        return annotate(
                pass,
                object,
                Map.of(
                        Keys.DEVICE_MODE_ANNOTATION,
                        vgpu.filter(found -> mode != GpuMode.EQUAL_SIZE).map(found -> mode.code()),
                        Keys.DEVICE_ID_ANNOTATION,
                        vgpu.map(Vgpu::deviceId),
                        Keys.DEVICE_TYPE_ANNOTATION,
                        vgpu.map(Vgpu::typeName),
                        Keys.DEVICE_TYPE_ID_ANNOTATION,
                        vgpu.filter(found -> namedById)
                                .map(found -> found.type().id())));
    }

    /** Notes a layout once it is in place, so that a later edit that cannot be followed costs nothing at a reboot. */
    private MigConfiguration remember(Pass pass, CardView view, MigConfiguration object) {
        Finding finding = view.plan().layout().finding();
        if (!finding.is(Reason.READY) && !finding.is(Reason.DISABLED)) {
            return object;
        }
        Optional<String> ids = view.situation()
                .driver()
                .known()
                .filter(report ->
                        finding.is(Reason.READY) && !report.instances().isEmpty())
                .map(report -> report.layout()
                        .instances()
                        .map(profile -> String.valueOf(profile.id()))
                        .collect(joining(",")));
        return annotate(pass, object, Map.of(Keys.LAST_LAYOUT_ANNOTATION, ids));
    }

    /** Some drivers list a card's profiles only once MIG is on, after its object was made. */
    private MigConfiguration listProfiles(Pass pass, CardView view, MigConfiguration object) {
        List<MigProfile> profiles =
                view.situation().driver().known().map(DriverReport::profiles).orElse(List.of());
        if (object.getSpec().enabled() || !object.getSpec().profileSpec().isEmpty() || profiles.isEmpty()) {
            return object;
        }
        ObjectNode patch = Patches.against(object);
        ArrayNode list = patch.putObject("spec").putArray("profileSpec");
        profiles.forEach(profile -> list.addObject()
                .put("name", profile.name())
                .put("id", profile.id())
                .put("requested", 0));
        return patch(pass, object, patch);
    }

    /** The mode is lost at a reboot, and with it the vGPUs that depend on it, unless it is written down. */
    private SRIOVGPUDevice adoptMode(Pass pass, CardView view, SRIOVGPUDevice gpu) {
        if (!view.situation().isFoundMixed()) {
            return gpu;
        }
        SRIOVGPUDevice annotated =
                annotate(pass, gpu, Map.of(Keys.MODE_ANNOTATION, Optional.of(GpuMode.MIXED_SIZE.code())));
        if (Intents.annotation(annotated, Keys.MODE_ANNOTATION).isPresent()) {
            events.normal(
                    annotated,
                    "Adopted",
                    "Found the card in MixedSize mode with vGPUs, and set " + Keys.MODE_ANNOTATION
                            + " to keep it so. To leave that mode, set the annotation to EqualSize.");
        }
        return annotated;
    }

    /** An empty value removes its key. Writes only if there is a difference. */
    private <T extends HasMetadata> T annotate(Pass pass, T object, Map<String, Optional<String>> values) {
        if (values.entrySet().stream()
                .allMatch(entry -> entry.getValue().equals(Intents.annotation(object, entry.getKey())))) {
            return object;
        }
        ObjectNode patch = Patches.against(object);
        values.forEach((key, value) -> Patches.annotations(patch).put(key, value.orElse(null)));
        return patch(pass, object, patch);
    }

    private <T extends HasMetadata> T patch(Pass pass, T object, ObjectNode patch) {
        return pass.attempt("edit " + nameOf(object), () -> writer.patch(object, patch))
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

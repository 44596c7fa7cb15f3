package io.harvesterhci.vgpu.agent;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.client.CustomResource;
import io.harvesterhci.vgpu.api.HasConditions;
import io.harvesterhci.vgpu.api.MigConfiguration;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.kube.Events;
import io.harvesterhci.vgpu.kube.Metadata;
import io.harvesterhci.vgpu.kube.Pass;
import io.harvesterhci.vgpu.kube.StatusPublisher;
import io.harvesterhci.vgpu.model.Finding;
import io.harvesterhci.vgpu.model.Gpu;
import io.harvesterhci.vgpu.model.MigInstance;
import io.harvesterhci.vgpu.model.MigProfile;
import io.harvesterhci.vgpu.model.Reason;
import io.harvesterhci.vgpu.model.Role;
import io.harvesterhci.vgpu.model.Slot;
import io.harvesterhci.vgpu.model.SlotAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Writes the statuses of a card's objects, and hands on the same facts for the VGPUNode. */
final class CardStatus {
    private final StatusPublisher publisher;
    private final Events events;
    private final Supplier<Optional<VGPUNode.GpuEntry>> storedEntry;
    private final Consumer<VGPUNode.GpuEntry> onEntry;
    private Optional<VGPUNode.GpuEntry> lastEntry = Optional.empty();

    /** The last look, if it found every status in place. Most rescans see the same again. */
    private @Nullable CardView settled;

    CardStatus(
            StatusPublisher publisher,
            Events events,
            Supplier<Optional<VGPUNode.GpuEntry>> storedEntry,
            Consumer<VGPUNode.GpuEntry> onEntry) {
        this.storedEntry = storedEntry;
        this.publisher = publisher;
        this.events = events;
        this.onEntry = onEntry;
    }

    void publish(Pass pass, CardView view) {
        if (!view.equals(settled)) {
            long mismatches = publisher.mismatches();
            lastEntry = Optional.of(write(pass, view));
            settled = publisher.mismatches() == mismatches && !pass.isCutOff() ? view : null;
        }
        lastEntry.ifPresent(onEntry);
    }

    /** The slots go first, so that whoever waits for the GPU or its layout to be ready finds their types. */
    private VGPUNode.GpuEntry write(Pass pass, CardView view) {
        CardObjects objects = view.objects();
        Optional<VGPUNode.GpuEntry> before = lastEntry.or(storedEntry);
        SortedMap<SlotAddress, VGPUNode.SlotEntry> slots = CardEntries.slotsOf(
                view.gpu(),
                view.intent()::isOutOfService,
                view.plan()::withdraws,
                view.surroundings(),
                lastEntry,
                pass.now());
        objects.slots().forEach((address, object) -> {
            Finding finding = requireNonNull(view.plan().slots().get(address)).finding();
            List<Condition> conditions =
                    conditions(pass, view, object, finding, ready -> slotStatus(view.gpu(), address, ready));
            VGPUNode.VgpuEntry vgpu =
                    slots.containsKey(address) ? slots.get(address).vgpu() : null;
            if (vgpu == null && view.gpu().hides(address)) {
                vgpu = CardEntries.hiddenIn(
                                Metadata.nameOf(object), view.surroundings().usage(), before)
                        .orElse(null);
            }
            slots.put(
                    address,
                    new VGPUNode.SlotEntry(
                            address.function().toString(),
                            address.number(),
                            object.getMetadata().getName(),
                            vgpu,
                            conditions));
        });
        Optional<List<Condition>> layout = Optional.ofNullable(objects.mig())
                .filter(object -> view.role() == Role.OWNER)
                .map(object -> publisher.publish(
                        pass, object, view.plan().layout().finding(), ready -> layoutStatus(view, object, ready)));
        List<Condition> conditions =
                conditions(pass, view, objects.gpu(), view.plan().card().finding(), ready -> gpuStatus(view, ready));
        publisher.retain(objects.all());
        return CardEntries.of(view, slots.values(), layout, conditions, before, pass.now());
    }

    void warn(CardObjects objects, String reason, String message) {
        events.warning(objects.gpu(), reason, message);
    }

    private <S extends HasConditions> List<Condition> conditions(
            Pass pass,
            CardView view,
            CustomResource<?, S> object,
            Finding finding,
            Function<List<Condition>, S> status) {
        return view.role() == Role.OWNER
                ? publisher.publish(pass, object, finding, status)
                : publisher.withhold(pass, object, finding);
    }

    /** Harvester's UI shows a card as enabled only if it has addresses, so one with numbered slots gives its own. */
    private static SRIOVGPUDevice.Status gpuStatus(CardView view, List<Condition> conditions) {
        Gpu gpu = view.gpu();
        return new SRIOVGPUDevice.Status(
                gpu.slots().stream()
                        .filter(slot -> view.intent().covers(gpu, slot))
                        .map(slot -> slot.address().function().toString())
                        .distinct()
                        .toList(),
                view.objects().slots().values().stream()
                        .map(slot -> slot.getMetadata().getName())
                        .toList(),
                conditions);
    }

    /** Under vendor VFIO a vGPU has no UUID, and Harvester's own controller puts the type's id in that field. */
    private static VGPUDevice.Status slotStatus(Gpu gpu, SlotAddress address, List<Condition> conditions) {
        Optional<Slot> slot = gpu.slot(address);
        Map<String, String> available = new HashMap<>();
        slot.ifPresent(found -> found.creatable().forEach(type -> available.putIfAbsent(type.name(), type.id())));
        return slot.map(Slot::vgpu)
                .map(vgpu -> new VGPUDevice.Status(
                        VGPUDevice.CONFIGURED,
                        gpu.hasUuids() ? vgpu.deviceId() : vgpu.type().id(),
                        vgpu.typeName(),
                        available,
                        conditions))
                .orElseGet(() -> new VGPUDevice.Status(null, null, null, available, conditions));
    }

    private static MigConfiguration.Status layoutStatus(
            CardView view, MigConfiguration object, List<Condition> conditions) {
        Finding finding = view.plan().layout().finding();
        String state = finding.is(Reason.READY) ? MigConfiguration.SYNCED : MigConfiguration.OUT_OF_SYNC;
        return new MigConfiguration.Status(
                !object.getSpec().enabled() && finding.is(Reason.DISABLED) ? MigConfiguration.DISABLED : state,
                finding.message(),
                view.situation().driver().known().stream()
                        .flatMap(report ->
                                report.profiles().stream().map(profile -> profileStatus(profile, report.instances())))
                        .toList(),
                conditions);
    }

    private static MigConfiguration.ProfileStatus profileStatus(MigProfile profile, List<MigInstance> instances) {
        return new MigConfiguration.ProfileStatus(
                profile.name(),
                profile.id(),
                profile.roomBeside(instances),
                profile.total(),
                instances.stream()
                        .filter(instance -> instance.profileId() == profile.id())
                        .map(instance -> String.valueOf(instance.id()))
                        .toList());
    }
}

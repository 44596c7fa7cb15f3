package io.harvesterhci.vgpu.agent.gpu.resources;

import io.fabric8.kubernetes.api.model.Condition;
import io.harvesterhci.vgpu.agent.gpu.snapshot.GpuSnapshot;
import io.harvesterhci.vgpu.api.HasConditions;
import io.harvesterhci.vgpu.api.VGPUNode.GpuEntry;
import io.harvesterhci.vgpu.api.VGPUNode.HolderEntry;
import io.harvesterhci.vgpu.api.VGPUNode.InstanceEntry;
import io.harvesterhci.vgpu.api.VGPUNode.MigEntry;
import io.harvesterhci.vgpu.api.VGPUNode.ProductEntry;
import io.harvesterhci.vgpu.api.VGPUNode.RoomEntry;
import io.harvesterhci.vgpu.api.VGPUNode.SharingEntry;
import io.harvesterhci.vgpu.api.VGPUNode.SlotEntry;
import io.harvesterhci.vgpu.api.VGPUNode.VgpuEntry;
import io.harvesterhci.vgpu.api.VGPUNode.XidEntry;
import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.core.gpu.fit.Fit;
import io.harvesterhci.vgpu.core.gpu.naming.SlotAddress;
import io.harvesterhci.vgpu.core.gpu.plan.GpuSituation;
import io.harvesterhci.vgpu.core.gpu.plan.PlanInputs;
import io.harvesterhci.vgpu.core.gpu.state.DriverReport;
import io.harvesterhci.vgpu.core.gpu.state.DriverStatus;
import io.harvesterhci.vgpu.core.gpu.state.Gpu;
import io.harvesterhci.vgpu.core.gpu.state.GpuDiagnosis;
import io.harvesterhci.vgpu.core.gpu.state.GpuProduct;
import io.harvesterhci.vgpu.core.gpu.state.Slot;
import io.harvesterhci.vgpu.core.gpu.state.Vgpu;
import io.harvesterhci.vgpu.core.gpu.state.Xids;
import io.harvesterhci.vgpu.core.gpu.type.GpuMode;
import io.harvesterhci.vgpu.core.gpu.type.MigProfile;
import io.harvesterhci.vgpu.core.gpu.type.VgpuType;
import io.harvesterhci.vgpu.core.gpu.usage.Sharing;
import io.harvesterhci.vgpu.core.gpu.usage.Usage;
import io.harvesterhci.vgpu.kube.convert.Geometries;
import io.harvesterhci.vgpu.kube.convert.Reports;
import io.harvesterhci.vgpu.kube.reconcile.StatusPublisher;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns a look at a GPU into its entry in the VGPUNode.
 *
 * @param before its last entry, from which times and what cannot be seen now are carried over
 */
public record GpuEntries(Gpu gpu, Optional<GpuEntry> before, Instant now) {

    /** A GPU that has no object, or has not had its own pass yet. */
    public GpuEntry withoutObject() {
        Optional<Finding> problem = GpuDiagnosis.of(gpu, DriverStatus.UNASKED);
        return new GpuEntry(
                gpu.address().toString(),
                null,
                gpu.pciId(),
                gpu.numaNode(),
                gpu.driver(),
                hostInterface(),
                null,
                problem.map(found -> found.reason().code()).orElse(null),
                problem.map(Finding::message).orElse(null),
                typeNames(),
                List.of(),
                List.of(),
                null,
                List.copyOf(slots(slot -> false, slot -> false, PlanInputs.NONE).values()),
                conditionsFor(problem.orElse(null), before),
                null,
                gpu.subsystemId(),
                gpu.isShareable() ? product(DriverStatus.UNASKED) : null,
                List.of(),
                null);
    }

    /** Takes the conditions of the GPU's objects, which Harvester's schemas do not keep. */
    GpuEntry of(
            GpuSnapshot snapshot,
            Collection<SlotEntry> slots,
            Optional<List<Condition>> layout,
            List<Condition> conditions) {
        DriverStatus driver = snapshot.driver();
        Optional<Finding> problem = problemOf(snapshot);
        return new GpuEntry(
                gpu.address().toString(),
                snapshot.objects().gpu().getMetadata().getName(),
                gpu.pciId(),
                gpu.numaNode(),
                gpu.driver(),
                hostInterface(),
                driver.mode().map(GpuMode::code).orElse(null),
                problem.map(found -> found.reason().code()).orElse(null),
                problem.map(Finding::message).orElse(null),
                typeNames(),
                roomOn(snapshot.situation()),
                xidsOf(snapshot.xids()),
                layout.map(ready -> new MigEntry(
                                driver.lastReport().map(GpuEntries::instancesOf).orElse(List.of()), ready))
                        .orElse(null),
                List.copyOf(slots),
                conditions,
                gpu.slots().isEmpty()
                        ? null
                        : Geometries.of(snapshot.situation().fit()),
                gpu.subsystemId(),
                gpu.isGone() ? null : product(driver),
                List.of(),
                sharingOf(snapshot));
    }

    /** The slots that the host has, as yet without their objects. One that has a problem says so. */
    SortedMap<SlotAddress, SlotEntry> slots(
            Predicate<SlotAddress> outOfService, Predicate<SlotAddress> leaving, PlanInputs inputs) {
        SortedMap<SlotAddress, SlotEntry> entries = new TreeMap<>();
        for (Slot slot : gpu.slots()) {
            boolean healthy = gpu.isHealthy(slot) && !outOfService.test(slot.address());
            VgpuEntry vgpu = slot.vgpu() == null
                    ? null
                    : vgpuEntry(slot.address(), slot.vgpu(), healthy, leaving.test(slot.address()), inputs);
            String address = slot.address().function().toString();
            Integer number = slot.address().number();
            Optional<SlotEntry> last = slot.problem() == null
                    ? Optional.empty()
                    : slotsBefore()
                            .filter(entry -> entry.address().equals(address) && Objects.equals(entry.number(), number))
                            .findFirst();
            entries.put(
                    slot.address(), new SlotEntry(address, number, null, vgpu, conditionsFor(slot.problem(), last)));
        }
        return entries;
    }

    /** The vGPU that was last reported in a slot that cannot be read now. What cannot be seen is still there. */
    Optional<VgpuEntry> hiddenIn(String slotName, Usage usage) {
        return slotsBefore()
                .filter(slot -> slotName.equals(slot.name()))
                .flatMap(slot -> Stream.ofNullable(slot.vgpu()))
                .findFirst()
                .map(last -> new VgpuEntry(
                        last.type(),
                        last.deviceId(),
                        last.resourceName(),
                        false,
                        true,
                        usage.isUnknown() ? last.holder() : holderOf(last.deviceId(), usage),
                        last.iommuGroup(),
                        last.placement(),
                        last.instance(),
                        false,
                        last.reclaimed(),
                        last.closed()));
    }

    static @Nullable HolderEntry holderOf(String deviceId, Usage usage) {
        return usage.holds().holderOf(deviceId).map(Reports::entryOf).orElse(null);
    }

    /** A GPU that is as its spec asks may still have something between it and one more vGPU. */
    private static Optional<Finding> problemOf(GpuSnapshot snapshot) {
        Finding finding = snapshot.plan().gpu().finding();
        if (finding.reason().severity() != Reason.Severity.SETTLED) {
            return Optional.of(finding);
        }
        Optional<Finding> diagnosis = GpuDiagnosis.of(snapshot.gpu(), snapshot.driver());
        return diagnosis.isEmpty() && finding.is(Reason.DISABLED) ? Optional.of(finding) : diagnosis;
    }

    /** What was known holds while the GPU cannot be read, and ends when another takes its place. */
    private ProductEntry product(DriverStatus driver) {
        GpuProduct known = before.filter(last -> gpu.pciId() == null
                        || last.pciId() == null
                        || (gpu.pciId().equals(last.pciId()) && Objects.equals(gpu.subsystemId(), last.subsystemId())))
                .map(GpuEntry::card)
                .map(last -> new GpuProduct(last.product(), last.framebufferMib(), last.migCapable()))
                .orElse(GpuProduct.UNKNOWN);
        GpuProduct product = GpuProduct.of(gpu, driver, known);
        boolean healthy = gpu.outage().isEmpty();
        return new ProductEntry(product.name(), product.framebufferMib(), product.migCapable(), healthy);
    }

    private @Nullable SharingEntry sharingOf(GpuSnapshot snapshot) {
        Sharing sharing = snapshot.sharing();
        Finding finding = sharing.finding();
        if (finding.is(Reason.RECLAIM_OFF)
                || (!snapshot.intent().enabled() && sharing.reclaimed().isEmpty())) {
            return null;
        }
        String since = before.map(GpuEntry::sharing)
                .map(SharingEntry::closedSince)
                .orElse(now.truncatedTo(ChronoUnit.MILLIS).toString());
        Reason reason = finding.reason();
        return new SharingEntry(
                reason == Reason.READY, reason.code(), finding.message(), Sharing.evicts(reason) ? since : null);
    }

    /** The driver has the last word on whether a type fits at all, and {@link Fit} says how many. */
    private List<RoomEntry> roomOn(GpuSituation situation) {
        Fit fit = situation.fit();
        List<Slot> usable = gpu.slots().stream()
                .filter(slot -> situation.intent().enabled()
                        && gpu.isHealthy(slot)
                        && !situation.intent().isOutOfService(slot.address()))
                .toList();
        List<RoomEntry> room = new ArrayList<>();
        for (String type : typeNames()) {
            long offering = usable.stream()
                    .filter(slot -> slot.creatable(type).isPresent())
                    .count();
            if (offering > 0) {
                room.add(new RoomEntry(type, (int) Math.min(offering, Math.max(1, fit.room(type)))));
            }
        }
        return room;
    }

    private static List<XidEntry> xidsOf(Xids xids) {
        Xids.Fatal last = xids.lastFatal();
        return xids.counts().entrySet().stream()
                .map(xid -> last != null && last.code() == xid.getKey()
                        ? new XidEntry(xid.getKey(), xid.getValue(), last.stamp(), Text.line(last.text()))
                        : new XidEntry(xid.getKey(), xid.getValue(), null, null))
                .toList();
    }

    private static List<InstanceEntry> instancesOf(DriverReport report) {
        return report.instances().stream()
                .map(instance -> new InstanceEntry(
                        instance.id(),
                        report.profileOf(instance).map(MigProfile::name).orElse(null),
                        instance.span().start(),
                        instance.span().size()))
                .toList();
    }

    private Stream<SlotEntry> slotsBefore() {
        return before.stream().flatMap(entry -> entry.slots().stream());
    }

    private List<Condition> conditionsFor(@Nullable Finding problem, Optional<? extends HasConditions> last) {
        Optional<Condition> ready = last.flatMap(HasConditions::ready);
        return problem == null ? List.of() : List.of(StatusPublisher.condition(problem, ready, now));
    }

    private @Nullable String hostInterface() {
        return gpu.hostInterface() == null ? null : gpu.hostInterface().code();
    }

    private List<String> typeNames() {
        return gpu.supportedTypes().stream().map(VgpuType::name).distinct().toList();
    }

    private static VgpuEntry vgpuEntry(
            SlotAddress slot, Vgpu vgpu, boolean healthy, boolean leaving, PlanInputs inputs) {
        Usage usage = inputs.usage();
        Sharing sharing = inputs.sharing();
        return new VgpuEntry(
                vgpu.typeName(),
                vgpu.deviceId(),
                inputs.resourceOf(sharing.servedTypeOf(slot, vgpu)),
                healthy,
                usage.isTaken(vgpu),
                holderOf(vgpu.deviceId(), usage),
                vgpu.iommuGroup(),
                vgpu.placement(),
                vgpu.instanceId(),
                leaving,
                sharing.reclaimed().contains(slot),
                sharing.closureOf(slot).isPresent());
    }
}

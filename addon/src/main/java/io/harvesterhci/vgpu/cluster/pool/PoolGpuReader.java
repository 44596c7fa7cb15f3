package io.harvesterhci.vgpu.cluster.pool;

import static java.util.stream.Collectors.toSet;

import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.HasConditions;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.VGPUNode.GpuEntry;
import io.harvesterhci.vgpu.api.VGPUNode.SlotEntry;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.cache.NodeAvailability;
import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.NodeRole;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.device.Holder;
import io.harvesterhci.vgpu.core.device.KernelDrivers;
import io.harvesterhci.vgpu.core.device.Numa;
import io.harvesterhci.vgpu.core.device.PciAddress;
import io.harvesterhci.vgpu.core.gpu.fit.Fit;
import io.harvesterhci.vgpu.core.gpu.naming.Names;
import io.harvesterhci.vgpu.core.gpu.spec.MigIntent;
import io.harvesterhci.vgpu.core.gpu.state.DriverReport;
import io.harvesterhci.vgpu.core.gpu.state.Vgpu;
import io.harvesterhci.vgpu.core.gpu.type.GpuMode;
import io.harvesterhci.vgpu.core.gpu.type.MigLayout;
import io.harvesterhci.vgpu.core.gpu.type.ServedType;
import io.harvesterhci.vgpu.core.gpu.type.VgpuType;
import io.harvesterhci.vgpu.core.gpu.usage.Sharing;
import io.harvesterhci.vgpu.core.pool.model.GpuIdentity;
import io.harvesterhci.vgpu.core.pool.model.Obstacle;
import io.harvesterhci.vgpu.core.pool.model.Pool;
import io.harvesterhci.vgpu.core.pool.model.PoolGpu;
import io.harvesterhci.vgpu.core.pool.model.PoolSlot;
import io.harvesterhci.vgpu.kube.convert.Geometries;
import io.harvesterhci.vgpu.kube.convert.ModeIntents;
import io.harvesterhci.vgpu.kube.convert.PoolSpecs;
import io.harvesterhci.vgpu.kube.convert.Reports;
import io.harvesterhci.vgpu.kube.convert.SlotMetadata;
import io.harvesterhci.vgpu.kube.object.Metadata;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts each GPU's objects and its agent's report together, for the planner. */
record PoolGpuReader(ClusterCache cluster, LauncherIndex launcherIndex, Predicate<Instant> reached) {
    /** KubeVirt restarts a VM within this, its first back-off included. */
    private static final Duration RESTART_TIME = Duration.ofSeconds(30);

    /** Those that can be shared, now or after their passthrough, in the order of their nodes and addresses. */
    List<PoolGpu> all() {
        NodeAvailability availability = new NodeAvailability(cluster);
        return cluster.nodes()
                .sortedByName()
                .filter(node -> !cluster.gpusOn(Metadata.nameOf(node)).isEmpty())
                .flatMap(node -> on(node, availability))
                .toList();
    }

    private Stream<PoolGpu> on(Node node, NodeAvailability availability) {
        String name = Metadata.nameOf(node);
        NodeRole role = cluster.ownershipOf(name).role();
        Obstacle outage = availability.outageOf(name).orElse(null);
        PoolGpu.Host host = new PoolGpu.Host(name, node.getMetadata().getLabels(), role, outage);
        List<GpuEntry> gpus = cluster.gpusOn(name);
        Set<PciAddress> claimed = cluster.pciDevices().passthroughOn(name).stream()
                .flatMap(claim -> PciAddress.parse(claim.getSpec().address()).stream())
                .collect(toSet());
        return IntStream.range(0, gpus.size())
                .mapToObj(index -> PciAddress.parse(gpus.get(index).address())
                        .flatMap(address -> gpuOf(host, index, address, gpus.get(index)))
                        .filter(gpu -> gpu.whole()
                                || !(KernelDrivers.isPassthrough(gpus.get(index).driver())
                                        || claimed.contains(gpu.identity().address()))))
                .flatMap(Optional::stream);
    }

    /** A pool gives a GPU up only for a claim that its agent will act on. The report of a release trails the claim. */
    private boolean isWhole(String node, SRIOVGPUDevice object, GpuEntry gpu) {
        boolean claimed = cluster.pciDevices()
                .claims()
                .get(Metadata.nameOf(object))
                .filter(claim -> claim.asksForPassthrough()
                        && Metadata.annotation(claim, Keys.SUSPENDED_ANNOTATION).isEmpty())
                .isPresent();
        return (claimed || (!object.getSpec().enabled() && KernelDrivers.isPassthrough(gpu.driver())))
                && cluster.servesPassthrough(node);
    }

    private Optional<PoolGpu> gpuOf(PoolGpu.Host host, int index, PciAddress address, GpuEntry gpu) {
        return objectOf(host.name(), address, gpu).map(object -> {
            Fit hardware = hardwareOf(gpu);
            List<PoolSlot> slots = gpu.slots().stream()
                    .map(slot -> slotOf(host.name(), slot, hardware))
                    .toList();
            // The report can be ahead of our watch on the slots.
            boolean whole = gpu.slots().stream()
                    .allMatch(slot -> slot.name() == null
                            || cluster.slots().get(slot.name()).isPresent());
            List<String> intended = gpu.pciId() == null ? intendedTypesOf(object) : List.of();
            return new PoolGpu(
                    Metadata.nameOf(object),
                    host,
                    new GpuIdentity(index, address, gpu.pciId(), gpu.subsystemId(), gpu.supportedTypes(), intended),
                    settingsOf(object, hardware),
                    whole ? hardware : null,
                    findingOf(gpu).orElse(null),
                    slots,
                    siteOf(host, gpu),
                    isWhole(host.name(), object, gpu));
        });
    }

    /** A GPU has none while it is passed through, and then counts as disabled. */
    private Optional<SRIOVGPUDevice> objectOf(String node, PciAddress address, GpuEntry gpu) {
        String name = Names.object(node, address);
        return cluster.gpus().get(name).or(() -> {
            SRIOVGPUDevice blank = new SRIOVGPUDevice();
            blank.getMetadata().setName(name);
            return Optional.of(blank).filter(any -> isWhole(node, blank, gpu));
        });
    }

    private List<String> intendedTypesOf(SRIOVGPUDevice gpu) {
        Stream<String> ofSlots =
                cluster.slotsOf(Metadata.nameOf(gpu)).flatMap(slot -> slot.getSpec().wantedType().stream());
        Stream<String> ofPool = gpu.poolName().flatMap(cluster.pools().pools()::get).map(PoolSpecs::of).stream()
                .flatMap(Pool::typeNames);
        return Stream.concat(ofSlots, ofPool).distinct().toList();
    }

    private PoolGpu.Site siteOf(PoolGpu.Host host, GpuEntry gpu) {
        boolean servesReclaimed = host.role() == NodeRole.OWNER
                && cluster.reports().get(host.name()).stream().anyMatch(report -> report.hasFeature(VGPUNode.RECLAIM));
        VGPUNode.SharingEntry sharing = servesReclaimed ? gpu.sharing() : null;
        boolean shareable = sharing != null && sharing.shareable();
        PoolGpu.Closure closure = sharing == null ? null : closureOf(sharing);
        return new PoolGpu.Site(
                Numa.orFirst(gpu.numaNode()), !gpu.nics().isEmpty(), servesReclaimed, shareable, closure);
    }

    private static PoolGpu.@Nullable Closure closureOf(VGPUNode.SharingEntry sharing) {
        Reason reason = Reason.ofCode(sharing.reason()).filter(Sharing::evicts).orElse(null);
        return reason == null ? null : new PoolGpu.Closure(reason, String.valueOf(sharing.closedSince()));
    }

    private PoolGpu.Settings settingsOf(SRIOVGPUDevice gpu, @Nullable Fit hardware) {
        MigLayout layout = cluster.layouts()
                .get(Metadata.nameOf(gpu))
                .map(object -> ModeIntents.of(object, Optional.empty()))
                .filter(MigIntent::enabled)
                .map(intent -> intent.layout(
                        hardware == null ? List.of() : hardware.driver().profiles()))
                .orElse(null);
        GpuMode mode = ModeIntents.of(gpu, null).chosen();
        return new PoolGpu.Settings(gpu.getSpec().enabled(), gpu.poolName().orElse(null), mode, layout);
    }

    /** Where the driver has not been asked, as on a companion's node, the GPU counts as being in its default mode. */
    private static @Nullable Fit hardwareOf(GpuEntry gpu) {
        if (gpu.geometry() == null || gpu.geometry().types().isEmpty()) {
            return null;
        }
        GpuMode mode = GpuMode.parse(gpu.mode()).orElse(GpuMode.EQUAL_SIZE);
        DriverReport report = Geometries.gpuOf(gpu.geometry(), mode, Optional.ofNullable(gpu.mig()));
        return new Fit(report, report.types(), gpu.slots().size(), List.of());
    }

    /** An agent can write anything in its own report, so an object that is not its node's counts as none. */
    private PoolSlot slotOf(String node, SlotEntry slot, @Nullable Fit hardware) {
        Optional<VGPUDevice> object = Optional.ofNullable(slot.name())
                .filter(name -> Names.slotOf(node, name).isPresent())
                .flatMap(cluster.slots()::get);
        Optional<VGPUNode.VgpuEntry> vgpu = Optional.ofNullable(slot.vgpu());
        Optional<Finding> finding = findingOf(slot).filter(found -> !found.is(Reason.DISABLED));
        Optional<ServedType> asked =
                object.isPresent() ? SlotMetadata.askedOf(object.get()) : vgpu.map(Reports::typeOf);
        boolean spoilt =
                finding.isPresent() && finding.get().isFault() && !finding.get().is(Reason.NO_TYPES_OFFERED);
        boolean works = vgpu.map(VGPUNode.VgpuEntry::healthy).orElse(asked.isPresent() || !spoilt);
        boolean inService =
                object.isPresent() && !object.get().isMarkedForDeletion() && !SlotMetadata.isOutOfService(object.get());
        boolean recalled =
                object.isPresent() && SlotMetadata.reclaimOf(object.get()).recalled();
        return new PoolSlot(
                object.map(Metadata::nameOf).orElse(slot.address() + "/" + slot.number()),
                asked.orElse(null),
                object.map(this::markOn).orElse(null),
                vgpu.map(entry -> vgpuOf(entry, hardware)).orElse(null),
                vgpu.filter(VGPUNode.VgpuEntry::used).map(this::holdOf).orElse(null),
                works && inService,
                object.map(VGPUDevice::getStatus)
                        .map(status -> status.availableTypes().keySet())
                        .orElse(Set.of()),
                finding.orElse(null),
                vgpu.filter(VGPUNode.VgpuEntry::reclaimed)
                        .map(entry -> new PoolSlot.Reclaim(entry.closed(), recalled))
                        .orElse(null));
    }

    private PoolSlot.@Nullable Mark markOn(VGPUDevice slot) {
        String pool = SlotMetadata.poolOf(slot).orElse(null);
        String madeFor = Metadata.annotation(slot, Keys.MADE_FOR_ANNOTATION).orElse(null);
        return pool == null ? null : new PoolSlot.Mark(pool, madeFor, idlenessOf(slot, pool), false);
    }

    private PoolSlot.Idleness idlenessOf(VGPUDevice slot, String pool) {
        Instant since = SlotMetadata.idleSince(slot).orElse(null);
        if (since == null) {
            return PoolSlot.Idleness.NOT_YET;
        }
        Duration allowed = PoolSpecs.releaseAfter(
                cluster.pools().pools().get(pool), SlotMetadata.reclaimOf(slot).asked());
        if (reached.test(since.plus(allowed))) {
            return PoolSlot.Idleness.LONG_ENOUGH;
        }
        return reached.test(since.plus(RESTART_TIME)) ? PoolSlot.Idleness.A_WHILE : PoolSlot.Idleness.NOT_LONG;
    }

    private static Vgpu vgpuOf(VGPUNode.VgpuEntry entry, @Nullable Fit hardware) {
        VgpuType named = VgpuType.named("", entry.type());
        VgpuType type = hardware == null ? named : hardware.driver().detail(named);
        return new Vgpu(entry.deviceId(), type, null, null, entry.placement(), entry.instance());
    }

    private PoolSlot.Hold holdOf(VGPUNode.VgpuEntry entry) {
        Holder holder = entry.holder() == null ? null : Reports.holderOf(entry.holder());
        return new PoolSlot.Hold(holder, holder == null ? PoolSlot.Tenure.FIRM : launcherIndex.tenureOf(holder));
    }

    private static Optional<Finding> findingOf(HasConditions entry) {
        return entry.ready()
                .flatMap(ready -> Reason.ofCode(ready.getReason())
                        .filter(reason -> reason != Reason.READY)
                        .map(reason -> reason.because(String.valueOf(ready.getMessage()))));
    }
}

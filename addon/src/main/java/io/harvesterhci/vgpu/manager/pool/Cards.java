package io.harvesterhci.vgpu.manager.pool;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.HasConditions;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.VGPUNode.GpuEntry;
import io.harvesterhci.vgpu.api.VGPUNode.SlotEntry;
import io.harvesterhci.vgpu.kube.Geometries;
import io.harvesterhci.vgpu.kube.Metadata;
import io.harvesterhci.vgpu.kube.ModeIntents;
import io.harvesterhci.vgpu.kube.PoolSpecs;
import io.harvesterhci.vgpu.kube.Reports;
import io.harvesterhci.vgpu.kube.SlotMarks;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.model.Drivers;
import io.harvesterhci.vgpu.model.Finding;
import io.harvesterhci.vgpu.model.Fit;
import io.harvesterhci.vgpu.model.GpuMode;
import io.harvesterhci.vgpu.model.Loan;
import io.harvesterhci.vgpu.model.MigIntent;
import io.harvesterhci.vgpu.model.Names;
import io.harvesterhci.vgpu.model.Numa;
import io.harvesterhci.vgpu.model.PciAddress;
import io.harvesterhci.vgpu.model.Reason;
import io.harvesterhci.vgpu.model.Role;
import io.harvesterhci.vgpu.model.Sharing;
import io.harvesterhci.vgpu.model.Vgpu;
import io.harvesterhci.vgpu.model.VgpuType;
import io.harvesterhci.vgpu.model.pool.CardIdentity;
import io.harvesterhci.vgpu.model.pool.Place;
import io.harvesterhci.vgpu.model.pool.PoolCard;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Puts each card's objects and its agent's report together, for the planner. */
final class Cards {
    /** KubeVirt restarts a VM within this, its first back-off included. */
    private static final Duration RESTART_TIME = Duration.ofSeconds(30);

    private final Fleet fleet;
    private final Guests guests;
    private final NodeAvailability availability;
    private final Predicate<Instant> reached;

    /** Takes the test of whether a time has come. */
    Cards(Fleet fleet, Guests guests, Predicate<Instant> reached) {
        this.guests = guests;
        this.fleet = fleet;
        this.reached = reached;
        availability = new NodeAvailability(fleet);
    }

    /** Those that can be shared, in the order of their nodes and addresses. */
    List<PoolCard> all() {
        return fleet.nodes().list().stream()
                .sorted(comparing(Metadata::nameOf))
                .flatMap(this::on)
                .toList();
    }

    private Stream<PoolCard> on(Node node) {
        String name = Metadata.nameOf(node);
        PoolCard.Host host = new PoolCard.Host(
                name,
                node.getMetadata().getLabels(),
                fleet.is(name, Role.OWNER) ? Role.OWNER : Role.COMPANION,
                availability.outageOf(name).orElse(null));
        List<GpuEntry> gpus = fleet.gpusOn(name);
        Set<PciAddress> claimed = gpus.isEmpty()
                ? Set.of()
                : fleet.stock().passthroughOn(name).stream()
                        .flatMap(claim -> PciAddress.parse(claim.getSpec().address()).stream())
                        .collect(toSet());
        return IntStream.range(0, gpus.size())
                .filter(index -> !Drivers.isPassthrough(gpus.get(index).driver()))
                .mapToObj(index -> PciAddress.parse(gpus.get(index).address())
                        .filter(address -> !claimed.contains(address))
                        .flatMap(address -> cardOf(host, index, address, gpus.get(index))))
                .flatMap(Optional::stream);
    }

    private Optional<PoolCard> cardOf(PoolCard.Host host, int index, PciAddress address, GpuEntry gpu) {
        return fleet.gpus().get(Names.object(host.name(), address)).map(object -> {
            Optional<Fit> hardware = hardwareOf(gpu);
            List<Place> places = gpu.slots().stream()
                    .map(slot -> placeOf(host.name(), slot, hardware))
                    .toList();
            // The report can be ahead of our watch on the slots.
            boolean whole = gpu.slots().stream()
                    .allMatch(slot -> slot.name() == null
                            || fleet.slots().get(slot.name()).isPresent());
            return new PoolCard(
                    Metadata.nameOf(object),
                    host,
                    new CardIdentity(index, address, gpu.pciId(), gpu.subsystemId(), gpu.supportedTypes()),
                    settingsOf(object, hardware),
                    hardware.filter(known -> whole).orElse(null),
                    problemOf(gpu).orElse(null),
                    places,
                    siteOf(host, gpu));
        });
    }

    private PoolCard.Site siteOf(PoolCard.Host host, GpuEntry gpu) {
        boolean lends = host.role() == Role.OWNER
                && fleet.reports()
                        .get(host.name())
                        .filter(report -> report.hasFeature(VGPUNode.RECLAIM))
                        .isPresent();
        Optional<VGPUNode.SharingEntry> sharing =
                Optional.ofNullable(gpu.sharing()).filter(any -> lends);
        return new PoolCard.Site(
                Numa.orFirst(gpu.numaNode()),
                !gpu.nics().isEmpty(),
                lends,
                sharing.filter(VGPUNode.SharingEntry::shareable).isPresent(),
                sharing.flatMap(entry -> Reason.ofCode(entry.reason())
                                .filter(Sharing::evicts)
                                .map(reason -> new PoolCard.Closure(reason, String.valueOf(entry.closedSince()))))
                        .orElse(null));
    }

    private PoolCard.Settings settingsOf(SRIOVGPUDevice object, Optional<Fit> hardware) {
        return new PoolCard.Settings(
                object.getSpec().enabled(),
                object.poolName().orElse(null),
                ModeIntents.of(object, null).chosen(),
                fleet.layouts()
                        .get(Metadata.nameOf(object))
                        .map(layout -> ModeIntents.of(layout, Optional.empty()))
                        .filter(MigIntent::enabled)
                        .map(intent -> intent.layout(
                                hardware.map(fit -> fit.card().profiles()).orElse(List.of())))
                        .orElse(null));
    }

    /** Where the driver has not been asked, as on a companion's node, the card counts as being in its default mode. */
    private static Optional<Fit> hardwareOf(GpuEntry gpu) {
        return Optional.ofNullable(gpu.geometry())
                .map(geometry -> Geometries.cardOf(
                        geometry,
                        Optional.ofNullable(gpu.mode()).flatMap(GpuMode::parse).orElse(GpuMode.EQUAL_SIZE),
                        Optional.ofNullable(gpu.mig())))
                .filter(card -> !card.types().isEmpty())
                .map(card -> new Fit(card, card.types(), gpu.slots().size(), List.of()));
    }

    /** An agent can write anything in its own report, so an object that is not its node's counts as none. */
    private Place placeOf(String node, SlotEntry slot, Optional<Fit> hardware) {
        Optional<VGPUDevice> object = Optional.ofNullable(slot.name())
                .filter(name -> Names.slotOf(node, name).isPresent())
                .flatMap(fleet.slots()::get);
        Optional<VGPUNode.VgpuEntry> vgpu = Optional.ofNullable(slot.vgpu());
        Optional<Finding> problem = problemOf(slot).filter(found -> !found.is(Reason.DISABLED));
        Optional<String> asked = object.isPresent() ? SlotMarks.askedOf(object.get()) : vgpu.map(Reports::typeOf);
        boolean works = vgpu.map(VGPUNode.VgpuEntry::healthy)
                .orElse(asked.isPresent()
                        || problem.filter(Cards::spoilsAnEmptySlot).isEmpty());
        return new Place(
                object.map(Metadata::nameOf).orElse(slot.address() + "/" + slot.number()),
                asked.orElse(null),
                object.flatMap(this::markOn).orElse(null),
                vgpu.map(entry -> vgpuOf(entry, hardware)).orElse(null),
                vgpu.filter(VGPUNode.VgpuEntry::used).map(this::useOf).orElse(null),
                works
                        && object.filter(found -> !found.isMarkedForDeletion() && !SlotMarks.isOutOfService(found))
                                .isPresent(),
                object.map(VGPUDevice::getStatus)
                        .map(status -> status.availableTypes().keySet())
                        .orElse(Set.of()),
                problem.orElse(null),
                vgpu.filter(VGPUNode.VgpuEntry::reclaimed)
                        .map(entry -> new Place.Lent(
                                entry.closed(),
                                object.map(SlotMarks::loanOf).orElse(Loan.NONE).recalled()))
                        .orElse(null));
    }

    private static boolean spoilsAnEmptySlot(Finding problem) {
        return problem.reason().severity() == Reason.Severity.FAULT && !problem.is(Reason.NO_TYPES_OFFERED);
    }

    private Optional<Place.Mark> markOn(VGPUDevice slot) {
        return SlotMarks.poolOf(slot)
                .map(pool -> new Place.Mark(
                        pool,
                        Metadata.annotation(slot, Keys.MADE_FOR_ANNOTATION).orElse(null),
                        SlotMarks.idleSince(slot)
                                .map(since -> idlenessOf(slot, pool, since))
                                .orElse(Place.Idleness.NOT_YET)));
    }

    private Place.Idleness idlenessOf(VGPUDevice slot, String pool, Instant since) {
        Duration allowed = PoolSpecs.releaseAfter(
                fleet.pooling().pools().get(pool), SlotMarks.loanOf(slot).asked());
        if (reached.test(since.plus(allowed))) {
            return Place.Idleness.LONG_ENOUGH;
        }
        return reached.test(since.plus(RESTART_TIME)) ? Place.Idleness.A_WHILE : Place.Idleness.NOT_LONG;
    }

    private static Vgpu vgpuOf(VGPUNode.VgpuEntry entry, Optional<Fit> hardware) {
        VgpuType type = VgpuType.named("", entry.type());
        return new Vgpu(
                entry.deviceId(),
                hardware.map(fit -> fit.card().detail(type)).orElse(type),
                null,
                null,
                entry.placement(),
                entry.instance());
    }

    private Place.Use useOf(VGPUNode.VgpuEntry entry) {
        return Optional.ofNullable(entry.holder())
                .map(Reports::holderOf)
                .map(holder -> new Place.Use(holder, guests.tenureOf(holder)))
                .orElse(new Place.Use(null, Place.Tenure.FIRM));
    }

    private static Optional<Finding> problemOf(HasConditions entry) {
        return entry.ready()
                .flatMap(ready -> Reason.ofCode(ready.getReason())
                        .filter(reason -> reason != Reason.READY)
                        .map(reason -> reason.because(String.valueOf(ready.getMessage()))));
    }
}

package io.harvesterhci.vgpu.manager.pool;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import io.fabric8.kubernetes.api.model.Pod;
import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.kube.Amounts;
import io.harvesterhci.vgpu.kube.ObjectName;
import io.harvesterhci.vgpu.kube.PoolSpecs;
import io.harvesterhci.vgpu.kubevirt.DeviceRequests;
import io.harvesterhci.vgpu.kubevirt.Launchers;
import io.harvesterhci.vgpu.kubevirt.Lifecycle;
import io.harvesterhci.vgpu.kubevirt.PermitList;
import io.harvesterhci.vgpu.manager.Catalogue;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.model.Reclaimed;
import io.harvesterhci.vgpu.model.VmWish;
import io.harvesterhci.vgpu.model.pool.CardObstacles;
import io.harvesterhci.vgpu.model.pool.CardPlan;
import io.harvesterhci.vgpu.model.pool.Demand;
import io.harvesterhci.vgpu.model.pool.FleetPlan;
import io.harvesterhci.vgpu.model.pool.Obstacle;
import io.harvesterhci.vgpu.model.pool.Place;
import io.harvesterhci.vgpu.model.pool.PoolCard;
import io.harvesterhci.vgpu.model.pool.PoolPlanner;
import io.harvesterhci.vgpu.model.pool.Request;
import io.harvesterhci.vgpu.model.pool.Wait;
import io.harvesterhci.vgpu.model.pool.WaitReason;
import io.kubevirt.v1.VirtualMachineInstance;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** One look at the cluster, and the plan that follows from it. Manager, webhooks and command line share it. */
public final class Survey {
    private final Fleet fleet;
    private final Catalogue catalogue;
    private final Guests guests;
    private final Launches launches;
    private final Map<String, List<String>> bound;
    private final FleetPlan plan;

    /** Takes the test of whether a time has come, and what came of trying a VM on a node. */
    Survey(Fleet fleet, Predicate<Instant> reached, BiFunction<Request, String, Optional<Obstacle>> failures) {
        this(fleet, reached, failures, isBesideOldStock(fleet));
    }

    private Survey(
            Fleet fleet,
            Predicate<Instant> reached,
            BiFunction<Request, String, Optional<Obstacle>> failures,
            boolean keepsWarm) {
        this.fleet = fleet;
        catalogue = new Catalogue(fleet);
        guests = new Guests(fleet);
        launches = new Launches(fleet.pooling().pods().list(), catalogue);
        bound = launches.boundTypes();
        Scheduling scheduling =
                new Scheduling(fleet, catalogue, launches.waiting(), launches.bound(), failures, reached);
        plan = PoolPlanner.plan(
                PoolSpecs.allIn(fleet.pooling().pools()),
                new Cards(fleet, guests, reached).all(),
                new Demand(launches.requests(guests, scheduling::blockerOf), bound, scheduling, keepsWarm));
    }

    private static boolean isBesideOldStock(Fleet fleet) {
        return fleet.stock()
                .controller()
                .filter(stock -> stock.hasPods() && !stock.usesClaims())
                .isPresent();
    }

    /** A warm vGPU may be on any node, so a part of the fleet cannot tell whether one is missing. */
    public static FleetPlan planOf(Sample sample) {
        Fleet fleet = sample.fleet();
        return new Survey(
                        fleet,
                        time -> false,
                        (request, node) -> Optional.empty(),
                        sample.isWhole() && isBesideOldStock(fleet))
                .plan;
    }

    /** What the manager would do if these pools were applied, each in place of any of its name. */
    public static FleetPlan preview(Fleet fleet, List<VGPUPool> pools, Predicate<Instant> reached) {
        return new Survey(fleet.applying(pools), reached, (request, node) -> Optional.empty()).plan;
    }

    /** Whether some node could give a VM these vGPUs, if its pod could run anywhere and no other were waiting. */
    public static boolean couldServe(Fleet fleet, List<String> types) {
        return PoolPlanner.couldServe(
                PoolSpecs.allIn(fleet.pooling().pools()),
                new Cards(fleet, new Guests(fleet), time -> false).all(),
                new Request("", types, null, VmWish.NONE));
    }

    FleetPlan plan() {
        return plan;
    }

    Catalogue catalogue() {
        return catalogue;
    }

    Guests guests() {
        return guests;
    }

    /** The unfinished pods of VMs that have or want vGPUs. */
    List<Pod> launchers() {
        return Stream.concat(launches.bound().stream(), launches.unbound().stream())
                .filter(pod -> Launchers.vmName(pod).isPresent()
                        && Launchers.resourcesOf(pod).anyMatch(catalogue::isVgpu))
                .toList();
    }

    /** Whether the node has idle vGPUs for the request where it wants them. Its allocatable does not tell where. */
    boolean hasMade(String node, Request request) {
        List<String> left = new ArrayList<>(request.types());
        plan.cards().stream()
                .map(CardPlan::card)
                .filter(card -> card.node().name().equals(node)
                        && (card.site().nearNic() || !request.wish().nearNic()))
                .flatMap(card -> card.places().stream())
                .filter(place -> place.isFilled() && place.isInService() && !place.isHeld())
                .forEach(place -> left.remove(place.served()));
        return left.isEmpty();
    }

    /** Whether reclaimed VMs are being stopped there, which takes as long as their guests do. */
    boolean isMakingWayOn(String node) {
        return plan.cards().stream()
                .anyMatch(card -> card.card().node().name().equals(node)
                        && !card.recalls().isEmpty());
    }

    /** Whether that waits for a guest, and not for the agent, which closes the vGPU first and reports it idle. */
    boolean awaitsAGuestOn(String node) {
        return plan.cards().stream()
                .filter(card -> card.card().node().name().equals(node))
                .flatMap(card -> card.recalls().stream())
                .filter(place -> requireNonNull(place.lent()).closed() || place.isHeldBy(Place.Tenure.STOPPING))
                .flatMap(place -> Stream.ofNullable(requireNonNull(place.use()).holder()))
                .anyMatch(holder -> guests.podOf(holder).isPresent());
    }

    /** Whether the scheduler sees these vGPUs free on the node. */
    boolean offers(String name, List<String> types) {
        return fleet.nodes()
                .get(name)
                .filter(node -> types.stream()
                        .distinct()
                        .allMatch(type -> Amounts.allocatable(node, catalogue.resourceOf(type))
                                                .intValue()
                                        - boundOn(name, type)
                                >= Collections.frequency(types, type)))
                .isPresent();
    }

    /** The pods that were planned with and have no node. */
    List<Pod> unbound() {
        return launches.unbound();
    }

    /** How many vGPUs of a type the scheduler has given out on a node. */
    private int boundOn(String node, String type) {
        return Collections.frequency(bound.getOrDefault(node, List.of()), type);
    }

    ObjectName vmOf(Request request) {
        Pod pod = requireNonNull(launches.waiting().get(request.key()));
        return new ObjectName(
                pod.getMetadata().getNamespace(), Launchers.vmName(pod).orElseThrow());
    }

    /** Those that have a pod, in the order in which they are served, and then those that KubeVirt makes none for. */
    List<Waiter> waiters() {
        return Stream.concat(
                        plan.outcomes().stream()
                                .map(outcome -> new Waiter(
                                        vmOf(outcome.request()),
                                        outcome.request().types(),
                                        outcome.node(),
                                        outcome.why())),
                        fleet.permits().stream().flatMap(this::unpermitted))
                .toList();
    }

    private Stream<Waiter> unpermitted(PermitList permits) {
        return fleet.instances().list().stream()
                .filter(instance -> Lifecycle.waitsForPermit(instance) && !instance.isMarkedForDeletion())
                .sorted(comparing(instance -> ObjectName.of(instance).toString()))
                .flatMap(instance -> unpermitted(instance, permits).stream());
    }

    private Optional<Waiter> unpermitted(VirtualMachineInstance instance, PermitList permits) {
        List<String> resources = DeviceRequests.of(instance).stream()
                .filter(catalogue::isOursToServe)
                .toList();
        List<String> types = resources.stream().map(catalogue::typeOf).toList();
        return resources.stream()
                .filter(resource -> !permits.admits(resource))
                .findFirst()
                .map(resource -> new Waiter(ObjectName.of(instance), types, null, whyNotPermitted(resource)));
    }

    /** Enabling a vGPU of the type gets it permitted, so what stands in the way of that comes first. */
    private Wait whyNotPermitted(String resource) {
        String type = catalogue.typeOf(resource);
        Wait notPermitted = WaitReason.NOT_PERMITTED.because("KubeVirt does not permit " + resource
                + ", because no vGPU of that type is enabled and no VGPUPool makes it on demand.");
        if (Reclaimed.is(type)) {
            return WaitReason.NOT_LENT.because("No VGPUPool lends " + resource + ", so KubeVirt does not permit it.");
        }
        Map<String, List<PoolCard>> byNode = plan.cards().stream()
                .map(CardPlan::card)
                .filter(card -> CardObstacles.mayServe(card, type))
                .collect(groupingBy(card -> card.node().name()));
        SortedMap<String, List<Obstacle>> obstacles = new TreeMap<>();
        byNode.forEach((node, cards) ->
                CardObstacles.toEnabling(cards, type).ifPresent(obstacle -> obstacles.put(node, List.of(obstacle))));
        return obstacles.size() < byNode.size() ? notPermitted : Wait.of(List.of(type), obstacles);
    }
}

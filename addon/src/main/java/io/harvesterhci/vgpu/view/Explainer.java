package io.harvesterhci.vgpu.view;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.Pod;
import io.harvesterhci.vgpu.api.VGPUCapacity;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.kube.ObjectName;
import io.harvesterhci.vgpu.kubevirt.DeviceRequests;
import io.harvesterhci.vgpu.kubevirt.Launchers;
import io.harvesterhci.vgpu.kubevirt.Lifecycle;
import io.harvesterhci.vgpu.manager.Catalogue;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.manager.Holding;
import io.harvesterhci.vgpu.manager.pool.Eviction;
import io.harvesterhci.vgpu.model.Text;
import io.harvesterhci.vgpu.view.Explanation.State;
import io.kubevirt.v1.VirtualMachine;
import io.kubevirt.v1.VirtualMachineInstance;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Says where each VM stands. */
final class Explainer {
    /** A size and a series at the end, however they are spelt. The name of a whole card has none. */
    private static final Pattern VGPU_NAME =
            Pattern.compile("(?i)nvid.*[-_ .][0-9]{1,3}[abcq][a-z0-9]{0,5}([-_. ]?reclaim[a-z]*)?");

    private final Sight sight;
    private final Catalogue catalogue;
    private final VmAdvice advice;
    private final VmWaits waits;
    private final VmLosses losses;
    private final Map<ObjectName, VirtualMachine> vms;
    private final Map<ObjectName, VirtualMachineInstance> instances;
    private final Map<ObjectName, List<Holding>> held;
    private final Map<ObjectName, List<Event>> events;
    private final Map<ObjectName, List<Pod>> launchers;

    /** In the manager's order, and with an item for each type that a VM waits for. */
    private final Map<ObjectName, Map<String, VGPUCapacity.Waiter>> waiters = new LinkedHashMap<>();

    Explainer(Sight sight, Reader reader, Instant now) {
        this.sight = sight;
        Fleet fleet = sight.fleet();
        catalogue = new Catalogue(fleet);
        advice = new VmAdvice(reader, sight.has(VGPUNode.class, Sight.Gap.FORBIDDEN));
        waits = new VmWaits(catalogue, advice, now);
        losses = new VmLosses(sight, advice, now);
        vms = fleet.vms().list().stream().collect(toMap(ObjectName::of, vm -> vm));
        instances = fleet.instances().list().stream().collect(toMap(ObjectName::of, instance -> instance));
        held = Holding.allIn(fleet).stream()
                .filter(holding -> holding.vm().isPresent())
                .collect(groupingBy(holding -> holding.vm().orElseThrow()));
        events = sight.events().stream()
                .collect(groupingBy(event -> new ObjectName(
                        event.getMetadata().getNamespace(),
                        event.getInvolvedObject().getName())));
        launchers = fleet.pooling().pods().list().stream()
                .filter(pod -> Launchers.vmName(pod).isPresent() && !Launchers.isFinished(pod))
                .collect(groupingBy(pod -> new ObjectName(
                        pod.getMetadata().getNamespace(), Launchers.vmName(pod).orElseThrow())));
        Capacity.statusesIn(fleet)
                .forEach(status -> status.waiting()
                        .forEach(waiter -> waiters.computeIfAbsent(
                                        new ObjectName(waiter.namespace(), waiter.name()), key -> new LinkedHashMap<>())
                                .put(status.type(), waiter)));
    }

    static Optional<String> instancetypeOf(VirtualMachine vm) {
        return Optional.ofNullable(vm.getSpec())
                .map(spec -> spec.getInstancetype())
                .map(type -> requireNonNullElse(type.getName(), ""));
    }

    Optional<Explanation> explain(ObjectName name) {
        VmFacts vm = factsOf(name);
        if (vm.object().isEmpty()) {
            return Optional.empty();
        }
        VmStatus status = statusOf(vm);
        return Optional.of(new Explanation(
                name.toString(),
                status.state(),
                vm.resources(),
                status.message(),
                status.nextStep(),
                status.reason(),
                status.isProblem(),
                vm.slots()));
    }

    /** A VM that cannot get its vGPUs is a {@code NoVGPU}, as its Event is, whatever the cause. */
    Stream<Problem> findings() {
        return all().flatMap(vm -> {
            VmStatus status = statusOf(vm);
            Problem.Severity severity = status.severity();
            if (severity == null) {
                return Stream.empty();
            }
            String reason = requireNonNull(status.reason());
            boolean isUnserved = status.isProblem() && isWaiting(status) && !reason.equals(VmLosses.LOST);
            return Stream.of(Link.VMS.finding(
                    severity,
                    "VM " + vm.name(),
                    isUnserved ? "NoVGPU" : reason,
                    status.message(),
                    requireNonNull(status.nextStep())));
        });
    }

    List<WaitingVm> waiting() {
        List<WaitingVm> waiting = new ArrayList<>();
        all().forEach(vm -> {
            VmStatus status = statusOf(vm);
            if (isWaiting(status) && status.reason() != null) {
                countsOf(vm)
                        .forEach((type, count) -> waiting.add(new WaitingVm(
                                vm.name().namespace(),
                                vm.name().name(),
                                type,
                                count,
                                vm.waiter().map(VGPUCapacity.Waiter::node).orElse(null),
                                status.message(),
                                status.reason(),
                                status.nextStep())));
            }
        });
        return waiting;
    }

    private static boolean isWaiting(VmStatus status) {
        return status.state() == State.WAITING || status.state() == State.STARTING;
    }

    private Map<String, Integer> countsOf(VmFacts vm) {
        Map<String, Integer> counts = new LinkedHashMap<>();
        vm.resources().forEach(resource -> counts.merge(catalogue.typeOf(resource), 1, Integer::sum));
        if (counts.isEmpty()) {
            waiters.getOrDefault(vm.name(), Map.of()).forEach((type, waiter) -> counts.put(type, waiter.count()));
        }
        return counts;
    }

    private Stream<VmFacts> all() {
        return Stream.concat(
                        waiters.keySet().stream(),
                        Stream.concat(vms.keySet().stream(), instances.keySet().stream())
                                .sorted(comparing(ObjectName::toString)))
                .distinct()
                .map(this::factsOf)
                .filter(vm -> vm.object().isPresent() || !seesAllVms());
    }

    /** A manager that is down goes on listing VMs that have been deleted. */
    private boolean seesAllVms() {
        return sight.onlyNamespace().isEmpty()
                && sight.gapAmong(List.of(VirtualMachine.class, VirtualMachineInstance.class))
                        .isEmpty();
    }

    private VmFacts factsOf(ObjectName name) {
        Optional<VirtualMachine> vm = Optional.ofNullable(vms.get(name));
        Optional<VirtualMachineInstance> instance = Optional.ofNullable(instances.get(name));
        return new VmFacts(
                name,
                vm,
                instance,
                vgpusAmong(requestsOf(vm, instance)),
                held.getOrDefault(name, List.of()),
                waiters.getOrDefault(name, Map.of()).values().stream().findFirst(),
                events.getOrDefault(name, List.of()),
                launchers.getOrDefault(name, List.of()));
    }

    /** An instancetype may bring GPUs of its own, which show only in the instance. */
    private static List<String> requestsOf(Optional<VirtualMachine> vm, Optional<VirtualMachineInstance> instance) {
        boolean byInstance = instance.isPresent()
                && (vm.isEmpty() || instancetypeOf(vm.get()).isPresent());
        return byInstance
                ? DeviceRequests.of(instance.get())
                : vm.map(DeviceRequests::of).orElse(List.of());
    }

    private List<String> vgpusAmong(List<String> requests) {
        return requests.stream()
                .filter(resource -> catalogue.isVgpu(resource)
                        || VGPU_NAME.matcher(resource).matches()
                        || catalogue.correctionFor(resource).isPresent()
                        || catalogue.otherNameFor(resource).isPresent())
                .sorted()
                .toList();
    }

    private VmStatus statusOf(VmFacts vm) {
        if (vm.object().isEmpty()) {
            return waits.of(vm);
        }
        VirtualMachineInstance instance = vm.live().orElse(null);
        if (instance == null || instance.isMarkedForDeletion()) {
            return losses.withEarlierLoss(vm, ofStopped(vm));
        }
        List<String> started = vgpusAmong(DeviceRequests.of(instance));
        Optional<VmStatus> failure = started.isEmpty() ? Optional.empty() : losses.ofThisRun(vm);
        return failure.orElseGet(() -> losses.withEarlierLoss(vm, ofStarted(vm, instance, started)));
    }

    private VmStatus ofStarted(VmFacts vm, VirtualMachineInstance instance, List<String> started) {
        boolean holds = !DeviceRequests.heldBy(instance).isEmpty();
        if (!started.equals(vm.resources())) {
            String message = "Its vGPUs were edited after it had been started.";
            return holds || started.isEmpty()
                    ? VmStatus.plain(State.NEEDS_RESTART, message, advice.restart(vm))
                    : VmStatus.fault(
                            State.NEEDS_RESTART,
                            "NeedsRestart",
                            message + " It still waits for " + Text.some(started) + ".",
                            advice.restart(vm));
        }
        if (started.isEmpty()) {
            return ofNone(vm);
        }
        if (!holds) {
            VmStatus wait = waits.of(vm);
            return vm.vm()
                    .flatMap(Eviction::of)
                    .map(eviction -> wait.and(eviction.message()))
                    .orElse(wait);
        }
        Optional<String> node = Lifecycle.nodeOf(instance);
        VmStatus status = VmStatus.plain(
                State.HAS_VGPUS,
                "It has " + Text.some(vm.held().isEmpty() ? started : vm.slots())
                        + node.map(name -> " on node " + name).orElse("") + ".",
                null);
        return node.flatMap(sight::outageOf)
                .map(outage -> VmStatus.plain(State.HAS_VGPUS, status.message(), outage.nextStep())
                        .and(outage.message()))
                .or(() -> vm.lastEvent("NotNearRDMA").map(event -> status.and(event.getMessage())))
                .orElse(status);
    }

    private VmStatus ofNone(VmFacts vm) {
        List<String> others = requestsOf(vm.vm(), vm.instance());
        return VmStatus.plain(
                State.ASKS_FOR_NONE,
                "It asks for no vGPU."
                        + (others.isEmpty()
                                ? ""
                                : " " + Text.some(others)
                                        + (others.size() == 1 ? " is a whole device" : " are whole devices")
                                        + ", passed through by Harvester or KubeVirt and not by this add-on."),
                advice.addVgpu());
    }

    private VmStatus ofStopped(VmFacts facts) {
        VirtualMachine vm = facts.vm().orElse(null);
        if (facts.resources().isEmpty()
                && facts.vm().flatMap(Explainer::instancetypeOf).isEmpty()) {
            return ofNone(facts);
        }
        String stands = facts.live().isPresent() ? "It is stopping" : "It is not running";
        if (vm == null) {
            return VmStatus.plain(State.STOPPED, stands + ", and no VM owns it.", advice.restart(facts));
        }
        String strategy = Lifecycle.runStrategy(vm);
        Optional<Eviction> eviction = strategy.equals("Halted") ? Optional.empty() : Eviction.of(vm);
        if (eviction.isPresent()) {
            return VmStatus.evicted(eviction.get());
        }
        String message = stands + ", and its run strategy is " + strategy + ". A VM gets its vGPUs when it starts.";
        Optional<String> misspelling = waits.misspelling(facts);
        if (misspelling.isPresent()) {
            return VmStatus.plain(State.STOPPED, message, advice.correctDevice(facts))
                    .and(misspelling.get());
        }
        if (Lifecycle.startsAgain(vm, facts.instance())) {
            return VmStatus.plain(
                    State.STOPPED, message, "Wait: KubeVirt starts it again, after a pause if it has just failed.");
        }
        VmStatus stopped = VmStatus.plain(State.STOPPED, message, "Start it.");
        return strategy.equals("Halted")
                ? stopped
                : facts.lastEvent("StoppedByReboot")
                        .map(event -> stopped.and(event.getMessage()))
                        .orElse(stopped);
    }
}

package io.harvesterhci.vgpu.view;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.harvesterhci.vgpu.kube.ObjectName;
import io.harvesterhci.vgpu.kube.Store;
import io.harvesterhci.vgpu.kubevirt.DeviceRequests;
import io.harvesterhci.vgpu.kubevirt.Lifecycle;
import io.harvesterhci.vgpu.manager.Catalogue;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.manager.Holding;
import io.harvesterhci.vgpu.model.Text;
import io.kubevirt.v1.VirtualMachine;
import io.kubevirt.v1.VirtualMachineInstance;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says why a VM has no vGPU yet. A tenant sees only its own namespace, and gets the manager's word from an Event. */
public final class Explainer {
    private static final Set<String> OUR_EVENTS = Set.of("NoVGPU", "MakingVGPU");
    private static final String MAKE_ROOM =
            "Free or add a vGPU of that type, or ask for another. See kubectl vgpu types.";

    private final Fleet fleet;
    private final List<Event> events;
    private final Catalogue catalogue;

    private record Subject(ObjectName name, List<String> resources) {
        Explanation is(Explanation.State state, String message, @Nullable String nextStep) {
            return new Explanation(name.toString(), state, resources, Text.line(message), nextStep);
        }
    }

    /** Takes the Events about the VM. */
    public Explainer(Fleet fleet, List<Event> events) {
        this.fleet = fleet;
        this.events = events;
        catalogue = new Catalogue(fleet);
    }

    /** Empty if there is neither a VM nor an instance of that name. */
    public Optional<Explanation> explain(ObjectName name) {
        Optional<VirtualMachine> vm = find(fleet.vms(), name);
        Optional<VirtualMachineInstance> instance = find(fleet.instances(), name);
        Optional<VirtualMachineInstance> live = instance.filter(found -> !Lifecycle.hasEnded(found));
        // An instancetype may bring GPUs of its own, which show only in the instance.
        boolean typed = vm.map(VirtualMachine::getSpec)
                .map(spec -> spec.getInstancetype())
                .isPresent();
        if (typed && live.isEmpty()) {
            return vm.map(found -> ofStopped(new Subject(name, vgpusAmong(DeviceRequests.of(found))), vm));
        }
        return vm.filter(found -> !typed)
                .map(DeviceRequests::of)
                .or(() -> instance.map(DeviceRequests::of))
                .map(requests -> {
                    Subject subject = new Subject(name, vgpusAmong(requests));
                    if (live.filter(found ->
                                    !vgpusAmong(DeviceRequests.of(found)).equals(subject.resources()))
                            .isPresent()) {
                        return subject.is(
                                Explanation.State.NEEDS_RESTART,
                                "Its vGPUs were edited after it had been started.",
                                "Restart it.");
                    }
                    if (subject.resources().isEmpty()) {
                        return subject.is(
                                Explanation.State.ASKS_FOR_NONE,
                                "It asks for no vGPU.",
                                "Add a resource from kubectl vgpu types under its gpus.");
                    }
                    return live.map(found -> ofStarted(subject, found)).orElseGet(() -> ofStopped(subject, vm));
                });
    }

    /** Whatever is NVIDIA's, since a name that is misspelt need not look like a type. */
    private static List<String> vgpusAmong(List<String> requests) {
        return requests.stream()
                .filter(resource -> resource.toLowerCase(Locale.ROOT).contains("nvid"))
                .sorted()
                .toList();
    }

    private Explanation ofStopped(Subject subject, Optional<VirtualMachine> vm) {
        String strategy = vm.map(found -> ", and its run strategy is " + Lifecycle.runStrategy(found))
                .orElse("");
        return subject.is(
                Explanation.State.STOPPED,
                "It is not running" + strategy + ". A VM gets its vGPUs when it starts."
                        + misspelling(subject).map(text -> " " + text).orElse(""),
                "Start it.");
    }

    private Explanation ofStarted(Subject subject, VirtualMachineInstance instance) {
        if (!DeviceRequests.heldBy(instance).isEmpty()) {
            List<String> slots = Holding.allIn(fleet).stream()
                    .filter(held -> held.vm().equals(Optional.of(subject.name())))
                    .map(held -> held.slot() + " (" + held.vgpu().type() + ")")
                    .toList();
            return subject.is(
                    Explanation.State.HAS_VGPUS,
                    "It has " + Text.some(slots.isEmpty() ? subject.resources() : slots)
                            + Lifecycle.nodeOf(instance)
                                    .map(node -> " on node " + node)
                                    .orElse("") + ".",
                    null);
        }
        return misspelling(subject)
                .map(text -> subject.is(Explanation.State.WAITING, text, "Correct its deviceName, and restart it."))
                .or(() -> byManager(subject))
                .or(() -> byEvent(subject, instance))
                .or(() -> byKubeVirt(subject, instance))
                .orElseGet(() -> subject.is(
                        Explanation.State.STARTING,
                        "Nothing is known to hold it up. Its pod is being made or started.",
                        "If this lasts, describe its virt-launcher pod, and run kubectl vgpu doctor."));
    }

    private Optional<String> misspelling(Subject subject) {
        return subject.resources().stream()
                .flatMap(resource -> catalogue.correctionFor(resource).stream())
                .findFirst();
    }

    private Optional<Explanation> byManager(Subject subject) {
        return Overview.waitingIn(fleet).stream()
                .filter(vm -> new ObjectName(vm.namespace(), vm.name()).equals(subject.name()))
                .findFirst()
                .map(vm -> told(subject, vm.node() != null, vm.message()));
    }

    /** One from before this start is about an earlier wait. */
    private Optional<Explanation> byEvent(Subject subject, VirtualMachineInstance instance) {
        String started = requireNonNullElse(instance.getMetadata().getCreationTimestamp(), "");
        Function<Event, String> time =
                event -> requireNonNullElse(event.getMetadata().getCreationTimestamp(), "");
        return events.stream()
                .filter(event -> OUR_EVENTS.contains(String.valueOf(event.getReason()))
                        && time.apply(event).compareTo(started) >= 0)
                .max(comparing(time))
                .map(event -> told(subject, event.getReason().equals("MakingVGPU"), event.getMessage()));
    }

    private static Explanation told(Subject subject, boolean isComing, String message) {
        return isComing
                ? subject.is(Explanation.State.STARTING, message, "Wait a moment.")
                : subject.is(Explanation.State.WAITING, message, MAKE_ROOM);
    }

    private static Optional<Explanation> byKubeVirt(Subject subject, VirtualMachineInstance instance) {
        return Stream.ofNullable(instance.getStatus())
                .flatMap(status -> Stream.ofNullable(status.getConditions()))
                .flatMap(List::stream)
                .filter(condition ->
                        List.of("Synchronized", "PodScheduled").contains(String.valueOf(condition.getType())))
                .flatMap(condition -> Stream.ofNullable(condition.getMessage()))
                .findFirst()
                .map(message -> subject.is(
                        Explanation.State.WAITING,
                        "KubeVirt says: " + message,
                        "See kubectl vgpu types for what there is, and kubectl vgpu doctor for faults."));
    }

    private static <T extends HasMetadata> Optional<T> find(Store<T> objects, ObjectName name) {
        return objects.list().stream()
                .filter(object -> ObjectName.of(object).equals(name))
                .findFirst();
    }
}

package io.harvesterhci.vgpu.view;

import static java.util.Comparator.comparing;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.ValidatingWebhookConfiguration;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.harvesterhci.vgpu.api.VGPUCapacity;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.kube.ObjectName;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.model.Text;
import io.kubevirt.v1.KubeVirt;
import io.kubevirt.v1.VirtualMachine;
import io.kubevirt.v1.VirtualMachineInstance;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** All that is wrong with the cluster, for one reader. Doctor, status, why and the console show this and no other. */
public final class Findings {
    private final Sight sight;
    private final Reader reader;
    private final Instant now;
    private final Explainer explainer;
    private final List<Problem> all;

    private Findings(Sight sight, Reader reader, Instant now) {
        this.sight = sight;
        this.reader = reader;
        this.now = now;
        explainer = new Explainer(sight, reader, now);
        all = Stream.concat(
                        Arrays.stream(Link.values()).filter(this::canExamine).flatMap(this::examine),
                        Problems.reportedIn(sight, reader))
                .distinct()
                .sorted(comparing(Problem::severity).thenComparing(Problem::check))
                .toList();
    }

    public static Findings of(Sight sight, Reader reader, Instant now) {
        return new Findings(sight, reader, now);
    }

    public Sight sight() {
        return sight;
    }

    /** Faults first, and each kind in the order in which to mend it. */
    public List<Problem> problems() {
        return all.stream().filter(Problem::counts).toList();
    }

    /** What is normal and worth knowing. Those that say the same are one. */
    public List<Problem> notes() {
        Map<Problem, List<String>> subjects = new LinkedHashMap<>();
        for (Problem note : all) {
            if (!note.counts()) {
                String[] kindAndName = note.subject().split(" ", 2);
                subjects.computeIfAbsent(note.about(kindAndName[0]), key -> new ArrayList<>())
                        .add(kindAndName[kindAndName.length - 1]);
            }
        }
        return subjects.entrySet().stream()
                .map(same -> same.getKey().about(same.getKey().subject() + " " + Text.some(same.getValue())))
                .toList();
    }

    /** Each check that this reader's rights do not cover, and why. */
    public List<String> unchecked() {
        return Arrays.stream(Link.values())
                .flatMap(link -> whyUnchecked(link).map(cause -> link.title() + ": " + cause).stream())
                .toList();
    }

    public List<WaitingVm> waiting() {
        return explainer.waiting();
    }

    /** Empty if there is neither a VM nor an instance of that name. */
    public Optional<Explanation> explain(ObjectName vm) {
        return explainer.explain(vm);
    }

    Optional<String> whyUnchecked(Link link) {
        if (isSwitchedOff(link)) {
            return Optional.of("the add-on is off");
        }
        return gapIn(link).or(() -> switch (link) {
            case ADDON ->
                sight.has(Addon.class, Sight.Gap.FORBIDDEN) ? sight.gapAmong(List.of(Addon.class)) : Optional.empty();
            case VMS ->
                sight.gapAmong(List.of(
                                VGPUCapacity.class, VirtualMachineInstance.class, VirtualMachine.class, Pod.class))
                        .or(() -> sight.onlyNamespace().map(name -> "you see only those of namespace " + name));
            default -> Optional.empty();
        });
    }

    private boolean canExamine(Link link) {
        return !isSwitchedOff(link) && gapIn(link).isEmpty();
    }

    private boolean isSwitchedOff(Link link) {
        return link.compareTo(Link.ADDON) > 0
                && gapIn(Link.ADDON).isEmpty()
                && sight.installed().map(Installation::isAbsent).orElse(false);
    }

    private Optional<String> gapIn(Link link) {
        if (link == Link.KUBEVIRT && sight.has(KubeVirt.class, Sight.Gap.NO_SUCH_KIND)) {
            return Optional.empty();
        }
        return sight.gapAmong(
                switch (link) {
                    case KUBEVIRT -> List.of(KubeVirt.class);
                    case ADDON -> List.of(Deployment.class, DaemonSet.class);
                    case MANAGER -> List.of(Pod.class);
                    case WEBHOOKS -> List.of(ValidatingWebhookConfiguration.class);
                    case AGENTS -> List.of(Pod.class, Node.class);
                    case STOCK, KUBELET -> List.of(VGPUNode.class, Node.class);
                    case DRIVER, GPUS -> List.of(VGPUNode.class);
                    case PERMITS -> List.of(VGPUNode.class, KubeVirt.class);
                    case POOLS -> List.of(VGPUPool.class);
                    case VMS -> List.<Class<?>>of();
                });
    }

    /** What no agent and no manager reports, as when it is down itself. */
    private Stream<Problem> examine(Link link) {
        Fleet fleet = sight.fleet();
        Stream<Installation> installed = sight.installed().stream();
        return switch (link) {
            case KUBEVIRT ->
                Stream.concat(
                        CrossChecks.kubeVirt(fleet, sight.installed().flatMap(Installation::kubeVirtName)),
                        KubeVirtMdevs.in(fleet));
            case ADDON ->
                Stream.concat(sight.addonFindings(reader, now).stream(), installed.flatMap(Installation::ofAddon));
            case MANAGER -> installed.flatMap(Installation::ofManager);
            case WEBHOOKS -> installed.flatMap(Installation::ofWebhooks);
            case STOCK -> Handovers.in(sight);
            case AGENTS -> installed.flatMap(parts -> parts.ofAgents(fleet));
            case GPUS -> Stream.concat(CrossChecks.anyGpu(fleet, reader), CrossChecks.strays(fleet));
            case PERMITS -> CrossChecks.permits(fleet);
            case KUBELET -> CrossChecks.allocatable(sight, now);
            case VMS -> Stream.concat(explainer.findings(), CrossChecks.drains(fleet));
            case DRIVER, POOLS -> Stream.empty();
        };
    }
}

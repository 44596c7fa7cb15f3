package io.harvesterhci.vgpu.cluster.doctor.vm;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Event;
import io.harvesterhci.vgpu.api.VGPUCapacity;
import io.harvesterhci.vgpu.cluster.cache.TypeCatalogue;
import io.harvesterhci.vgpu.cluster.doctor.finding.ClusterFinding.Severity;
import io.harvesterhci.vgpu.cluster.doctor.finding.GracePeriod;
import io.harvesterhci.vgpu.cluster.doctor.vm.VmExplanation.State;
import io.harvesterhci.vgpu.core.gpu.type.Tier;
import io.harvesterhci.vgpu.core.pool.model.VmWait;
import io.harvesterhci.vgpu.core.pool.model.WaitReason;
import io.kubevirt.v1.VirtualMachineInstance;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Says why an instance has not got its vGPUs. A tenant gets the manager's explanation from an Event. */
record VmWaits(TypeCatalogue catalogue, VmAdvice advice, Instant now) {
    /** In this time scheduler and manager have had their first look at a new pod. */
    private static final Duration FIRST_LOOK = Duration.ofSeconds(10);

    /** A wait that should end by itself is a finding after this. Evicted guests may take minutes to shut down. */
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(10);

    private static final Set<WaitReason> STARTING = Set.of(
            WaitReason.MAKING_VGPU, WaitReason.MAKING_WAY, WaitReason.NOT_SCHEDULED_YET, WaitReason.SCHEDULING_GATED);

    private static final Pattern OVER_QUOTA =
            Pattern.compile("exceeded quota: ([^,]+), requested: (.*), used: (.*), limited: (.*)");

    private static final Pattern NOT_PERMITTED = Pattern.compile("(\\S+) is not permitted in permittedHostDevices");

    VmStatus of(VmSnapshot vm) {
        Optional<String> kubeVirt = kubeVirtMessageOf(vm);
        return misspelling(vm)
                .map(text -> VmStatus.fault(State.WAITING, "UnknownResource", text, advice.correctDevice(vm)))
                .or(() -> kubeVirt.flatMap(this::overQuota))
                .or(() -> vm.waiter().map(waiter -> byManager(vm, waiter)))
                .or(() -> vm.lastEvent("NoVGPU", "MakingVGPU").flatMap(event -> byEvent(vm, event)))
                .or(() -> kubeVirt.map(words -> byKubeVirt(vm, words)))
                .orElseGet(this::starting);
    }

    /** The manager explains only waits for vGPUs. */
    VmStatus withoutVgpus(VmSnapshot vm) {
        return kubeVirtMessageOf(vm)
                .map(words -> overQuota(words).orElseGet(() -> inKubeVirtsWords(vm, words)))
                .orElseGet(this::starting);
    }

    private VmStatus starting() {
        return VmStatus.plain(
                State.STARTING,
                "Nothing is known to hold it up. Its pod is being made or started.",
                "If this lasts, read the Events of its virt-launcher pod, and " + advice.lookFurther());
    }

    Optional<String> misspelling(VmSnapshot vm) {
        return vm.resources().stream()
                .flatMap(resource ->
                        catalogue.correctionFor(resource).or(() -> catalogue.otherNameFor(resource)).stream())
                .findFirst();
    }

    private Optional<VmStatus> overQuota(String words) {
        Matcher parts = OVER_QUOTA.matcher(words);
        if (!parts.find()) {
            return Optional.empty();
        }
        String message = "The ResourceQuota %s of its namespace allows %s. In use are %s, and it asks for %s."
                .formatted(parts.group(1), amounts(parts.group(4)), amounts(parts.group(3)), amounts(parts.group(2)));
        return Optional.of(VmStatus.fault(State.WAITING, "OverQuota", message, advice.raiseQuota(parts.group(1))));
    }

    /** The API server writes {@code requests.cpu=2,requests.memory=1Gi}. */
    private static String amounts(String list) {
        return list.replaceAll("(?:requests\\.)?([^=,]+)=([^,]+)", "$2 of $1").replace(",", " and ");
    }

    private VmStatus byManager(VmSnapshot vm, VGPUCapacity.Waiter waiter) {
        WaitReason reason = Optional.ofNullable(waiter.reason())
                .flatMap(WaitReason::ofCode)
                .orElse(waiter.node() == null ? WaitReason.UNSCHEDULABLE : WaitReason.MAKING_VGPU);
        String nextStep = requireNonNullElse(waiter.nextStep(), "Remove the cause that is named.");
        return statusOf(vm, new VmWait(reason, requireNonNullElse(waiter.message(), ""), nextStep));
    }

    /** An Event outlasts its wait, which is over once the pod has a node. */
    private Optional<VmStatus> byEvent(VmSnapshot vm, Event event) {
        if (vm.launchers().stream().anyMatch(pod -> pod.getSpec().getNodeName() != null)) {
            return Optional.empty();
        }
        String text = String.valueOf(event.getMessage());
        return (event.getReason().equals("MakingVGPU")
                        ? Optional.of(WaitReason.MAKING_VGPU.because(text))
                        : VmWait.ofEventText(text))
                .map(wait -> statusOf(vm, wait));
    }

    private VmStatus statusOf(VmSnapshot vm, VmWait wait) {
        // A reclaimed VM may have waited for days before its vGPU is made.
        boolean lasts = vm.resources().stream().noneMatch(resource -> Tier.ofName(resource) == Tier.RECLAIMED)
                && vm.startTime() != null
                && !GracePeriod.isWithin(vm.startTime(), LONGEST_WAIT, now);
        Severity severity = switch (wait.reason().severity()) {
            case SETTLED -> Severity.NOTE;
            case WAITING -> lasts ? Severity.WAITING : Severity.NOTE;
            case FAULT -> Severity.FAULT;
        };
        return new VmStatus(
                STARTING.contains(wait.reason()) ? State.STARTING : State.WAITING,
                wait.message(),
                advice.after(wait),
                wait.reason().code(),
                severity);
    }

    private VmStatus byKubeVirt(VmSnapshot vm, String words) {
        Matcher refused = NOT_PERMITTED.matcher(words);
        if (refused.find()) {
            String message = "KubeVirt does not permit " + refused.group(1) + ", and no enabled GPU serves a vGPU of"
                    + " that name. Names are case-sensitive.";
            return new VmStatus(
                    State.WAITING, message, advice.correctDevice(vm), WaitReason.NOT_PERMITTED.code(), severityOf(vm));
        }
        return inKubeVirtsWords(vm, words);
    }

    private VmStatus inKubeVirtsWords(VmSnapshot vm, String words) {
        String nextStep = "Remove that cause, or " + advice.lookFurther();
        return new VmStatus(
                State.WAITING, "KubeVirt says: " + words, nextStep, WaitReason.UNSCHEDULABLE.code(), severityOf(vm));
    }

    private Severity severityOf(VmSnapshot vm) {
        return GracePeriod.isWithin(vm.startTime(), FIRST_LOOK, now) ? Severity.NOTE : Severity.FAULT;
    }

    static Optional<String> kubeVirtMessageOf(VmSnapshot vm) {
        return vm.live().map(VirtualMachineInstance::getStatus).stream()
                .flatMap(status -> Stream.ofNullable(status.getConditions()))
                .flatMap(List::stream)
                .filter(condition ->
                        List.of("Synchronized", "PodScheduled").contains(String.valueOf(condition.getType())))
                .flatMap(condition -> Stream.ofNullable(condition.getMessage()))
                .findFirst();
    }
}

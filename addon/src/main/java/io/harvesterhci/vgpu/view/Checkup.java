package io.harvesterhci.vgpu.view;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.ValidatingWebhookConfiguration;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.harvesterhci.vgpu.api.VGPUCapacity;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.manager.Fleet;
import io.kubevirt.v1.KubeVirt;
import io.kubevirt.v1.VirtualMachineInstance;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The output of {@code vgpu doctor}: each link of the chain, and what is wrong with it. */
public record Checkup(List<Check> checks, List<Problem> findings) {
    /** One link. {@code skipped} says why it could not be checked in full. */
    public record Check(Link name, boolean passed, @Nullable String skipped) {}

    public static Checkup of(Sight sight, Installation installed) {
        List<Problem> reported = Problems.in(sight.fleet());
        List<Check> checks = new ArrayList<>();
        List<Problem> findings = new ArrayList<>();
        for (Link link : Link.values()) {
            Optional<String> skipped = whySkipped(link, sight, installed);
            List<Problem> found = Stream.concat(
                            skipped.isEmpty() ? examine(link, sight, installed) : Stream.empty(),
                            reported.stream().filter(problem -> problem.check() == link))
                    .toList();
            checks.add(new Check(link, found.isEmpty() && skipped.isEmpty(), skipped.orElse(null)));
            findings.addAll(found);
        }
        return new Checkup(checks, findings);
    }

    private static Optional<String> whySkipped(Link link, Sight sight, Installation installed) {
        if (link == Link.KUBEVIRT && sight.has(KubeVirt.class, Sight.Gap.NO_SUCH_KIND)) {
            return Optional.empty();
        }
        boolean isOff =
                installed.isAbsent() && sight.gapAmong(needsOf(Link.ADDON)).isEmpty();
        return isOff && link.compareTo(Link.ADDON) > 0
                ? Optional.of("the add-on is off")
                : sight.gapAmong(needsOf(link));
    }

    private static List<Class<?>> needsOf(Link link) {
        return switch (link) {
            case KUBEVIRT -> List.of(KubeVirt.class);
            case ADDON -> List.of(Deployment.class, DaemonSet.class);
            case MANAGER -> List.of(Pod.class);
            case WEBHOOKS -> List.of(ValidatingWebhookConfiguration.class);
            case AGENTS -> List.of(Pod.class, Node.class);
            case STOCK, KUBELET -> List.of(VGPUNode.class, Node.class);
            case DRIVER, GPUS -> List.of(VGPUNode.class);
            case PERMITS -> List.of(VGPUNode.class, KubeVirt.class);
            case POOLS -> List.of(VGPUPool.class);
            case VMS -> List.of(VGPUCapacity.class, VirtualMachineInstance.class);
        };
    }

    /** What no agent and no manager reports, as when it is down itself. */
    private static Stream<Problem> examine(Link link, Sight sight, Installation installed) {
        Fleet fleet = sight.fleet();
        return switch (link) {
            case KUBEVIRT -> CrossChecks.kubeVirt(fleet, installed.kubeVirtName());
            case ADDON -> installed.ofAddon();
            case MANAGER -> installed.ofManager();
            case WEBHOOKS -> installed.ofWebhooks();
            case STOCK -> CrossChecks.handovers(fleet);
            case AGENTS -> installed.ofAgents(fleet);
            case GPUS -> CrossChecks.anyGpu(fleet);
            case PERMITS -> CrossChecks.permits(fleet);
            case KUBELET -> CrossChecks.allocatable(fleet);
            case VMS -> CrossChecks.vms(fleet);
            case DRIVER, POOLS -> Stream.empty();
        };
    }
}

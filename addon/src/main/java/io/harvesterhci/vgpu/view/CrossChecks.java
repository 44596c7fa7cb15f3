package io.harvesterhci.vgpu.view;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.MigConfiguration;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.VGPUNode.GpuEntry;
import io.harvesterhci.vgpu.kube.Amounts;
import io.harvesterhci.vgpu.kube.Metadata;
import io.harvesterhci.vgpu.kube.NodeChoice;
import io.harvesterhci.vgpu.kube.ObjectName;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.manager.Holding;
import io.harvesterhci.vgpu.model.Names;
import io.harvesterhci.vgpu.model.Reason;
import io.harvesterhci.vgpu.model.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Holds what the agents report against KubeVirt and the Nodes. */
final class CrossChecks {
    /** A kubelet tells of new vGPUs with its next status, within 10 s. */
    private static final Duration KUBELET_TIME = Duration.ofSeconds(20);

    private CrossChecks() {}

    static Stream<Problem> kubeVirt(Fleet fleet, Optional<String> wanted) {
        List<String> found = fleet.kubeVirt().list().stream()
                .map(object -> ObjectName.of(object).toString())
                .toList();
        if (found.isEmpty()) {
            return Stream.of(Link.KUBEVIRT.fault(
                    "KubeVirt",
                    Reason.NO_KUBEVIRT.code(),
                    "The cluster has no KubeVirt object.",
                    "Install KubeVirt, or choose another context."));
        }
        return wanted.filter(name -> !found.contains(name)).stream()
                .map(name -> Link.KUBEVIRT.fault(
                        "KubeVirt " + name,
                        Reason.NO_KUBEVIRT.code(),
                        "The add-on looks for this object, and the cluster has " + Text.some(found) + ".",
                        "Set the add-on's kubevirt.namespace and kubevirt.name to that."));
    }

    static Stream<Problem> anyGpu(Fleet fleet, Reader reader) {
        return fleet.reportedGpus().anyMatch(gpu -> gpu.name() != null)
                ? Stream.empty()
                : Stream.of(Link.GPUS.fault(
                        "Cluster",
                        Reason.NO_GPUS.code(),
                        "No agent reports a GPU that can be shared.",
                        "See " + reader.choose("kubectl vgpu status", "the overview")
                                + " for the cards that were found, and check agent.hostRoot."));
    }

    /** An object that stands for no card is in no report. */
    static Stream<Problem> strays(Fleet fleet) {
        Stream<SRIOVGPUDevice> gpus = Overview.sorted(fleet.gpus())
                .filter(gpu -> Names.addressOf(requireNonNullElse(gpu.getSpec().nodeName(), ""), Metadata.nameOf(gpu))
                                .isEmpty()
                        && fleet.reportedGpus()
                                .noneMatch(card -> Metadata.nameOf(gpu).equals(card.name())));
        Stream<MigConfiguration> layouts = Overview.sorted(fleet.layouts())
                .filter(layout -> layout.getSpec().enabled()
                        && fleet.gpus().get(Metadata.nameOf(layout)).isEmpty());
        return Stream.<HasMetadata>concat(gpus, layouts)
                .map(object -> Link.GPUS.fault(
                        object.getKind() + " " + Metadata.nameOf(object),
                        Reason.INVALID_SPEC.code(),
                        "Its name is that of no GPU, so it has no effect.",
                        "Edit the object that is named after the GPU, and run kubectl delete " + object.getPlural()
                                + " " + Metadata.nameOf(object)));
    }

    static Stream<Problem> permits(Fleet fleet) {
        return fleet.permits().stream()
                .flatMap(list -> fleet.reportedGpus()
                        .flatMap(gpu -> servedBy(gpu, slot -> true))
                        .distinct()
                        .sorted()
                        .filter(resource -> !list.admits(resource))
                        .map(resource -> Link.PERMITS.fault(
                                resource,
                                "NotPermitted",
                                "A node serves it, and KubeVirt's permittedHostDevices lacks it.",
                                "The manager puts it back. Check its pods, and let no other tool own that list.")));
    }

    static Stream<Problem> allocatable(Sight sight, Instant now) {
        Fleet fleet = sight.fleet();
        Predicate<VGPUNode.SlotEntry> isDue = slot -> !Ages.isWithin(
                slot.ready().map(Condition::getLastTransitionTime).orElse(null), KUBELET_TIME, now);
        return Overview.sorted(fleet.nodes())
                .filter(node -> sight.whyStale(Metadata.nameOf(node)).isEmpty())
                .flatMap(node -> fleet.gpusOn(Metadata.nameOf(node)).stream()
                        .flatMap(gpu -> servedBy(gpu, isDue))
                        .collect(groupingBy(resource -> resource, TreeMap::new, counting()))
                        .entrySet()
                        .stream()
                        .flatMap(served -> shortfall(node, served.getKey(), served.getValue()).stream()));
    }

    /** A cordon need not be for a drain, so this is a note. */
    static Stream<Problem> drains(Fleet fleet) {
        return Overview.sorted(fleet.nodes()).filter(NodeChoice::isCordoned).flatMap(node -> {
            List<Holding> held = Holding.on(fleet, Metadata.nameOf(node));
            return held.isEmpty()
                    ? Stream.empty()
                    : Stream.of(Link.VMS.finding(
                            Problem.Severity.NOTE,
                            "Node " + Metadata.nameOf(node),
                            "PinnedByVMs",
                            "It is cordoned, and these hold its vGPUs and cannot be moved: " + Holding.holdersOf(held)
                                    + ".",
                            "Stop them before it is drained or upgraded."));
        });
    }

    private static Optional<Problem> shortfall(Node node, String resource, long served) {
        long allocatable = Amounts.allocatable(node, resource).longValue();
        return allocatable >= served
                ? Optional.empty()
                : Optional.of(Link.KUBELET.fault(
                        "Node " + Metadata.nameOf(node),
                        "NotAllocatable",
                        "Its agent reports " + served + " of " + resource + ", and the scheduler sees " + allocatable
                                + ".",
                        "Check the node's kubelet and agent."));
    }

    /** The resource of each vGPU that a VM should be able to get. */
    private static Stream<String> servedBy(GpuEntry gpu, Predicate<VGPUNode.SlotEntry> among) {
        return gpu.slots().stream()
                .filter(among)
                .filter(slot -> slot.ready()
                        .filter(ready -> Reason.READY.code().equals(ready.getReason()))
                        .isPresent())
                .flatMap(slot -> Stream.ofNullable(slot.vgpu()))
                .filter(vgpu -> vgpu.inService() && !vgpu.leaving())
                .map(VGPUNode.VgpuEntry::resourceName);
    }
}

package io.harvesterhci.vgpu.view;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.VGPUNode.GpuEntry;
import io.harvesterhci.vgpu.kube.Amounts;
import io.harvesterhci.vgpu.kube.Metadata;
import io.harvesterhci.vgpu.kube.ObjectName;
import io.harvesterhci.vgpu.kube.Stock;
import io.harvesterhci.vgpu.kubevirt.DeviceRequests;
import io.harvesterhci.vgpu.kubevirt.Lifecycle;
import io.harvesterhci.vgpu.manager.Catalogue;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.model.Reason;
import io.harvesterhci.vgpu.model.Text;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Holds what the agents report against KubeVirt, the Nodes and the VMs. */
final class CrossChecks {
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

    static Stream<Problem> handovers(Fleet fleet) {
        return Overview.sorted(fleet.nodes())
                .filter(node ->
                        Stock.HANDING_BACK.equals(node.getMetadata().getLabels().get(Keys.OWNED_LABEL)))
                .map(node -> Link.STOCK.fault(
                        "Node " + Metadata.nameOf(node),
                        "HandingBack",
                        "It is on its way back to pcidevices-controller, and neither that nor the add-on serves it.",
                        "If this lasts, the Node's Events say what is waited for."));
    }

    static Stream<Problem> anyGpu(Fleet fleet) {
        return fleet.reportedGpus().anyMatch(gpu -> gpu.name() != null)
                ? Stream.empty()
                : Stream.of(Link.GPUS.fault(
                        "Cluster",
                        Reason.NO_GPUS.code(),
                        "No agent reports a GPU that can be shared.",
                        "See kubectl vgpu status for the cards that were found, and check agent.hostRoot."));
    }

    static Stream<Problem> permits(Fleet fleet) {
        return fleet.permits().stream()
                .flatMap(list -> fleet.reportedGpus()
                        .flatMap(CrossChecks::servedBy)
                        .distinct()
                        .sorted()
                        .filter(resource -> !list.admits(resource))
                        .map(resource -> Link.PERMITS.fault(
                                resource,
                                "NotPermitted",
                                "A node serves it, and KubeVirt's permittedHostDevices lacks it.",
                                "The manager puts it back. Check its pods, and let no other tool own that list.")));
    }

    static Stream<Problem> allocatable(Fleet fleet) {
        return Overview.sorted(fleet.nodes())
                .filter(node -> fleet.isReady(Metadata.nameOf(node)))
                .flatMap(node -> fleet.gpusOn(Metadata.nameOf(node)).stream()
                        .flatMap(CrossChecks::servedBy)
                        .collect(groupingBy(resource -> resource, TreeMap::new, counting()))
                        .entrySet()
                        .stream()
                        .flatMap(served -> shortfall(node, served.getKey(), served.getValue()).stream()));
    }

    static Stream<Problem> vms(Fleet fleet) {
        Catalogue catalogue = new Catalogue(fleet);
        Stream<ObjectName> unserved = Overview.waitingIn(fleet).stream()
                .filter(vm -> vm.node() == null)
                .map(vm -> new ObjectName(vm.namespace(), vm.name()));
        Stream<ObjectName> unpermitted = Overview.sorted(fleet.instances())
                .filter(instance -> Lifecycle.waitsForPermit(instance)
                        && DeviceRequests.of(instance).stream().anyMatch(catalogue::isOursToServe))
                .map(ObjectName::of);
        Explainer explainer = new Explainer(fleet, List.of());
        return Stream.concat(unserved, unpermitted)
                .distinct()
                .flatMap(vm -> explainer.explain(vm).stream())
                .filter(why -> why.state() == Explanation.State.WAITING)
                .map(why -> Link.VMS.fault("VM " + why.vm(), "NoVGPU", why.message(), requireNonNull(why.nextStep())));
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
                        "A kubelet tells of new vGPUs within 10 s. If this lasts, check it and the node's agent."));
    }

    /** The resource of each vGPU that a VM should be able to get. */
    private static Stream<String> servedBy(GpuEntry gpu) {
        return gpu.slots().stream()
                .filter(slot -> slot.ready()
                        .filter(ready -> Reason.READY.code().equals(ready.getReason()))
                        .isPresent())
                .flatMap(slot -> Stream.ofNullable(slot.vgpu()))
                .filter(vgpu -> vgpu.inService() && !vgpu.leaving())
                .map(VGPUNode.VgpuEntry::resourceName);
    }
}

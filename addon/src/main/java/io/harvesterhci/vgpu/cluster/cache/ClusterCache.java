package io.harvesterhci.vgpu.cluster.cache;

import static java.util.stream.Collectors.toSet;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.readiness.Readiness;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.MigConfiguration;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.cluster.pcidevices.Coexistence;
import io.harvesterhci.vgpu.cluster.pcidevices.NodeOwnership;
import io.harvesterhci.vgpu.cluster.pcidevices.PciDevicesObjects;
import io.harvesterhci.vgpu.core.gpu.naming.Names;
import io.harvesterhci.vgpu.core.gpu.type.ServedType;
import io.harvesterhci.vgpu.kube.convert.PoolSpecs;
import io.harvesterhci.vgpu.kube.convert.Reports;
import io.harvesterhci.vgpu.kube.reconcile.Store;
import io.harvesterhci.vgpu.kubevirt.PermitList;
import io.kubevirt.v1.KubeVirt;
import io.kubevirt.v1.VirtualMachine;
import io.kubevirt.v1.VirtualMachineInstance;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The manager's view of the whole cluster.
 *
 * @param kubeVirt the one KubeVirt object, if it exists
 * @param agents their pods
 */
public record ClusterCache(
        Store<VGPUNode> reports,
        Store<SRIOVGPUDevice> gpus,
        Store<VGPUDevice> slots,
        Store<VirtualMachine> vms,
        Store<VirtualMachineInstance> instances,
        Store<MigConfiguration> layouts,
        Store<Node> nodes,
        Store<KubeVirt> kubeVirt,
        Store<Pod> agents,
        PciDevicesObjects pciDevices,
        PoolObjects pools) {

    public ClusterCache with(
            Store<SRIOVGPUDevice> newGpus, Store<VGPUDevice> newSlots, Store<MigConfiguration> newLayouts) {
        return new ClusterCache(
                reports, newGpus, newSlots, vms, instances, newLayouts, nodes, kubeVirt, agents, pciDevices, pools);
    }

    public ClusterCache withPools(Store<VGPUPool> others) {
        PoolObjects objects = new PoolObjects(others, pools.capacities(), pools.pods(), pools.storage());
        return new ClusterCache(
                reports, gpus, slots, vms, instances, layouts, nodes, kubeVirt, agents, pciDevices, objects);
    }

    /** With these pools applied, each in place of any of its name. */
    public ClusterCache applying(List<VGPUPool> pools) {
        return withPools(Store.of(pools).and(this.pools.pools()));
    }

    /** The types that a GPU's pool makes on demand. Reclaimed ones need a GPU that reports its sharing. */
    public List<ServedType> onDemandTypesOf(VGPUNode.GpuEntry gpu) {
        return Optional.ofNullable(gpu.name())
                .flatMap(gpus::get)
                .flatMap(SRIOVGPUDevice::poolName)
                .flatMap(pools.pools()::get)
                .map(pool -> PoolSpecs.of(pool).onDemandAmong(gpu.supportedTypes(), gpu.sharing() != null))
                .orElse(List.of());
    }

    public Coexistence coexistence() {
        return new Coexistence(nodes, reports, pciDevices.daemonSets());
    }

    public NodeOwnership ownershipOf(@Nullable String node) {
        return coexistence().ownershipOf(node);
    }

    /** Whether the node is ours, and its agent acts on claims and NICs. */
    public boolean servesPassthrough(@Nullable String node) {
        return node != null
                && ownershipOf(node).isOwner()
                && reports.get(node)
                        .filter(report -> report.hasFeature(VGPUNode.PASSTHROUGH))
                        .isPresent();
    }

    public List<VGPUNode.GpuEntry> gpusOn(String node) {
        return reports.get(node).map(VGPUNode::reportedGpus).orElse(List.of());
    }

    /** The VGPUDevices of the SRIOVGPUDevice of this name. */
    public Stream<VGPUDevice> slotsOf(String gpu) {
        String parent = Names.labelValue(gpu);
        return slots.list().stream()
                .filter(slot -> parent.equals(slot.getMetadata().getLabels().get(Keys.PARENT_LABEL)));
    }

    /** An agent that cannot ask the kubelet knows that a vGPU is held, and not by whom. */
    public boolean hasUnknownHolderOn(String node) {
        return gpusOn(node).stream()
                .flatMap(VGPUNode.GpuEntry::vgpus)
                .anyMatch(vgpu -> vgpu.used() && vgpu.holder() == null);
    }

    public Stream<VGPUNode.GpuEntry> reportedGpus() {
        return reports.list().stream().flatMap(report -> report.reportedGpus().stream());
    }

    /** Whether any agent has a feature on. The chart switches all alike. */
    public boolean hasFeature(String feature) {
        return reports.list().stream().anyMatch(report -> report.hasFeature(feature));
    }

    public Optional<PermitList> permits() {
        return kubeVirt.list().stream().findFirst().map(PermitList::new);
    }

    /** Reads every report, so keep the result for as long as the pass or request lasts. */
    public TypeCatalogue typeCatalogue() {
        return new TypeCatalogue(reportedGpus(), nodes, permits(), pciDevices);
    }

    public boolean isReady(String node) {
        return nodes.get(node).filter(Readiness::isNodeReady).isPresent();
    }

    /** False for a node that is deleted, and for a reader who may not see Nodes. */
    public boolean isDown(String node) {
        return nodes.get(node).isPresent() && !isReady(node);
    }

    /** False while the node's report is from an earlier boot, so that all that it says of vGPUs is over. */
    public boolean isCurrent(String node) {
        Optional<String> reported = reports.get(node).map(VGPUNode::getStatus).map(VGPUNode.Status::bootId);
        Optional<String> actual = nodes.get(node).flatMap(Reports::bootOf);
        return reported.isEmpty() || actual.isEmpty() || reported.equals(actual);
    }

    public Set<String> nodesWithAgent(Predicate<Pod> wanted) {
        return agents.list().stream()
                .filter(wanted)
                .map(pod -> pod.getSpec().getNodeName())
                .collect(toSet());
    }
}

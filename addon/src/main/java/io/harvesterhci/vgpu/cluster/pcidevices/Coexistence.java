package io.harvesterhci.vgpu.cluster.pcidevices;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.core.common.NodeRole;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.pcidevices.PciDevicesDaemonSet;
import io.harvesterhci.vgpu.kube.pcidevices.TakeOverStage;
import io.harvesterhci.vgpu.kube.reconcile.Store;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How the cluster is shared with Harvester's own controller, pcidevices. Manager, admission and doctor ask here, and
 * read no label, DaemonSet or role themselves.
 *
 * @param daemonSets those of pcidevices
 */
public record Coexistence(Store<Node> nodes, Store<VGPUNode> reports, Store<DaemonSet> daemonSets) {
    /** The name may come from a spec, and so be missing or of no node. */
    public NodeOwnership ownershipOf(@Nullable String name) {
        Optional<String> known = Optional.ofNullable(name);
        Node node = known.flatMap(nodes::get).orElse(null);
        return node == null
                ? new NodeOwnership(known.flatMap(this::reportedRoleOf), false, TakeOverStage.NOT_TAKEN)
                : ownershipOf(node);
    }

    /** By this version of the Node. */
    public NodeOwnership ownershipOf(Node node) {
        return new NodeOwnership(
                reportedRoleOf(Metadata.nameOf(node)),
                PciDevicesDaemonSet.whyDueOn(node, daemonSets).isPresent(),
                TakeOverStage.of(node));
    }

    /** The names of the nodes that pcidevices is to stay off, in order. */
    public List<String> takenNodes() {
        return nodes.list().stream()
                .filter(node -> TakeOverStage.of(node).keepsPciDevicesOff())
                .map(Metadata::nameOf)
                .sorted()
                .toList();
    }

    public boolean isPciDevicesInstalled() {
        return controller().isPresent();
    }

    /** Without a pod, its webhooks admit everything and nothing removes its finalizers. */
    public boolean hasPciDevicesPods() {
        return daemonSets.list().stream().map(PciDevicesDaemonSet::new).anyMatch(PciDevicesDaemonSet::hasPods);
    }

    /** Whether it is installed and expects a PCIDeviceClaim for each vGPU, as it does from 1.8. */
    public boolean usesClaims() {
        return controller().filter(PciDevicesDaemonSet::usesClaims).isPresent();
    }

    /** Whether it is installed and its DaemonSet has our affinity. */
    public boolean avoidsTakenNodes() {
        return controller().stream()
                .anyMatch(found -> found.affinityOffOurNodes().isEmpty());
    }

    /** The pcidevices that serves this node, or will once it is handed back. */
    public Optional<PciDevicesDaemonSet> successorOn(Node node) {
        return controller().filter(found -> found.wouldSelect(node));
    }

    public Optional<PciDevicesDaemonSet> controller() {
        return PciDevicesDaemonSet.in(daemonSets);
    }

    private Optional<NodeRole> reportedRoleOf(String node) {
        return reports.get(node).map(VGPUNode::getStatus).map(status -> NodeRole.ofCode(status.role()));
    }
}

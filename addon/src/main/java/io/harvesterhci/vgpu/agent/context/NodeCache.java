package io.harvesterhci.vgpu.agent.context;

import io.fabric8.kubernetes.api.model.Pod;
import io.harvesterhci.vgpu.api.MigConfiguration;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.core.common.NodeRole;
import io.harvesterhci.vgpu.core.device.PciAddress;
import io.harvesterhci.vgpu.kube.convert.Reports;
import io.harvesterhci.vgpu.kube.reconcile.ApiWriter;
import io.harvesterhci.vgpu.kube.reconcile.Store;
import io.kubevirt.v1.KubeVirt;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The agent's view of the API server. Its stores hold this node's objects alone, but for the KubeVirt object and the
 * DaemonSets. That of the MigConfigurations also has those without a node label, as people and Harvester make them.
 *
 * @param allPodsNow asks the API server itself, for decisions that a stale view must not make
 * @param allPodsQuickly the same, and gives up after a moment, for a question that the kubelet waits on
 */
public record NodeCache(
        String nodeName,
        Store<SRIOVGPUDevice> gpus,
        Store<VGPUDevice> slots,
        Store<MigConfiguration> layouts,
        Store<VGPUNode> reports,
        Store<KubeVirt> kubeVirt,
        Store<Pod> launchers,
        Supplier<List<Pod>> allPodsNow,
        Supplier<List<Pod>> allPodsQuickly,
        ApiWriter writer,
        NodeRoleSource role,
        PassthroughCache passthrough) {
    public Optional<VGPUNode> report() {
        return reports.get(nodeName);
    }

    public List<VGPUNode.GpuEntry> reportedGpus() {
        return report().map(VGPUNode::reportedGpus).orElse(List.of());
    }

    public Optional<VGPUNode.GpuEntry> reportedGpu(PciAddress gpu) {
        return report().flatMap(report -> report.reportedGpu(gpu.toString()));
    }

    public boolean isReportedAsOwner() {
        return report().map(VGPUNode::getStatus)
                .filter(status -> NodeRole.ofCode(status.role()) == NodeRole.OWNER)
                .isPresent();
    }

    /** The boot that the report describes. */
    public Optional<String> reportedBoot() {
        return report().map(VGPUNode::getStatus).map(VGPUNode.Status::bootId);
    }

    /** The boot that the Node names. */
    public Optional<String> boot() {
        return role.node().get(nodeName).flatMap(Reports::bootOf);
    }
}

package io.harvesterhci.vgpu.agent.context;

import io.harvesterhci.vgpu.kube.nodefeatures.NodeResources;
import io.harvesterhci.vgpu.kube.object.ObjectName;
import java.time.Duration;
import java.util.Set;

/**
 * What an agent is told at its start.
 *
 * @param rescanInterval the longest time between two looks at sysfs, which sends no file events
 * @param commandTimeout the time limit of one driver command
 * @param fatalXids the errors in the kernel log that make a GPU's vGPUs unhealthy
 */
public record AgentSettings(
        String nodeName,
        ObjectName kubeVirt,
        Duration rescanInterval,
        Duration commandTimeout,
        Set<Integer> fatalXids,
        Features features) {
    /**
     * What the chart switches.
     *
     * @param topology RDMA NICs are reported, and the kubelet is advised on which vGPUs to pick
     * @param reclaim new VMs may have reclaimed vGPUs
     * @param passthrough PCI functions, USB devices and NICs are listed, and their claims served
     */
    public record Features(NodeResources resources, boolean topology, boolean reclaim, boolean passthrough) {}
}

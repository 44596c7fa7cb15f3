package io.harvesterhci.vgpu.cluster.cache;

import io.harvesterhci.vgpu.core.device.Holder;
import io.harvesterhci.vgpu.kube.object.ObjectName;
import io.harvesterhci.vgpu.kubevirt.Lifecycle;
import io.kubevirt.v1.VirtualMachineInstance;
import java.util.Map;

/** Checks the holders in the agents' reports against the cluster: a node that is down corrects nothing. */
final class ReportedHolders {
    private final ClusterCache cluster;
    private final Map<ObjectName, VirtualMachineInstance> instances;

    ReportedHolders(ClusterCache cluster) {
        this.cluster = cluster;
        instances = cluster.instances().byName();
    }

    /** False for a VM that has since ended or moved. */
    boolean stillHolds(Holder holder, String node) {
        String vm = holder.vm();
        if (vm == null) {
            return cluster.nodes().get(node).isPresent();
        }
        VirtualMachineInstance instance = instances.get(new ObjectName(holder.namespace(), vm));
        return instance != null
                && !Lifecycle.hasEnded(instance)
                && Lifecycle.nodeOf(instance).map(node::equals).orElseGet(() -> cluster.isReady(node));
    }
}

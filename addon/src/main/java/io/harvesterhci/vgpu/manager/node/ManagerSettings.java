package io.harvesterhci.vgpu.manager.node;

import io.harvesterhci.vgpu.cluster.handover.OwnedNodes;
import io.harvesterhci.vgpu.kube.nodefeatures.NodeResources;
import java.time.Duration;

/**
 * What a manager is told at its start.
 *
 * @param ownedNodes those that pcidevices is kept off
 * @param evictAfter how long a GPU must not be shareable before its reclaimed VMs are stopped
 */
public record ManagerSettings(
        OwnedNodes ownedNodes, Labelling labelling, NodeResources resources, Duration evictAfter) {

    /** When the manager itself sets the labels that describe a node's GPUs. */
    public enum Labelling {
        /** Unless Node Feature Discovery labels that node. */
        AUTO,
        ALWAYS,
        NEVER
    }
}

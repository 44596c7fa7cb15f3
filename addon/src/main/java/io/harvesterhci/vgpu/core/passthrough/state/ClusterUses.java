package io.harvesterhci.vgpu.core.passthrough.state;

import java.util.List;
import java.util.Map;

/**
 * What the cluster's objects say that the host needs, whether or not it is using that yet.
 *
 * @param uplinks by the name of a network interface, the VlanConfig that has it
 * @param longhornDisks each a directory, a block device or a PCI address
 */
public record ClusterUses(Map<String, String> uplinks, List<String> longhornDisks) {
    public static final ClusterUses NONE = new ClusterUses(Map.of(), List.of());
}

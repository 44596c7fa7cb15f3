package io.harvesterhci.vgpu.agent.context;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.harvesterhci.vgpu.api.external.LonghornNode;
import io.harvesterhci.vgpu.api.external.VlanConfig;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.api.passthrough.SRIOVNetworkDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDeviceClaim;
import io.harvesterhci.vgpu.core.passthrough.state.ClusterUses;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.reconcile.Store;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The agent's view of the objects for passthrough. Claims have no label for their node, so those two stores have the
 * whole cluster's, and so has that of the VlanConfigs.
 */
public record PassthroughCache(
        Store<PCIDevice> pciDevices,
        Store<PCIDeviceClaim> pciClaims,
        Store<USBDevice> usbDevices,
        Store<USBDeviceClaim> usbClaims,
        Store<SRIOVNetworkDevice> nics,
        Store<VlanConfig> vlanConfigs,
        Store<LonghornNode> longhorn) {
    /** While passthrough is off. */
    public static final PassthroughCache NONE =
            new PassthroughCache(none(), none(), none(), none(), none(), none(), none());

    public ClusterUses usesOn(String node) {
        Map<String, String> uplinks = new HashMap<>();
        vlanConfigs
                .sortedByName()
                .forEach(config ->
                        config.uplinksOn(node).forEach(nic -> uplinks.putIfAbsent(nic, Metadata.nameOf(config))));
        return new ClusterUses(
                uplinks,
                longhorn.list().stream()
                        .flatMap(disks -> disks.diskPaths().stream())
                        .toList());
    }

    private static <T extends HasMetadata> Store<T> none() {
        return Store.of(List.of());
    }
}

package io.harvesterhci.vgpu.manager;

import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.harvesterhci.vgpu.api.PCIDevice;
import io.harvesterhci.vgpu.api.PCIDeviceClaim;
import io.harvesterhci.vgpu.kube.Metadata;
import io.harvesterhci.vgpu.kube.Stock;
import io.harvesterhci.vgpu.kube.Store;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** What belongs to Harvester's own controller. All are empty on a cluster that never had it. */
public record StockObjects(Store<DaemonSet> daemonSets, Store<PCIDevice> devices, Store<PCIDeviceClaim> claims) {

    public Optional<Stock> controller() {
        return Stock.in(daemonSets);
    }

    public List<PCIDeviceClaim> passthroughOn(String node) {
        return claims.list().stream()
                .filter(claim -> claim.asksForPassthrough()
                        && !claim.isMarkedForDeletion()
                        && node.equals(claim.getSpec().nodeName()))
                .sorted(Comparator.comparing(Metadata::nameOf))
                .toList();
    }
}

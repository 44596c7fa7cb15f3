package io.harvesterhci.vgpu.lab.harvester.stock.passthrough;

import io.harvesterhci.vgpu.lab.harvester.kube.Json;
import io.harvesterhci.vgpu.lab.harvester.kube.Kind;
import io.harvesterhci.vgpu.lab.harvester.stock.common.LocalNode;
import io.harvesterhci.vgpu.lab.harvester.stock.host.Nic;
import java.util.Set;
import java.util.stream.Collectors;

/** The NICs that carry Harvester's own networks, which are all that stock hides of the host. */
final class Uplinks {
    private static final Set<String> MANAGEMENT = Set.of("mgmt-bo", "mgmt-br");
    private static final String MATCHED_NODES = "network.harvesterhci.io/matched-nodes";

    private final Set<String> ofVlans;

    Uplinks(LocalNode node) {
        ofVlans = node.cluster().all(Kind.VLAN_CONFIG).stream()
                .filter(config -> Json.annotation(config, MATCHED_NODES).contains('"' + node.name() + '"'))
                .flatMap(config -> Json.texts(config, "/spec/uplink/nics").stream())
                .collect(Collectors.toSet());
    }

    boolean contains(Nic nic) {
        return MANAGEMENT.contains(nic.master()) || ofVlans.contains(nic.name());
    }
}

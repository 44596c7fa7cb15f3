package io.harvesterhci.vgpu.lab.harvester.stock.passthrough;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.lab.harvester.kube.Cluster;
import io.harvesterhci.vgpu.lab.harvester.kube.Json;
import io.harvesterhci.vgpu.lab.harvester.kube.Kind;
import io.harvesterhci.vgpu.lab.harvester.kube.Round;
import io.harvesterhci.vgpu.lab.harvester.stock.common.LocalNode;
import io.harvesterhci.vgpu.lab.harvester.stock.host.Host;
import io.harvesterhci.vgpu.lab.harvester.stock.host.Nic;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** Keeps an SRIOVNetworkDevice for each NIC that can have VFs, and gives the kernel its count unchecked. */
public final class NicController {
    private static final String INTERFACE = "sriov.devices.harvesterhi.io/interface-name";

    private final LocalNode node;
    private final Cluster cluster;
    private final Host host;

    public NicController(LocalNode node, Host host) {
        this.node = node;
        this.cluster = node.cluster();
        this.host = host;
    }

    public void reconcile(Round round) {
        Uplinks uplinks = new Uplinks(node);
        Map<String, Nic> nics = host.nics().stream()
                .filter(nic -> !uplinks.contains(nic) && nic.function().has("sriov_totalvfs"))
                .collect(
                        Collectors.toMap(nic -> (node.name() + "-" + nic.name()).toLowerCase(Locale.ROOT), nic -> nic));
        node.objects(Kind.NIC).stream()
                .filter(object -> !nics.containsKey(Json.name(object)))
                .forEach(gone -> round.attempt(() -> cluster.delete(gone)));
        nics.forEach((name, nic) ->
                round.attempt(() -> follow(cluster.find(Kind.NIC, name).orElseGet(() -> create(name, nic)), nic)));
    }

    /** With a count of 0, which removes the VFs that exist. */
    private ObjectNode create(String name, Nic nic) {
        ObjectNode object = node.newObject(Kind.NIC, name);
        object.withObject("/metadata/annotations").put(INTERFACE, nic.name());
        object.putObject("spec")
                .put("address", nic.function().address())
                .put("nodeName", node.name())
                .put("numVFs", 0);
        return cluster.create(object);
    }

    /** Disabling leaves the names of the VFs' objects in the status. */
    private void follow(ObjectNode object, Nic nic) {
        int wanted = object.at("/spec/numVFs").asInt();
        boolean differs = wanted != nic.vfCount();
        if (differs) {
            nic.function().write("sriov_numvfs", Integer.toString(wanted));
        }
        if (wanted > 0) {
            ObjectNode status = Json.object().put("status", "sriovNetworkDeviceEnabled");
            for (String address : nic.function().vfAddresses()) {
                status.withArray("/vfAddresses").add(address);
                status.withArray("/vfPCIDevices").add(node.deviceName(address));
            }
            cluster.setStatus(object, status);
        } else if (differs) {
            cluster.editStatus(
                    object,
                    status -> status.put("status", "sriovNetworkDeviceDisabled").remove("vfAddresses"));
        }
    }
}

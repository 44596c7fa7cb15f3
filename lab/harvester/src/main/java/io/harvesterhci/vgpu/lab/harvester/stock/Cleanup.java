package io.harvesterhci.vgpu.lab.harvester.stock;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.lab.harvester.kube.Cluster;
import io.harvesterhci.vgpu.lab.harvester.kube.Json;
import io.harvesterhci.vgpu.lab.harvester.kube.Kind;
import io.harvesterhci.vgpu.lab.harvester.kube.Round;
import io.harvesterhci.vgpu.lab.harvester.stock.common.Finalizer;
import io.harvesterhci.vgpu.lab.harvester.stock.common.Form;
import io.harvesterhci.vgpu.lab.harvester.stock.common.LocalNode;
import io.harvesterhci.vgpu.lab.harvester.stock.host.Host;
import io.harvesterhci.vgpu.lab.harvester.stock.passthrough.PciClaimController;
import io.harvesterhci.vgpu.lab.harvester.stock.passthrough.UsbClaimController;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Holds up the deletion of Nodes and claims, and deletes a Node's objects and a disabled GPU's layout. */
final class Cleanup {
    private static final Finalizer ON_NODES = new Finalizer("wrangler.cattle.io/node-remove");
    private static final Finalizer ON_CLAIMS = new Finalizer("wrangler.cattle.io/PCIDeviceClaimOnRemove");
    private static final Finalizer ON_USB_CLAIMS =
            new Finalizer("wrangler.cattle.io/usbClaimClient-device-claim-remove");

    private final Form form;
    private final Cluster cluster;
    private final PciClaimController claims;
    private final UsbClaimController usbClaims;

    Cleanup(Form form, LocalNode local, Host host) {
        this.form = form;
        this.cluster = local.cluster();
        this.claims = new PciClaimController(form, local, host);
        this.usbClaims = new UsbClaimController(local, host);
    }

    void reconcile(Round round) {
        for (ObjectNode node : cluster.all(Kind.NODE)) {
            round.attempt(() -> ON_NODES.keep(cluster, node, () -> empty(new LocalNode(Json.name(node), cluster))));
        }
        for (ObjectNode claim : cluster.all(Kind.CLAIM)) {
            round.attempt(() -> ON_CLAIMS.keep(cluster, claim, () -> claims.release(claim)));
        }
        for (ObjectNode claim : cluster.all(Kind.USB_CLAIM)) {
            round.attempt(() -> ON_USB_CLAIMS.keep(cluster, claim, () -> usbClaims.release(claim)));
        }
        // Like stock, it does not ask whose node the GPU is on.
        for (ObjectNode gpu : cluster.all(Kind.GPU)) {
            if (form.isAtLeast(Form.V1_7) && !Json.isEnabled(gpu)) {
                round.attempt(() -> cluster.find(Kind.LAYOUT, Json.name(gpu)).ifPresent(cluster::delete));
            }
        }
    }

    /** Returns whether the node's claims, which its own pod may no longer be there to release, have all gone. */
    private boolean empty(LocalNode node) {
        List<ObjectNode> left = new ArrayList<>(node.objects(Kind.CLAIM));
        left.forEach(claim -> force(claim, ON_CLAIMS));
        node.objects(Kind.PCI_DEVICE).forEach(cluster::delete);
        if (form.isAtLeast(Form.V1_7)) {
            cluster.delete(Kind.DEVICE_NODE.named(node.name()));
            node.objects(Kind.USB_CLAIM).forEach(claim -> force(claim, ON_USB_CLAIMS));
            left.addAll(node.objects(Kind.USB_CLAIM));
            Stream.of(Kind.NIC, Kind.USB_DEVICE, Kind.GPU, Kind.VGPU)
                    .forEach(kind -> node.objects(kind).forEach(cluster::delete));
        }
        return left.isEmpty();
    }

    private void force(ObjectNode claim, Finalizer finalizer) {
        if (Json.isDeleting(claim)) {
            finalizer.remove(cluster, claim);
        } else {
            cluster.delete(claim);
        }
    }
}

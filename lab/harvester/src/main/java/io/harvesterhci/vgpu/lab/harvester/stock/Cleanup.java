package io.harvesterhci.vgpu.lab.harvester.stock;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.lab.harvester.kube.Cluster;
import io.harvesterhci.vgpu.lab.harvester.kube.Json;
import io.harvesterhci.vgpu.lab.harvester.kube.Kind;
import io.harvesterhci.vgpu.lab.harvester.kube.Round;
import java.util.List;

/** Holds up the deletion of Nodes and claims, and deletes a Node's objects and a disabled GPU's layout. */
final class Cleanup {
    private static final Finalizer ON_NODES = new Finalizer("wrangler.cattle.io/node-remove");
    private static final Finalizer ON_CLAIMS = new Finalizer("wrangler.cattle.io/PCIDeviceClaimOnRemove");

    private final Form form;
    private final LocalNode local;
    private final Cluster cluster;

    Cleanup(Form form, LocalNode local) {
        this.form = form;
        this.local = local;
        this.cluster = local.cluster();
    }

    void reconcile(Round round) {
        for (ObjectNode node : cluster.all(Kind.NODE)) {
            round.attempt(() -> ON_NODES.keep(cluster, node, () -> empty(new LocalNode(Json.name(node), cluster))));
        }
        for (ObjectNode claim : cluster.all(Kind.CLAIM)) {
            round.attempt(() -> ON_CLAIMS.keep(
                    cluster, claim, () -> Json.text(claim, "/spec/nodeName").equals(local.name())));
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
        List<ObjectNode> claims = node.objects(Kind.CLAIM);
        for (ObjectNode claim : claims) {
            if (Json.isDeleting(claim)) {
                ON_CLAIMS.remove(cluster, claim);
            } else {
                cluster.delete(claim);
            }
        }
        node.objects(Kind.PCI_DEVICE).forEach(cluster::delete);
        if (form.isAtLeast(Form.V1_7)) {
            node.objects(Kind.GPU).forEach(cluster::delete);
            node.objects(Kind.VGPU).forEach(cluster::delete);
        }
        return claims.isEmpty();
    }
}

package io.harvesterhci.vgpu.manager.admission.passthrough;

import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.cache.PassthroughDevices;
import io.harvesterhci.vgpu.cluster.pcidevices.NodeOwnership;
import io.harvesterhci.vgpu.kube.webhook.Verdict;
import org.jspecify.annotations.Nullable;

/** The checks that new claims of both kinds have in common. */
final class NewClaims {
    private NewClaims() {}

    static Verdict refuseProtected(String device, String protection) {
        return Verdict.refuse(device + " is protected, and cannot be passed through. " + protection
                + " End that use, or choose another device.");
    }

    static Verdict refuseUnknown(String kind, String name) {
        return Verdict.refuse("There is no " + kind + " \"" + name
                + "\", and a claim has the name of its device. Choose one from kubectl vgpu devices.");
    }

    /** Nothing is said of a node whose claims pcidevices acts on. */
    static Verdict warnUnlessServed(ClusterCache cluster, @Nullable String node) {
        NodeOwnership ownership = cluster.ownershipOf(node);
        if (cluster.servesPassthrough(node) || ownership.isDueToPciDevices()) {
            return Verdict.ADMIT;
        }
        if (ownership.isOwner()) {
            return Verdict.warn("The agent of node " + node + " has passthrough off, so nothing acts on this claim."
                    + " Set the chart's passthrough.enabled to true.");
        }
        return new PassthroughDevices(cluster).areOursToJudgeOn(node)
                ? Verdict.warn("Node " + node + " has neither an agent nor pcidevices-controller, so nothing acts on"
                        + " this claim. Check the agent's pod, and the chart's agent.nodeSelector.")
                : Verdict.ADMIT;
    }
}

package io.harvesterhci.vgpu.manager.admission;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.cache.PassthroughIntent;
import io.harvesterhci.vgpu.cluster.pcidevices.Coexistence;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.object.Patches;
import io.harvesterhci.vgpu.kube.pcidevices.PciDevicesDaemonSet;
import io.harvesterhci.vgpu.kube.webhook.Verdict;
import io.harvesterhci.vgpu.kube.webhook.WebhookRequest;
import java.util.Optional;

/** Judges what pcidevices deletes, and amends its DaemonSet. */
final class PciDevicesRules {
    private PciDevicesRules() {}

    static boolean isDeletionByPciDevices(WebhookRequest request) {
        return request.user().equals(PciDevicesDaemonSet.ACCOUNT)
                && !request.after().isObject();
    }

    /** From 1.7 any of its pods deletes a disabled GPU's layout and a deleted Node's objects, on our nodes too. */
    static Verdict judgeDeletion(ClusterCache cluster, WebhookRequest request) {
        return keeperOfGpuObject(cluster, request)
                .or(() -> keeperOfPassthroughObject(cluster, request))
                .map(node -> Verdict.refuse(
                        "Node " + node + " belongs to harvester-vgpu, which keeps this " + request.kind() + "."))
                .orElse(Verdict.ADMIT);
    }

    private static Optional<String> keeperOfPassthroughObject(ClusterCache cluster, WebhookRequest request) {
        String name = request.before().at("/metadata/name").asText();
        return PassthroughIntent.allIn(cluster).stream()
                .filter(intent -> intent.object().getKind().equals(request.kind())
                        && Metadata.nameOf(intent.object()).equals(name))
                .findFirst()
                .map(PassthroughIntent::node)
                .filter(cluster::servesPassthrough);
    }

    private static Optional<String> keeperOfGpuObject(ClusterCache cluster, WebhookRequest request) {
        JsonNode spec = request.before().path("spec");
        String node = spec.path("nodeName").asText();
        boolean asksForAnything = spec.path("enabled").asBoolean()
                || spec.path("profileSpec").findValues("requested").stream().anyMatch(count -> count.asInt() > 0);
        return asksForAnything && cluster.ownershipOf(node).isOwner() ? Optional.of(node) : Optional.empty();
    }

    /** A DaemonSet that is written without our affinity would start pods on our nodes before the manager added it. */
    static Verdict keepOffTakenNodes(Coexistence coexistence, WebhookRequest request) {
        if (coexistence.takenNodes().isEmpty()) {
            return Verdict.ADMIT;
        }
        return new PciDevicesDaemonSet(request.as(DaemonSet.class).latest())
                .affinityOffOurNodes()
                .map(affinity -> Verdict.set("/spec/template/spec/affinity", Patches.json(affinity)))
                .orElse(Verdict.ADMIT);
    }
}

package io.harvesterhci.vgpu.manager.admission;

import com.fasterxml.jackson.databind.JsonNode;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.cache.HeldVgpu;
import io.harvesterhci.vgpu.cluster.cache.ReportedDevice;
import io.harvesterhci.vgpu.cluster.handover.HandBackHazards;
import io.harvesterhci.vgpu.core.common.NodeRole;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.kube.webhook.Verdict;
import io.harvesterhci.vgpu.kube.webhook.WebhookRequest;
import java.util.List;
import java.util.function.Predicate;

/** Judges a change to our own Addon or to the driver's, which are the two that the chart sends. */
final class AddonRules {
    private static final String OUR_CHART = "harvester-vgpu";

    private AddonRules() {}

    static Verdict judge(ClusterCache cluster, WebhookRequest request) {
        JsonNode before = request.before().path("spec");
        JsonNode after = request.after().path("spec");
        if (!before.path("enabled").asBoolean() || before.equals(after)) {
            return Verdict.ADMIT;
        }
        if (!before.path("chart").asText().equals(OUR_CHART)) {
            return judgeHeldDevices(cluster, request, false);
        }
        return after.path("enabled").asBoolean()
                ? Verdict.ADMIT
                : judgeHeldDevices(cluster, request, true).and(() -> warnOfTakenNodes(cluster));
    }

    private static Verdict warnOfTakenNodes(ClusterCache cluster) {
        List<String> owned = cluster.coexistence().takenNodes();
        if (owned.isEmpty() || !cluster.coexistence().isPciDevicesInstalled()) {
            return Verdict.ADMIT;
        }
        String stranded =
                "pcidevices-controller stays off " + Text.some(owned) + ", so nothing will serve devices there. ";
        String caution = HandBackHazards.pendingRemovalsOn(cluster, owned)
                .map(pending -> "It would remove " + pending + ", so first stop the VMs or undo the disable. ")
                .orElse("");
        return Verdict.warn(stranded + caution
                + "kubectl vgpu hand-back --all, or uninstall, lets it back in safely."
                + " By hand, once the agents have gone:"
                + " kubectl label nodes --all " + Keys.OWNED_LABEL + "-");
    }

    private static Verdict judgeHeldDevices(ClusterCache cluster, WebhookRequest request, boolean ours) {
        List<HeldVgpu> held = HeldVgpu.allIn(cluster).stream()
                .filter(vgpu -> !ours || vgpu.role() == NodeRole.OWNER)
                .toList();
        List<ReportedDevice> devices = ReportedDevice.heldIn(cluster).stream()
                .filter(device -> ours && cluster.servesPassthrough(device.node()))
                .toList();
        String cause = (held.isEmpty() ? "" : "vGPUs are in use by " + HeldVgpu.holdersOf(held) + ". ")
                + (devices.isEmpty()
                        ? ""
                        : "Passed-through devices are in use by " + ReportedDevice.holdersOf(devices) + ". ");
        if (cause.isEmpty()) {
            return Verdict.ADMIT;
        }
        if (request.after().at("/spec/enabled").asBoolean()) {
            return Verdict.warn(cause + "Their nodes keep the present driver pod until they have stopped.");
        }
        String effect = ours
                ? "Without the add-on they keep running, but cannot start again."
                : "Without the driver they lose them.";
        JsonNode annotations =
                (request.after().isObject() ? request.after() : request.before()).at("/metadata/annotations");
        Predicate<String> isSet = key -> annotations.path(key).asBoolean();
        if (isSet.test(Keys.FORCE_DISABLE_ANNOTATION)
                || (!ours && isSet.test(Keys.HARVESTER_DRIVER_OVERRIDE_ANNOTATION))) {
            return Verdict.warn(cause + effect + " Remove the override afterwards, to have this guard back.");
        }
        return Verdict.refuse("Cannot switch " + request.name().name() + " off: " + cause + effect
                + " Stop them first, or annotate this Addon with " + Keys.FORCE_DISABLE_ANNOTATION + "=true.");
    }
}

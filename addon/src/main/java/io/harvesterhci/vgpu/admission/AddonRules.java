package io.harvesterhci.vgpu.admission;

import com.fasterxml.jackson.databind.JsonNode;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.kube.Metadata;
import io.harvesterhci.vgpu.kube.Stock;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.manager.Holding;
import io.harvesterhci.vgpu.manager.PendingDisables;
import io.harvesterhci.vgpu.model.Role;
import io.harvesterhci.vgpu.model.Text;
import java.util.List;

/** Judges a change to our own Addon or to the driver's, which are the two that the chart sends. */
final class AddonRules {
    private static final String OUR_CHART = "harvester-vgpu";
    /** Harvester has a guard of its own for the driver, and one override should do for both. */
    private static final String HARVESTERS_OVERRIDE = "harvesterhci.io/skipNvidiaDriverToolkitAddonWebhookCheck";

    private AddonRules() {}

    static Verdict judge(Fleet fleet, Request request) {
        JsonNode before = request.before().path("spec");
        JsonNode after = request.after().path("spec");
        if (!before.path("enabled").asBoolean() || before.equals(after)) {
            return Verdict.ADMIT;
        }
        boolean ours = before.path("chart").asText().equals(OUR_CHART);
        boolean staysOn = after.path("enabled").asBoolean();
        if (ours) {
            return staysOn ? Verdict.ADMIT : sparesVms(fleet, request, true).and(() -> strandsNoNode(fleet));
        }
        return sparesVms(fleet, request, false);
    }

    private static Verdict strandsNoNode(Fleet fleet) {
        List<String> owned = fleet.nodes().list().stream()
                .filter(Stock::isKeptOff)
                .map(Metadata::nameOf)
                .sorted()
                .toList();
        if (owned.isEmpty() || fleet.stock().controller().isEmpty()) {
            return Verdict.ADMIT;
        }
        String stranded =
                "pcidevices-controller stays off " + Text.some(owned) + ", so nothing will serve vGPUs there. ";
        String caution = PendingDisables.on(fleet, owned)
                .map(pending -> "It would remove " + pending + ", so first stop the VMs or undo the disable. ")
                .orElse("");
        return Verdict.warn(stranded + caution + "To let it back in, once the agents have gone:"
                + " kubectl label nodes --all " + Keys.OWNED_LABEL + "-");
    }

    private static Verdict sparesVms(Fleet fleet, Request request, boolean ours) {
        List<Holding> held = Holding.allIn(fleet).stream()
                .filter(holding -> !ours || holding.role() == Role.OWNER)
                .toList();
        if (held.isEmpty()) {
            return Verdict.ADMIT;
        }
        String cause = "vGPUs are in use by " + Holding.holdersOf(held) + ". ";
        if (request.after().at("/spec/enabled").asBoolean()) {
            return Verdict.warn(cause + "Their nodes keep the present driver pod until they have stopped.");
        }
        String effect = ours
                ? "Without the add-on they keep running, but cannot start again."
                : "Without the driver they lose them.";
        JsonNode annotations =
                (request.after().isObject() ? request.after() : request.before()).at("/metadata/annotations");
        if (annotations.path(Keys.FORCE_DISABLE_ANNOTATION).asBoolean()
                || (!ours && annotations.path(HARVESTERS_OVERRIDE).asBoolean())) {
            return Verdict.warn(cause + effect + " Remove the override afterwards, to have this guard back.");
        }
        return Verdict.refuse("Cannot switch " + request.name().name() + " off: " + cause + effect
                + " Stop them first, or annotate this Addon with " + Keys.FORCE_DISABLE_ANNOTATION + "=true.");
    }
}

package io.harvesterhci.vgpu.admission;

import com.fasterxml.jackson.databind.JsonNode;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.manager.Holding;
import io.harvesterhci.vgpu.model.Role;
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
        boolean ours = before.path("chart").asText().equals(OUR_CHART);
        List<Holding> held = Holding.allIn(fleet).stream()
                .filter(holding -> !ours || holding.role() == Role.OWNER)
                .toList();
        if (held.isEmpty() || !before.path("enabled").asBoolean() || before.equals(after)) {
            return Verdict.ADMIT;
        }
        String cause = "vGPUs are in use by " + Holding.holdersOf(held) + ". ";
        if (after.path("enabled").asBoolean()) {
            return ours ? Verdict.ADMIT : Verdict.warn(cause + "If this edit restarts the driver, they lose them.");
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

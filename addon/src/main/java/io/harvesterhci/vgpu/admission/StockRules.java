package io.harvesterhci.vgpu.admission;

import com.fasterxml.jackson.databind.JsonNode;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.model.Role;

/**
 * Keeps Harvester's own controller from deleting what has been asked of our nodes. From 1.7 any of its pods deletes the
 * layout of a disabled GPU, and the GPU objects of a deleted Node, whoever has that node.
 */
final class StockRules {
    private StockRules() {}

    static Verdict judgeDeletion(Fleet fleet, Request request) {
        JsonNode spec = request.before().path("spec");
        String node = spec.path("nodeName").asText();
        boolean asksForAnything = spec.path("enabled").asBoolean()
                || spec.path("profileSpec")
                        .valueStream()
                        .anyMatch(profile -> profile.path("requested").asInt() > 0);
        return asksForAnything && fleet.is(node, Role.OWNER)
                ? Verdict.refuse(
                        "Node " + node + " belongs to harvester-vgpu, which keeps this " + request.kind() + ".")
                : Verdict.ADMIT;
    }
}

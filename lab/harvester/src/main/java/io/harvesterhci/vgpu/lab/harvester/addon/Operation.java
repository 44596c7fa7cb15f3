package io.harvesterhci.vgpu.lab.harvester.addon;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.lab.harvester.kube.Json;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** What is done to an Addon, and the statuses that it shows on the way. */
enum Operation {
    ENABLE("AddonEnabling", "AddonDeploySuccessful"),
    UPDATE("AddonUpdating", "AddonDeploySuccessful"),
    DISABLE("AddonDisabling", "AddonDisabled");

    private final String during;
    private final String after;

    Operation(String during, String after) {
        this.during = during;
        this.after = after;
    }

    static Operation dueFor(JsonNode addon) {
        if (!Json.isEnabled(addon)) {
            return DISABLE;
        }
        String status = Json.text(addon, "/status/status");
        return status.equals(UPDATE.during) || status.equals(UPDATE.after) ? UPDATE : ENABLE;
    }

    /** After a failed install or update, Harvester does nothing more until the Addon is switched off. */
    static boolean ignoresEditOf(JsonNode addon) {
        return Json.isEnabled(addon)
                && !Json.text(addon, "/status/status").equals(DISABLE.during)
                && addon.at("/status/conditions")
                        .valueStream()
                        .anyMatch(condition -> Json.text(condition, "/type").equals("OperationFailed")
                                && Json.text(condition, "/status").equals("True"));
    }

    ObjectNode started(Instant now) {
        return status(during, "InProgress", "", now);
    }

    ObjectNode completed(Instant now) {
        return status(after, "Completed", "", now);
    }

    /** Harvester has no status for a failure; only the condition tells. */
    ObjectNode failed(String message, Instant now) {
        return status(during, "OperationFailed", message, now);
    }

    private static ObjectNode status(String name, String trueCondition, String message, Instant now) {
        ObjectNode status = Json.object().put("status", name);
        for (String type : List.of("InProgress", "Completed", "OperationFailed")) {
            boolean holds = type.equals(trueCondition);
            ObjectNode condition = status.withArray("/conditions")
                    .addObject()
                    .put("type", type)
                    .put("status", holds ? "True" : "False")
                    .put("lastUpdateTime", now.truncatedTo(ChronoUnit.SECONDS).toString());
            if (holds && !message.isEmpty()) {
                condition.put("reason", "Error").put("message", message);
            }
        }
        return status;
    }
}

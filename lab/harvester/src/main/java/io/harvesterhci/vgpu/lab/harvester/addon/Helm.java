package io.harvesterhci.vgpu.lab.harvester.addon;

import com.fasterxml.jackson.databind.JsonNode;
import io.harvesterhci.vgpu.lab.harvester.kube.Json;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs Helm for an Addon, whose name and namespace are the release's. A result is Helm's words if it failed. */
final class Helm {
    private static final Logger LOG = LoggerFactory.getLogger(Helm.class);
    private static final String DEFAULTS = "harvesterhci.io/addon-defaults";

    private Helm() {}

    static Optional<String> install(JsonNode addon) {
        String values;
        try {
            values = values(addon);
        } catch (IllegalArgumentException e) {
            return Optional.of(DEFAULTS + " is not base64: " + e.getMessage());
        }
        // Without --reset-values, an upgrade to empty values would keep the old ones.
        return run(
                addon,
                values,
                "upgrade",
                "--install",
                "--reset-values",
                "--values=-",
                "--repo=" + Json.text(addon, "/spec/repo"),
                "--version=" + Json.text(addon, "/spec/version"),
                "--",
                Json.name(addon),
                Json.text(addon, "/spec/chart"));
    }

    static Optional<String> uninstall(JsonNode addon) {
        return run(addon, "", "uninstall", "--ignore-not-found", Json.name(addon));
    }

    static String values(JsonNode addon) {
        String content = Json.text(addon, "/spec/valuesContent");
        return content.isEmpty()
                ? new String(Base64.getDecoder().decode(Json.annotation(addon, DEFAULTS)), StandardCharsets.UTF_8)
                : content;
    }

    private static Optional<String> run(JsonNode addon, String input, String... arguments) {
        List<String> command = new ArrayList<>(List.of("helm", "--namespace=" + Json.namespace(addon)));
        command.addAll(List.of(arguments));
        try {
            Process helm = new ProcessBuilder(command).redirectErrorStream(true).start();
            try (OutputStream in = helm.getOutputStream()) {
                in.write(input.getBytes(StandardCharsets.UTF_8));
            }
            String output = new String(helm.getInputStream().readAllBytes(), StandardCharsets.UTF_8).strip();
            LOG.info("{}\n{}", String.join(" ", command), output);
            return helm.onExit().join().exitValue() == 0 ? Optional.empty() : Optional.of(output);
        } catch (IOException e) {
            return Optional.of("Cannot run helm: " + e.getMessage());
        }
    }
}

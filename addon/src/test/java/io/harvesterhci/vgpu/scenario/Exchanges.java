package io.harvesterhci.vgpu.scenario;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import io.harvesterhci.vgpu.kube.object.Patches;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.Arrays;

/** Reads a request to the {@link WorldApi}, and answers it. */
final class Exchanges {
    private Exchanges() {}

    static String parameter(HttpExchange exchange, String name) {
        return Arrays.stream(
                        String.valueOf(exchange.getRequestURI().getRawQuery()).split("&"))
                .filter(pair -> pair.startsWith(name + "="))
                .map(pair -> URLDecoder.decode(pair.substring(name.length() + 1), UTF_8))
                .findFirst()
                .orElse("");
    }

    static JsonNode status(String reason, String message) {
        return Patches.empty()
                .put("kind", "Status")
                .put("status", "Failure")
                .put("apiVersion", "v1")
                .put("reason", reason)
                .put("message", message);
    }

    static void answer(HttpExchange exchange, int status, JsonNode body) throws IOException {
        try (exchange) {
            byte[] bytes = body.toString().getBytes(UTF_8);
            exchange.getResponseHeaders().set("Content-Type", "application/json");
            // On a connection that is kept, the JDK's server waits 40 ms for an acknowledgement before each body.
            exchange.getResponseHeaders().set("Connection", "close");
            exchange.sendResponseHeaders(status, bytes.length);
            exchange.getResponseBody().write(bytes);
        }
    }
}

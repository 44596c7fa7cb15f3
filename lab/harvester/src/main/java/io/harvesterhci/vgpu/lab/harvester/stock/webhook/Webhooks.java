package io.harvesterhci.vgpu.lab.harvester.stock.webhook;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.harvesterhci.vgpu.lab.harvester.kube.Cluster;
import io.harvesterhci.vgpu.lab.harvester.kube.Json;
import io.harvesterhci.vgpu.lab.harvester.kube.Kind;
import io.harvesterhci.vgpu.lab.harvester.stock.common.Form;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.function.Function;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves stock's two webhooks. */
public final class Webhooks {
    private static final Logger LOG = LoggerFactory.getLogger(Webhooks.class);
    private static final int PORT = 8443;
    /** A key store must have one, though this one guards nothing. */
    private static final String PASSWORD = "lab";

    private final DeviceRules devices;
    private final VmRules vms;
    private final Siblings siblings;

    public Webhooks(Form form, Cluster cluster) {
        this.siblings = new Siblings(cluster);
        this.devices = new DeviceRules(form, cluster);
        this.vms = new VmRules(form, cluster);
    }

    public void start(Path keyStore) throws IOException, GeneralSecurityException {
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(KeyStore.getInstance(keyStore.toFile(), PASSWORD.toCharArray()), PASSWORD.toCharArray());
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(keys.getKeyManagers(), null, null);
        HttpsServer server = HttpsServer.create(new InetSocketAddress(PORT), 0);
        server.setHttpsConfigurator(new HttpsConfigurator(tls));
        server.setExecutor(Executors.newCachedThreadPool());
        server.createContext("/v1/webhook/mutation", exchange -> answer(exchange, this::mutate));
        server.createContext("/v1/webhook/validation", exchange -> answer(exchange, this::validate));
        server.start();
    }

    private ObjectNode mutate(JsonNode request) {
        ObjectNode response = Json.object().put("allowed", true);
        JsonNode vm = request.path("object");
        // On an update stock compares the new VM with itself, and so never finds siblings to add.
        ArrayNode patch = Json.text(request, "/operation").equals("CREATE") ? siblings.claim(vm) : response.arrayNode();
        patch.addAll(vms.patch(vm));
        if (!patch.isEmpty()) {
            response.put("patchType", "JSONPatch").put("patch", patch.toString().getBytes(StandardCharsets.UTF_8));
        }
        return response;
    }

    private ObjectNode validate(JsonNode request) {
        Optional<String> refusal = refusal(request);
        ObjectNode response = Json.object().put("allowed", refusal.isEmpty());
        refusal.ifPresent(reason -> {
            LOG.info("Refused {}: {}", Json.text(request, "/userInfo/username"), reason);
            response.putObject("status").put("code", 400).put("message", reason);
        });
        return response;
    }

    private Optional<String> refusal(JsonNode request) {
        JsonNode before = request.path("oldObject");
        JsonNode after = request.path("object");
        if (Json.text(request, "/operation").equals("DELETE")) {
            return devices.delete(before, Json.text(request, "/userInfo/username"));
        }
        return switch (Kind.of(after)) {
            case GPU -> devices.updateGpu(before, after);
            case VGPU -> devices.updateVgpu(before, after);
            case CLAIM -> devices.createClaim(after);
            case NIC -> devices.updateNic(before, after);
            case USB_CLAIM -> devices.updateUsbClaim(before, after);
            case VM -> vms.refusal(after);
            default -> Optional.empty();
        };
    }

    private static void answer(HttpExchange exchange, Function<JsonNode, ObjectNode> rule) throws IOException {
        try (exchange) {
            ObjectNode review =
                    Json.parse(new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8));
            JsonNode request = review.remove("request");
            review.set("response", rule.apply(request).put("uid", Json.text(request, "/uid")));
            byte[] body = review.toString().getBytes(StandardCharsets.UTF_8);
            exchange.getResponseHeaders().set("Content-Type", "application/json");
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
        } catch (RuntimeException e) {
            // The API server lets the request pass, and would leave no trace of why.
            LOG.warn("Cannot answer a review", e);
        }
    }
}

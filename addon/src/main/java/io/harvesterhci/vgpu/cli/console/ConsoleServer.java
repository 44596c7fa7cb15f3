package io.harvesterhci.vgpu.cli.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.harvesterhci.vgpu.cli.client.Connection;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.ui.FormSchema;
import io.harvesterhci.vgpu.ui.Page;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.slf4j.LoggerFactory;

/** Serves the console's pages and its few routes on loopback. */
public final class ConsoleServer implements AutoCloseable {
    private static final int MAX_BODY_BYTES = 1 << 20;
    private static final int UNPROCESSABLE = 422;
    private static final String FORMS = "/api/forms/";
    private static final ObjectMapper JSON = JsonMapper.builder()
            .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_ENUMS)
            .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
            .build();

    private final HttpServer server;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final RequestGuard guard;
    private final StateFeed feed;
    private final Map<String, Route> posts = new HashMap<>();

    /** Answers the body of a POST. */
    private interface Route {
        Object handle(JsonNode body) throws IOException;
    }

    private record Reply(int status, String mediaType, String text) {
        static Reply json(Object value) throws IOException {
            return new Reply(HttpURLConnection.HTTP_OK, "application/json", JSON.writeValueAsString(value));
        }

        static Reply error(int status, String message) {
            JsonNode error = JSON.createObjectNode().put("error", Text.line(message));
            return new Reply(status, "application/json", error.toString());
        }
    }

    public ConsoleServer(Connection connection, int port) throws IOException {
        try {
            server = HttpServer.create(
                    new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), port), 0);
        } catch (IOException e) {
            throw new IOException(
                    "cannot listen on port " + port + " (" + e.getMessage() + "); choose another --port", e);
        }
        guard = new RequestGuard(server.getAddress().getPort());
        feed = new StateFeed(connection);
        FormEditor editor = new FormEditor(connection);
        for (FormSchema form : FormSchema.values()) {
            posts.put(FORMS + form.id(), body -> editor.handle(form, FormSubmission.of(body)));
        }
        posts.put(
                "/api/devices",
                body -> new DeviceActions(connection).handle(JSON.treeToValue(body, DeviceActions.Request.class)));
        posts.put(
                "/api/take-over",
                body -> new TakeOverActions(connection).handle(JSON.treeToValue(body, TakeOverActions.Request.class)));
        server.createContext("/", this::serve);
        server.setExecutor(threads);
        server.start();
    }

    /** The token is in the fragment, which a browser sends to nobody. */
    public String address() {
        return "http://127.0.0.1:" + server.getAddress().getPort() + "/#token=" + guard.token();
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
        feed.close();
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            Reply reply = attempt(exchange);
            byte[] body = reply.text().getBytes(UTF_8);
            RequestGuard.protect(exchange.getResponseHeaders());
            exchange.getResponseHeaders().set("Content-Type", reply.mediaType() + "; charset=utf-8");
            boolean headOnly = exchange.getRequestMethod().equals("HEAD");
            exchange.sendResponseHeaders(reply.status(), headOnly ? -1 : body.length);
            if (!headOnly) {
                exchange.getResponseBody().write(body);
            }
        }
    }

    private Reply attempt(HttpExchange exchange) {
        try {
            return route(exchange);
        } catch (JsonProcessingException | IllegalArgumentException e) {
            return Reply.error(HttpURLConnection.HTTP_BAD_REQUEST, "The request is not one of this console's.");
        } catch (IOException e) {
            return Reply.error(UNPROCESSABLE, String.valueOf(e.getMessage()));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return Reply.error(HttpURLConnection.HTTP_UNAVAILABLE, "The console is stopping.");
        } catch (RuntimeException e) {
            LoggerFactory.getLogger(ConsoleServer.class).error("A request failed", e);
            return Reply.error(
                    HttpURLConnection.HTTP_INTERNAL_ERROR, "The console has a bug. Its terminal has the details.");
        }
    }

    private Reply route(HttpExchange exchange) throws IOException, InterruptedException {
        if (!guard.isFromOurPage(exchange.getRequestHeaders())) {
            return Reply.error(HttpURLConnection.HTTP_FORBIDDEN, "Open the address that vgpu ui has printed.");
        }
        String path = exchange.getRequestURI().getRawPath();
        boolean reads = List.of("GET", "HEAD").contains(exchange.getRequestMethod());
        Reply notFound = Reply.error(HttpURLConnection.HTTP_NOT_FOUND, "There is nothing here.");
        if (!path.startsWith("/api/")) {
            Page page = Page.at(path).orElse(null);
            return reads && page != null
                    ? new Reply(HttpURLConnection.HTTP_OK, page.mediaType(), page.text())
                    : notFound;
        }
        if (!guard.hasToken(exchange.getRequestHeaders())) {
            return Reply.error(
                    HttpURLConnection.HTTP_UNAUTHORIZED,
                    "This page lacks the token of the running console. Open the address that vgpu ui has printed.");
        }
        if (path.equals("/api/state") && reads) {
            return Reply.json(
                    feed.after(requireNonNullElse(exchange.getRequestURI().getQuery(), "")));
        }
        Route post = posts.get(path);
        return post != null && exchange.getRequestMethod().equals("POST") ? submit(post, exchange) : notFound;
    }

    private Reply submit(Route route, HttpExchange exchange) throws IOException {
        byte[] body = exchange.getRequestBody().readNBytes(MAX_BODY_BYTES + 1);
        if (body.length > MAX_BODY_BYTES) {
            return Reply.error(HttpURLConnection.HTTP_ENTITY_TOO_LARGE, "A form may hold 1 MiB at most.");
        }
        if (!(JSON.readTree(body) instanceof ObjectNode request)) {
            throw new IllegalArgumentException("no object");
        }
        return Reply.json(route.handle(request));
    }
}

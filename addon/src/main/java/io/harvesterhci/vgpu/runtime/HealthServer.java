package io.harvesterhci.vgpu.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/** Serves {@code /healthz} and {@code /readyz}: 200 and "ok", or 503 and one reason a line. */
final class HealthServer implements AutoCloseable {
    private final HttpServer server;

    HealthServer(InetSocketAddress address, Supplier<List<String>> whyNotAlive, Supplier<List<String>> whyNotReady)
            throws IOException {
        try {
            server = HttpServer.create(address, 0);
        } catch (IOException e) {
            throw new IOException("cannot serve health checks on " + address + ": " + e.getMessage(), e);
        }
        server.createContext("/healthz", exchange -> answer(exchange, whyNotAlive.get()));
        server.createContext("/readyz", exchange -> answer(exchange, whyNotReady.get()));
        // On the server's one thread, a client that stops in mid-request would fail every probe.
        server.setExecutor(Executors.newCachedThreadPool());
        server.start();
    }

    int port() {
        return server.getAddress().getPort();
    }

    private static void answer(HttpExchange exchange, List<String> reasons) throws IOException {
        byte[] body = ((reasons.isEmpty() ? "ok" : String.join("\n", reasons)) + "\n").getBytes(UTF_8);
        try (exchange) {
            exchange.getResponseHeaders().set("Content-Type", "text/plain; charset=utf-8");
            exchange.sendResponseHeaders(
                    reasons.isEmpty() ? HttpURLConnection.HTTP_OK : HttpURLConnection.HTTP_UNAVAILABLE, body.length);
            exchange.getResponseBody().write(body);
        }
    }

    @Override
    public void close() {
        server.stop(0);
    }
}

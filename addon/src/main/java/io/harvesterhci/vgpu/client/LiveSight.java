package io.harvesterhci.vgpu.client;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.harvesterhci.vgpu.kube.Changes;
import io.harvesterhci.vgpu.model.Text;
import io.harvesterhci.vgpu.view.Sight;
import io.kubevirt.v1.VirtualMachine;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Watches what the console shows, and knows when it has lost the cluster. What it last saw then stays. */
public final class LiveSight implements AutoCloseable {
    private static final Duration PULSE = Duration.ofSeconds(2);
    private static final Duration PATIENCE = Duration.ofSeconds(5);
    private static final Duration FIRST_LIST = Duration.ofSeconds(60);

    private final Connection connection;
    private final Runnable onChange;
    private final ScheduledExecutorService keeper = Executors.newSingleThreadScheduledExecutor();
    private final Map<Class<?>, SharedIndexInformer<? extends HasMetadata>> watches = new ConcurrentHashMap<>();
    private final Map<Class<?>, Sight.Gap> gaps = new ConcurrentHashMap<>();
    private volatile Optional<String> lost = Optional.empty();
    private volatile boolean started;

    public LiveSight(Connection connection, Runnable onChange) {
        this.connection = connection;
        this.onChange = onChange;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // It catches its own failures, and ends with its executor.
    public void start() {
        keeper.scheduleWithFixedDelay(this::keep, 0, PULSE.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** False until the first attempt to read everything has ended. */
    public boolean isStarted() {
        return started;
    }

    public Optional<String> whyLost() {
        return lost;
    }

    public Sight sight() {
        Map<Class<?>, List<? extends HasMetadata>> objects = new HashMap<>();
        watches.forEach((kind, watch) -> objects.put(kind, watch.getStore().list()));
        return new Sight(Lookup.fleetOf(objects), Map.copyOf(gaps));
    }

    @Override
    public void close() {
        keeper.shutdownNow();
        watches.values().forEach(SharedIndexInformer::stop);
    }

    /** A watch does not notice a server that hangs, and backs off for long after an outage, so it is made anew. */
    private void keep() {
        List<Object> before = List.of(lost, Map.copyOf(gaps), started);
        try {
            connection.ping(PATIENCE);
            for (Class<? extends HasMetadata> kind : Lookup.OVERVIEW) {
                keep(kind, List.of(""));
            }
            keep(Node.class, List.of(""));
            keep(VirtualMachine.class, List.of("", connection.namespace()));
            lost = Optional.empty();
        } catch (IOException | RuntimeException e) {
            lost = Optional.of(Text.line(String.valueOf(e.getMessage())));
        }
        started = true;
        if (!before.equals(List.of(lost, gaps, started))) {
            onChange.run();
        }
    }

    /** Watches a kind in the first of the namespaces in which the user may. An empty one stands for all. */
    private <T extends HasMetadata> void keep(Class<T> kind, List<String> namespaces) throws IOException {
        SharedIndexInformer<? extends HasMetadata> old = watches.get(kind);
        if (old != null && old.isWatching() && lost.isEmpty()) {
            return;
        }
        Sight.Gap gap = null;
        for (String namespace : namespaces) {
            gap = watch(kind, namespace).orElse(null);
            if (gap == null) {
                break;
            }
        }
        if (gap == null) {
            gaps.remove(kind);
        } else {
            gaps.put(kind, gap);
            watches.remove(kind);
        }
        if (old != null) {
            old.stop();
        }
    }

    private <T extends HasMetadata> Optional<Sight.Gap> watch(Class<T> kind, String namespace) throws IOException {
        var objects = connection.client().resources(kind);
        SharedIndexInformer<T> watch = (namespace.isEmpty() ? objects.inAnyNamespace() : objects.inNamespace(namespace))
                .runnableInformer(0)
                .addEventHandler(Changes.onAny(onChange));
        try {
            watch.start().toCompletableFuture().get(FIRST_LIST.toSeconds(), TimeUnit.SECONDS);
            watches.put(kind, watch);
            onChange.run();
            return Optional.empty();
        } catch (InterruptedException e) {
            watch.stop();
            Thread.currentThread().interrupt();
            throw new IOException("interrupted", e);
        } catch (ExecutionException | TimeoutException e) {
            watch.stop();
            int status = e.getCause() instanceof KubernetesClientException refused ? refused.getCode() : 0;
            return Optional.of(Lookup.gapFor(status)
                    .orElseThrow(() -> new IOException(
                            "cannot watch " + HasMetadata.getPlural(kind) + " (" + requireNonNullElse(e.getCause(), e)
                                    + ")",
                            e)));
        }
    }
}

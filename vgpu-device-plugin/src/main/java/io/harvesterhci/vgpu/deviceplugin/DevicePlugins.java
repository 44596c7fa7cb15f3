package io.harvesterhci.vgpu.deviceplugin;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.ClosedWatchServiceException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs one device plugin per resource, and keeps each served and registered through any number of kubelet restarts.
 *
 * <p>One thread compares what should be connected with what is, and never gives up. Socket changes in the directory
 * and lost streams wake it; a timer backs them up.
 */
public final class DevicePlugins implements Advertiser, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(DevicePlugins.class);
    private static final long FIRST_RETRY_MILLIS = 10;
    private static final long LAST_RETRY_MILLIS = 1_000;
    private static final long RECHECK_MILLIS = 5_000;

    /** A kubelet restarts within this. Telling of that would have the status of every vGPU written twice. */
    private static final Duration RESTART_TIME = Duration.ofSeconds(5);

    private final Path directory;
    private final Runnable onFailuresChanged;
    private final WatchService changes;
    private final UnixSockets sockets = new UnixSockets();
    private final Semaphore wakeUps = new Semaphore(0);
    private final Thread supervisor = new Thread(this::supervise, "device-plugins");
    private final Map<String, Plugin> plugins = new TreeMap<>();
    private final List<Plugin> retired = new ArrayList<>();
    private final Map<String, Long> failingSinceNanos = new HashMap<>();
    private volatile Map<String, String> failures = Map.of();
    private volatile boolean closed;

    private DevicePlugins(Path directory, WatchService changes, Runnable onFailuresChanged) {
        this.directory = directory;
        this.changes = changes;
        this.onFailuresChanged = onFailuresChanged;
    }

    /** Starts with no resources in the kubelet's {@code device-plugins} directory. */
    public static DevicePlugins start(Path directory, Runnable onFailuresChanged) throws IOException {
        if (!Files.isDirectory(directory)) {
            throw new IOException("the kubelet's device plugin directory " + directory + " does not exist");
        }
        WatchService changes = directory.getFileSystem().newWatchService();
        directory.register(changes, StandardWatchEventKinds.ENTRY_CREATE, StandardWatchEventKinds.ENTRY_DELETE);
        DevicePlugins started = new DevicePlugins(directory, changes, onFailuresChanged);
        Thread watcher = new Thread(started::watchDirectory, "device-plugin-sockets");
        watcher.setDaemon(true);
        watcher.start();
        started.supervisor.setDaemon(true);
        started.supervisor.start();
        return started;
    }

    @Override
    public synchronized void advertise(List<Resource> snapshot) {
        Set<String> gone = new HashSet<>(plugins.keySet());
        for (Resource resource : snapshot) {
            gone.remove(resource.name());
            Plugin plugin = plugins.get(resource.name());
            if (plugin == null) {
                plugins.put(resource.name(), new Plugin(resource, directory, sockets, wakeUps::release));
                wakeUps.release();
            } else {
                plugin.service().update(resource);
            }
        }
        for (String name : gone) {
            Plugin plugin = requireNonNull(plugins.remove(name));
            plugin.service().withdraw();
            retired.add(plugin);
            wakeUps.release();
            LOG.info("Withdrew {} from the kubelet", name);
        }
    }

    @Override
    public Map<String, String> failures() {
        return failures;
    }

    /** False once nothing would register the plugins again. */
    public boolean isRunning() {
        return supervisor.isAlive();
    }

    /** Ends the streams and removes the sockets. The kubelet keeps its allocations, and running pods are unaffected. */
    @Override
    public void close() {
        closed = true;
        wakeUps.release();
        try {
            supervisor.join();
            changes.close();
        } catch (IOException e) {
            LOG.debug("Could not close the watch on {}", directory, e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        sockets.close();
    }

    private void supervise() {
        long retryMillis = FIRST_RETRY_MILLIS;
        try {
            while (!closed) {
                connectAll();
                long waitMillis = failingSinceNanos.isEmpty() ? RECHECK_MILLIS : retryMillis;
                boolean woken = wakeUps.tryAcquire(waitMillis, TimeUnit.MILLISECONDS);
                wakeUps.drainPermits();
                retryMillis = woken ? FIRST_RETRY_MILLIS : Math.min(2 * retryMillis, LAST_RETRY_MILLIS);
            }
            stopAll();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void connectAll() throws InterruptedException {
        Map<String, Plugin> wanted;
        List<Plugin> unwanted;
        synchronized (this) {
            wanted = new TreeMap<>(plugins);
            unwanted = List.copyOf(retired);
            retired.clear();
        }
        // These go first, because a resource that came back clears away the sockets of its name.
        for (Plugin plugin : unwanted) {
            plugin.stop();
        }
        Map<String, String> failed = new TreeMap<>();
        for (Map.Entry<String, Plugin> plugin : wanted.entrySet()) {
            try {
                plugin.getValue().connect();
            } catch (IOException e) {
                failed.put(plugin.getKey(), String.valueOf(e.getMessage()));
            }
        }
        failingSinceNanos.keySet().retainAll(failed.keySet());
        failed.keySet()
                .removeIf(name -> hasJustBegunToFail(name)
                        && requireNonNull(wanted.get(name)).wasRegistered());
        if (!failed.equals(failures)) {
            failed.forEach((name, cause) -> LOG.warn("Cannot register {} yet: {}", name, cause));
            failures = Collections.unmodifiableMap(failed);
            onFailuresChanged.run();
        }
    }

    private void stopAll() throws InterruptedException {
        List<Plugin> all;
        synchronized (this) {
            all = Stream.concat(retired.stream(), plugins.values().stream()).toList();
        }
        for (Plugin plugin : all) {
            plugin.stop();
        }
    }

    private void watchDirectory() {
        try {
            WatchKey key;
            do {
                key = changes.take();
                // The kubelet also rewrites its checkpoint here, on every allocation.
                if (key.pollEvents().stream()
                        .anyMatch(event -> String.valueOf(event.context()).endsWith(".sock"))) {
                    wakeUps.release();
                }
            } while (key.reset());
        } catch (ClosedWatchServiceException | InterruptedException e) {
            LOG.debug("Stopped watching {}", directory);
        }
    }

    private boolean hasJustBegunToFail(String name) {
        long now = System.nanoTime();
        return now - failingSinceNanos.computeIfAbsent(name, first -> now) < RESTART_TIME.toNanos();
    }
}

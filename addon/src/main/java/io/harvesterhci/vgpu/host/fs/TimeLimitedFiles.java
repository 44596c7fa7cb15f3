package io.harvesterhci.vgpu.host.fs;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Stops waiting for a write that the kernel does not answer, as when a driver does not let go of a device. Such a write
 * cannot be cancelled. It keeps its thread, and the same write fails at once until it has ended.
 */
public final class TimeLimitedFiles implements HostFiles {
    /** Some NICs take this long to make their virtual functions. */
    private static final Duration LONGEST_USUAL_WRITE = Duration.ofMinutes(1);

    /** The kernel is still at a write, and that is no cause for alarm yet. */
    public static final class WriteUnderWayException extends IOException {
        private static final long serialVersionUID = 1L;

        WriteUnderWayException(String message) {
            super(message);
        }
    }

    private final HostFiles files;
    private final Duration limit;
    private final InstantSource clock;
    private final Map<List<String>, Instant> underWaySince = new ConcurrentHashMap<>();

    public TimeLimitedFiles(HostFiles files, Duration limit, InstantSource clock) {
        this.files = files;
        this.limit = limit;
        this.clock = clock;
    }

    @Override
    public void write(String file, String text) throws IOException {
        List<String> key = List.of(file, text);
        Instant since = underWaySince.putIfAbsent(key, clock.instant());
        if (since != null) {
            throw unanswered(file, since);
        }
        FutureTask<Boolean> write = new FutureTask<>(() -> {
            try {
                files.write(file, text);
                return true;
            } finally {
                underWaySince.remove(key);
            }
        });
        Thread writer = new Thread(write, "sysfs-write");
        writer.setDaemon(true);
        writer.start();
        try {
            write.get(limit.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            throw new IOException(requireNonNull(e.getCause()).getMessage(), e);
        } catch (TimeoutException e) {
            throw unanswered(file, clock.instant());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("/" + file + ": interrupted");
        }
    }

    private IOException unanswered(String file, Instant since) {
        return clock.instant().isBefore(since.plus(LONGEST_USUAL_WRITE))
                ? new WriteUnderWayException("/" + file + ": the kernel has not answered yet")
                : new IOException("/" + file + ": the kernel does not answer, as when something has the device open");
    }

    @Override
    public List<String> list(String directory) throws IOException {
        return files.list(directory);
    }

    @Override
    public Optional<String> read(String file) throws IOException {
        return files.read(file);
    }

    @Override
    public Optional<String> linkTarget(String link) throws IOException {
        return files.linkTarget(link);
    }
}

package io.harvesterhci.vgpu.lab.e2e;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.awaitility.core.ThrowingRunnable;
import org.awaitility.pollinterval.PollInterval;

/**
 * Repeats an assertion at a pace that suits its cost. Each look takes the processor from what it waits for, and one
 * that starts a JVM takes a hundred times as much as one through the socket.
 */
final class Looks implements ThrowingRunnable, PollInterval {
    private static final int PAUSE_PER_LOOK = 10;
    private static final Duration SHORTEST_PAUSE = Duration.ofMillis(500);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(4);

    private final ThrowingRunnable assertion;
    private Duration last = Duration.ZERO;

    Looks(ThrowingRunnable assertion) {
        this.assertion = assertion;
    }

    @Override
    public void run() throws Throwable {
        long start = System.nanoTime();
        try {
            assertion.run();
        } finally {
            last = Duration.ofNanos(System.nanoTime() - start);
        }
    }

    @Override
    public Duration next(int count, Duration previous) {
        return Collections.max(
                List.of(SHORTEST_PAUSE, Collections.min(List.of(last.multipliedBy(PAUSE_PER_LOOK), LONGEST_PAUSE))));
    }
}

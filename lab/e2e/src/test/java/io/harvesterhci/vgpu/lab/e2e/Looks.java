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
    private static final int PAUSE_PER_LOOK = 5;
    private static final Duration SHORTEST_PAUSE = Duration.ofMillis(200);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(4);

    private final ThrowingRunnable assertion;

    /** A look that took longer was held up, and cost no more. */
    private Duration quickest = LONGEST_PAUSE;

    Looks(ThrowingRunnable assertion) {
        this.assertion = assertion;
    }

    @Override
    public void run() throws Throwable {
        long start = System.nanoTime();
        try {
            assertion.run();
        } finally {
            quickest = Collections.min(List.of(quickest, Duration.ofNanos(System.nanoTime() - start)));
        }
    }

    @Override
    public Duration next(int count, Duration previous) {
        // The first pauses are short whatever a look has taken, since some states last only seconds.
        Duration limit = Collections.min(List.of(Duration.ofSeconds(count), LONGEST_PAUSE));
        Duration fitting = Collections.min(List.of(quickest.multipliedBy(PAUSE_PER_LOOK), limit));
        return Collections.max(List.of(SHORTEST_PAUSE, fitting));
    }
}

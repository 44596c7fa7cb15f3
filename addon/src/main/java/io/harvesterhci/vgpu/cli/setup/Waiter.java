package io.harvesterhci.vgpu.cli.setup;

import io.harvesterhci.vgpu.cli.client.Connection;
import io.harvesterhci.vgpu.cli.handover.Installation;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Waits for the cluster, and tells each new thing that it waits for. */
record Waiter(Connection connection, Duration timeout, Consumer<String> messages) {
    private static final Duration POLL = Duration.ofSeconds(1);

    /** Says what has yet to happen. A failure ends the wait. */
    interface Goal {
        List<String> awaitedIn(Installation now) throws IOException;
    }

    /** Returns the reading that met the goal. An API server that is away for a while is waited for too. */
    Installation waitFor(Goal goal) throws IOException, InterruptedException {
        Instant end = Instant.now().plus(timeout);
        Set<String> told = new HashSet<>();
        while (true) {
            Installation now = null;
            List<String> awaited = List.of();
            try {
                now = Installation.read(connection);
            } catch (IOException e) {
                awaited = List.of("The cluster cannot be read: " + e.getMessage());
            }
            if (now != null) {
                awaited = goal.awaitedIn(now);
                if (awaited.isEmpty()) {
                    return now;
                }
            }
            awaited.stream().filter(told::add).forEach(line -> messages.accept("Waiting: " + line));
            Duration left = Duration.between(Instant.now(), end);
            if (!left.isNegative()) {
                Thread.sleep(Math.min(POLL.toMillis(), left.toMillis() + 1));
            } else {
                throw new IOException(
                        "timed out; run this again to go on. Still awaited: " + String.join(" ", awaited));
            }
        }
    }
}

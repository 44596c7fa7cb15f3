package io.harvesterhci.vgpu.lab.faults.live;

import java.time.Duration;
import java.time.Instant;
import java.util.function.BooleanSupplier;

/** Real time. */
public final class Waits {
    private static final Duration LIMIT = Duration.ofMinutes(3);
    private static final Duration PERIOD = Duration.ofMillis(250);

    private Waits() {}

    public static void pause(Duration time) {
        try {
            Thread.sleep(time.toMillis());
        } catch (InterruptedException e) {
            throw interrupted(e);
        }
    }

    /** What is unreachable counts as not yet. */
    public static void until(String what, BooleanSupplier condition) {
        until(what, LIMIT, condition);
    }

    public static void until(String what, Duration limit, BooleanSupplier condition) {
        if (!within(limit, condition)) {
            throw new IllegalStateException("gave up after " + limit.toSeconds() + " s waiting for " + what);
        }
    }

    static boolean within(Duration limit, BooleanSupplier condition) {
        Instant end = Instant.now().plus(limit);
        while (!tolerating(condition)) {
            if (Instant.now().isAfter(end)) {
                return false;
            }
            pause(PERIOD);
        }
        return true;
    }

    static boolean tolerating(BooleanSupplier attempt) {
        try {
            return attempt.getAsBoolean();
        } catch (Unreachable e) {
            return false;
        }
    }

    public static IllegalStateException interrupted(InterruptedException cause) {
        Thread.currentThread().interrupt();
        return new IllegalStateException(cause);
    }
}

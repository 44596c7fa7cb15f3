package io.harvesterhci.vgpu.lab.bench;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The times that one thing took. */
final class Timings {
    private final List<Duration> times = new ArrayList<>();

    void add(Duration time) {
        times.add(time);
    }

    /** Forgets those of a warm-up. */
    void clear() {
        times.clear();
    }

    double medianMillis() {
        return percentileMillis(50);
    }

    /** By nearest rank, so that it is a time that was measured. */
    double percentileMillis(int percent) {
        int rank = (times.size() * percent + 99) / 100;
        return times.stream().sorted().toList().get(rank - 1).toNanos() / 1e6;
    }

    static Duration since(long nanos) {
        return Duration.ofNanos(System.nanoTime() - nanos);
    }

    static double seconds(Duration time) {
        return time.toNanos() / 1e9;
    }
}

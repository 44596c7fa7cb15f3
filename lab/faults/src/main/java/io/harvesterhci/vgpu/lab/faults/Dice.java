package io.harvesterhci.vgpu.lab.faults;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;

/** Every choice of a run, from its seed. */
public final class Dice {
    private final SplittableRandom random;

    public Dice(long seed) {
        random = new SplittableRandom(seed);
    }

    public int below(int limit) {
        return random.nextInt(limit);
    }

    public boolean oneIn(int times) {
        return below(times) == 0;
    }

    public Duration upTo(Duration longest) {
        return Duration.ofMillis(random.nextLong(longest.toMillis()));
    }

    public <T> T pick(List<T> items) {
        return items.get(below(items.size()));
    }

    public <T> Optional<T> any(List<T> items) {
        return items.isEmpty() ? Optional.empty() : Optional.of(pick(items));
    }
}

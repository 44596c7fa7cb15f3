package io.harvesterhci.vgpu.scenario;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** A {@link World}'s clock, and when each of its passes is due. They run one at a time, in the order of those times. */
final class Timeline {
    private static final int MOST_PASSES = 5_000;

    interface Task {
        Duration run() throws InterruptedException;
    }

    private final Map<String, Instant> due = new HashMap<>();
    private Instant now = Instant.parse("2030-01-01T00:00:00Z");

    Instant now() {
        return now;
    }

    void stall(Duration duration) {
        now = now.plus(duration);
    }

    void wake(Predicate<String> passes) {
        due.keySet().removeIf(passes);
    }

    /** False if the passes never come to rest. */
    boolean run(Duration duration, Supplier<Map<String, Task>> tasks, Consumer<String> onKilled) {
        Instant end = now.plus(duration);
        for (int passes = 0; passes < MOST_PASSES; passes++) {
            Map.Entry<String, Task> next = tasks.get().entrySet().stream()
                    .min(Comparator.comparing(task -> due.getOrDefault(task.getKey(), Instant.MIN)))
                    .orElse(null);
            Instant at =
                    next == null ? Instant.MAX : Collections.max(List.of(now, due.getOrDefault(next.getKey(), now)));
            if (at.isAfter(end)) {
                now = Collections.max(List.of(now, end));
                return true;
            }
            now = at;
            runPass(next.getKey(), next.getValue(), onKilled);
        }
        return false;
    }

    private void runPass(String name, Task task, Consumer<String> onKilled) {
        due.put(name, Instant.MAX);
        try {
            Duration wait = task.run();
            due.replace(name, now.plus(wait));
        } catch (World.Killed e) {
            onKilled.accept(name);
        } catch (InterruptedException halted) {
            due.put(name, Instant.MAX);
        }
    }
}

package io.harvesterhci.vgpu.lab.simulator;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;

/** Holds messages back until the change that they tell of is complete, so that listeners never see half of one. */
final class Feed {
    private final List<Consumer<String>> listeners = new ArrayList<>();
    private final Queue<String> waiting = new ArrayDeque<>();

    void listen(Consumer<String> listener) {
        listeners.add(listener);
    }

    void post(String message) {
        waiting.add(message);
    }

    void flush() {
        while (!waiting.isEmpty()) {
            String message = waiting.remove();
            List.copyOf(listeners).forEach(listener -> listener.accept(message));
        }
    }
}

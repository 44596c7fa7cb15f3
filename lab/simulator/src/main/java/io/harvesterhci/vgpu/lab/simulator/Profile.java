package io.harvesterhci.vgpu.lab.simulator;

import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A vGPU type in the driver's catalogue. One with a backing needs a MIG instance, and has no placements. */
record Profile(
        int id,
        String name,
        char series,
        int gigabytes,
        int maxInstances,
        List<Integer> mixedPlacements,
        @Nullable InstanceProfile backing) {
    record Display(int heads, int framesPerSecond, int width, int height) {}

    boolean isMigBacked() {
        return backing != null;
    }

    /** How many of it one MIG instance holds. */
    int perInstance() {
        return backing == null ? 0 : maxInstances / backing.max();
    }

    List<Integer> equalPlacements() {
        return IntStream.range(0, isMigBacked() ? 0 : maxInstances)
                .mapToObj(i -> i * gigabytes)
                .toList();
    }

    String directory() {
        return "nvidia-" + id;
    }

    Display display() {
        return switch (series) {
            case 'Q' -> gigabytes == 1 ? new Display(4, 60, 5120, 2880) : new Display(4, 60, 7680, 4320);
            case 'B' -> new Display(4, 45, 5120, 2880);
            case 'A' -> new Display(1, 60, 1280, 1024);
            default -> new Display(1, 60, 4096, 2400);
        };
    }

    String description() {
        Display display = display();
        return "num_heads=" + display.heads() + ", frl_config=" + display.framesPerSecond() + ", framebuffer="
                + gigabytes * 1024 + "M, max_resolution=" + display.width() + "x" + display.height()
                + ", max_instance=" + maxInstances;
    }
}

package io.harvesterhci.vgpu.lab.simulator;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** A model of card, with its PCI identity and its vGPU types. */
record CardModel(String deviceId, String subsystemId, int virtualFunctions, List<Profile> profiles) {
    /** The first VF is this many functions after the card. */
    static final int VF_OFFSET = 4;

    private static final Map<String, CardModel> MODELS = new TreeMap<>(Map.of(
            "a2",
            new CardModel(
                    "25b6",
                    "157e",
                    16,
                    concat(
                            series("NVIDIA A2-", 16, 'B', 742, 1, 2),
                            series("NVIDIA A2-", 16, 'Q', 744, 1, 2, 4, 8, 16),
                            series("NVIDIA A2-", 16, 'A', 749, 1, 2, 4, 8, 16),
                            series("NVIDIA A2-", 16, 'C', 754, 4, 8, 16))),
            // No source gives the A10's subsystem or its number of VFs; it has at least 24.
            "a10",
            new CardModel(
                    "2236",
                    "0000",
                    32,
                    concat(
                            series("NVIDIA A10-", 24, 'B', 588, 1, 2),
                            series("NVIDIA A10-", 24, 'Q', 590, 1, 2, 3, 4, 6, 8, 12, 24),
                            series("NVIDIA A10-", 24, 'A', 598, 1, 2, 3, 4, 6, 8, 12, 24)))));

    static CardModel named(String name) {
        return Optional.ofNullable(MODELS.get(name))
                .orElseThrow(() -> new IllegalArgumentException(
                        "the simulator has no GPU \"" + name + "\"; it has " + String.join(", ", MODELS.keySet())));
    }

    private static List<Profile> series(String prefix, int cardGigabytes, char series, int firstId, int... sizes) {
        return IntStream.range(0, sizes.length)
                .mapToObj(i -> new Profile(
                        firstId + i, prefix + sizes[i] + series, series, sizes[i], cardGigabytes / sizes[i]))
                .toList();
    }

    @SafeVarargs
    private static List<Profile> concat(List<Profile>... series) {
        return Arrays.stream(series).flatMap(List::stream).toList();
    }
}

package io.harvesterhci.vgpu.lab.simulator;

import static java.util.stream.Collectors.joining;

import java.util.stream.Stream;

/** The errors of NVIDIA's management library, whose numbers nvidia-smi exits with. */
enum Nvml {
    INVALID_ARGUMENT(2, "Invalid Argument"),
    NOT_SUPPORTED(3, "Not Supported"),
    NOT_FOUND(6, "Not Found"),
    GPU_IS_LOST(15, "GPU is lost"),
    IN_USE(19, "In use by another client"),
    INSUFFICIENT_RESOURCES(23, "Insufficient Resources");

    final int exitCode;
    private final String text;

    Nvml(int exitCode, String text) {
        this.exitCode = exitCode;
        this.text = text;
    }

    /** Each line ends with the error's words. */
    Reply reply(String... lines) {
        return new Reply(
                exitCode,
                Stream.of(lines).map(line -> line + ": " + text + "\n").collect(joining()));
    }
}

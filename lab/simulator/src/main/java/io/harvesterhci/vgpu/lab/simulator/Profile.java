package io.harvesterhci.vgpu.lab.simulator;

/** A vGPU type in the driver's catalogue. */
record Profile(int id, String name, char series, int gigabytes, int maxInstances) {
    String directory() {
        return "nvidia-" + id;
    }

    String description() {
        return switch (series) {
            case 'Q' -> describe(4, 60, gigabytes == 1 ? "5120x2880" : "7680x4320");
            case 'B' -> describe(4, 45, "5120x2880");
            case 'A' -> describe(1, 60, "1280x1024");
            default -> describe(1, 60, "4096x2400");
        };
    }

    private String describe(int heads, int framesPerSecond, String resolution) {
        return "num_heads=%d, frl_config=%d, framebuffer=%dM, max_resolution=%s, max_instance=%d"
                .formatted(heads, framesPerSecond, gigabytes * 1024, resolution, maxInstances);
    }
}

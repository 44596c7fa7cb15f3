package io.harvesterhci.vgpu.lab.simulator;

import java.util.List;

/** A shape of MIG instance. It is {@code width} memory slices wide; the slots are in the driver's order of choice. */
record InstanceProfile(int id, String name, int max, int width, List<Slot> slots, Hardware hardware) {
    /** Where an instance can start, and the id that it gets there. */
    record Slot(int start, int instanceId) {}

    /** What {@code -lgip} says that an instance has. */
    record Hardware(String gibibytes, int multiprocessors, int decoders, int mediaEngines) {}

    /** The compute slices, with which the name starts. */
    int slices() {
        return name.charAt(0) - '0';
    }

    /** The memory in its name. */
    int gigabytes() {
        return Integer.parseInt(name.substring(name.indexOf('.') + 1, name.indexOf("gb")));
    }

    /** The id of the compute instance profile that fills an instance. */
    int computeId() {
        return Math.min(slices() - 1, 4);
    }
}

package io.harvesterhci.vgpu.lab.faults;

/** A GPU in a node, and whether a pool or a person looks after it. */
public record Seat(String node, int index, Model model, boolean pooled) {
    public String address() {
        return "0000:%d8:00.0".formatted(index);
    }

    /** The name of its SRIOVGPUDevice, and of its pool. */
    public String gpu() {
        return objectAt(node, address());
    }

    static String objectAt(String node, String address) {
        return node + "-" + address.replaceAll("[:.]", "");
    }

    /** A card's slots are on its bus, and the last three digits are device and function. */
    static boolean isSlotOf(String gpu, String slot) {
        return slot.regionMatches(0, gpu, 0, gpu.length() - 3);
    }
}

package io.harvesterhci.vgpu.lab.simulator;

import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/** Numbers IOMMU groups as the kernel does: a new device of any kind gets the lowest number that is free. */
final class IommuGroups {
    private final Map<String, Integer> byDevicePath = new HashMap<>();
    private final BitSet used = new BitSet();

    int add(String devicePath) {
        return byDevicePath.computeIfAbsent(devicePath, path -> {
            int number = used.nextClearBit(0);
            used.set(number);
            return number;
        });
    }

    void remove(String devicePath) {
        Integer number = byDevicePath.remove(devicePath);
        if (number != null && !byDevicePath.containsValue(number)) {
            used.clear(number);
        }
    }

    /** Moves the second device, and all others of its group, into the first one's. */
    void merge(String devicePath, String otherPath) {
        int kept = of(devicePath);
        int dropped = of(otherPath);
        byDevicePath.replaceAll((path, number) -> number == dropped ? kept : number);
        used.set(dropped, dropped == kept);
    }

    int of(String devicePath) {
        Integer number = byDevicePath.get(devicePath);
        if (number == null) {
            throw new IllegalStateException(devicePath + " is not there");
        }
        return number;
    }
}

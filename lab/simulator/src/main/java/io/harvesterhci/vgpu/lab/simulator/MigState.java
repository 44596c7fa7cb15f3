package io.harvesterhci.vgpu.lab.simulator;

import io.harvesterhci.vgpu.lab.simulator.InstanceProfile.Slot;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** A card's MIG mode and its instances. */
final class MigState {
    final SortedMap<Integer, GpuInstance> instancesById = new TreeMap<>();
    boolean on;
    /** The mode after the next reset. */
    boolean pending;

    MigState(boolean on) {
        this.on = on;
        this.pending = on;
    }

    List<GpuInstance> instances() {
        return List.copyOf(instancesById.values());
    }

    /** Where one more instance could go, in the driver's order of choice. */
    List<Slot> freeSlots(InstanceProfile profile) {
        if (count(profile) == profile.max()) {
            return List.of();
        }
        return profile.slots().stream()
                .filter(slot -> instancesById.values().stream()
                        .noneMatch(instance -> instance.overlaps(slot.start(), profile.width())))
                .toList();
    }

    int free(InstanceProfile profile) {
        return Math.min(freeSlots(profile).size(), profile.max() - count(profile));
    }

    GpuInstance create(InstanceProfile profile, Slot slot) {
        GpuInstance instance = new GpuInstance(profile, slot);
        instancesById.put(instance.id, instance);
        return instance;
    }

    private int count(InstanceProfile profile) {
        return (int) instancesById.values().stream()
                .filter(instance -> instance.profile.equals(profile))
                .count();
    }
}

package io.harvesterhci.vgpu.agent.device.holders;

import io.harvesterhci.vgpu.core.device.OpenableDevice;
import java.util.List;
import java.util.Set;

/**
 * The devices whose holders are asked for. The costly checks are made only where a decision depends on them.
 *
 * @param toRemove the ids of those that go if they are free
 * @param everyAllocation whether a recent allocation matters also for those that stay
 */
public record HolderQuery(List<Subject> subjects, Set<String> toRemove, boolean everyAllocation) {
    static final HolderQuery NONE = new HolderQuery(List.of(), Set.of(), false);

    /** A device, and the resources by which a pod may ask for it. */
    public record Subject(OpenableDevice device, List<String> resourceNames) {
        String id() {
            return device.id();
        }
    }
}

package io.harvesterhci.vgpu.deviceplugin;

import java.util.List;

/** Says what a container needs to use the devices that the kubelet picked for it. */
@FunctionalInterface
public interface Allocator {
    /** Grants every device or none: a pod that started with too few would fail later and less clearly. */
    Allocation allocate(List<String> deviceIds) throws AllocationException;
}

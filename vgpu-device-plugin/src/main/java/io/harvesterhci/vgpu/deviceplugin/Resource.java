package io.harvesterhci.vgpu.deviceplugin;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An extended resource, such as {@code nvidia.com/NVIDIA_A2-4Q}, with all of its devices.
 *
 * @param chooser null to leave the choice to the kubelet, which learns that only when the resource is registered
 */
public record Resource(
        String name,
        List<Device> devices,
        Allocator allocator,
        @Nullable Chooser chooser) {
    public Resource {
        devices = List.copyOf(devices);
    }
}

package io.harvesterhci.vgpu.deviceplugin;

import java.util.List;

/** An extended resource, such as {@code nvidia.com/NVIDIA_A2-4Q}, with all of its devices. */
public record Resource(String name, List<Device> devices, Allocator allocator) {
    public Resource {
        devices = List.copyOf(devices);
    }
}

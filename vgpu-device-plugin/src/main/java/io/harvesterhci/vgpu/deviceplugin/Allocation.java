package io.harvesterhci.vgpu.deviceplugin;

import java.util.List;
import java.util.Map;

/** A container's variables, and the device nodes that it gets at the same paths as on the host. */
public record Allocation(Map<String, String> environment, List<String> deviceNodes) {
    public Allocation {
        environment = Map.copyOf(environment);
        deviceNodes = List.copyOf(deviceNodes);
    }
}

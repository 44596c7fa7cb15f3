package io.harvesterhci.vgpu.scenario;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.core.gpu.naming.Names;
import io.harvesterhci.vgpu.deviceplugin.Device;
import io.harvesterhci.vgpu.deviceplugin.Resource;
import io.harvesterhci.vgpu.kube.object.Patches;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Writes the counts of a {@link World}'s devices on its Node, as the kubelet does. */
final class KubeletStatus {
    private final Set<String> everServed = new TreeSet<>();

    void report(World world) {
        FakeApiServer api = world.api;
        ObjectNode patch = Patches.empty();
        JsonNode status = api.json(Node.class, World.NODE).path("status");
        // Of a resource that no plugin serves, the kubelet calls the whole capacity allocatable.
        status.path("capacity").forEachEntry(patch.withObject("/status/allocatable")::set);
        everServed.addAll(world.kubelet.resources.keySet());
        Set<String> names = new TreeSet<>(world.kubelet.resources.keySet());
        status.path("capacity")
                .propertyStream()
                .map(Map.Entry::getKey)
                .filter(name -> Names.looksLikeVgpu(name) || everServed.contains(name))
                .forEach(names::add);
        for (String name : names) {
            List<Device> devices = Optional.ofNullable(world.kubelet.resources.get(name))
                    .map(Resource::devices)
                    .orElse(List.of());
            patch.withObject("/status/capacity").put(name, String.valueOf(devices.size()));
            patch.withObject("/status/allocatable")
                    .put(
                            name,
                            String.valueOf(
                                    devices.stream().filter(Device::healthy).count()));
        }
        api.edit(Node.class, World.NODE, patch);
    }
}

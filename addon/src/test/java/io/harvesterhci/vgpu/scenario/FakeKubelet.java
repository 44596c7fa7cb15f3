package io.harvesterhci.vgpu.scenario;

import static java.util.stream.Collectors.toSet;

import io.harvesterhci.vgpu.core.gpu.naming.Names;
import io.harvesterhci.vgpu.deviceplugin.Advertiser;
import io.harvesterhci.vgpu.deviceplugin.Allocation;
import io.harvesterhci.vgpu.deviceplugin.AllocationException;
import io.harvesterhci.vgpu.deviceplugin.Assignment;
import io.harvesterhci.vgpu.deviceplugin.Device;
import io.harvesterhci.vgpu.deviceplugin.PodResources;
import io.harvesterhci.vgpu.deviceplugin.Resource;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Keeps what the agent advertises, and gives devices to pods as the kubelet does. */
final class FakeKubelet implements Advertiser, PodResources {
    final Map<String, Resource> resources = new TreeMap<>();
    final List<Assignment> assignments = new ArrayList<>();
    final Map<String, String> failures = new TreeMap<>();
    final Map<String, Set<String>> ofOtherPlugins = new TreeMap<>();
    boolean down;

    /** One that has just started answers before it knows its pods. */
    boolean starting;

    /** Runs after each answer about who holds what has been made up, to race with the agent's use of it. */
    Runnable afterAnswering = () -> {};

    @Override
    public void advertise(List<Resource> snapshot) {
        resources.clear();
        snapshot.forEach(resource -> resources.put(resource.name(), resource));
    }

    @Override
    public Map<String, String> failures() {
        return failures;
    }

    @Override
    public List<Assignment> assignments() throws IOException {
        if (down) {
            throw new IOException("connection refused");
        }
        List<Assignment> answer = starting ? List.of() : List.copyOf(assignments);
        afterAnswering.run();
        return answer;
    }

    @Override
    public Map<String, Set<String>> served() throws IOException {
        if (down) {
            throw new IOException("connection refused");
        }
        Map<String, Set<String>> served = new TreeMap<>(ofOtherPlugins);
        resources.forEach((name, resource) -> served.put(
                name,
                resource.devices().stream()
                        .filter(Device::healthy)
                        .map(Device::id)
                        .collect(toSet())));
        return served;
    }

    List<Device> devices(String type) {
        return Optional.ofNullable(resources.get(Names.resource(type)))
                .map(Resource::devices)
                .orElse(List.of());
    }

    List<String> healthy(String type) {
        return devices(type).stream().filter(Device::healthy).map(Device::id).toList();
    }

    Optional<String> free(String type) {
        return freeIds(type).stream().findFirst();
    }

    List<String> freeIds(String type) {
        return healthy(type).stream()
                .filter(id ->
                        assignments.stream().noneMatch(held -> held.deviceId().equals(id)))
                .toList();
    }

    /** What the plugin advises for a pod that wants so many. */
    List<String> preferred(String type, int count, String... mustInclude) {
        return resources.get(Names.resource(type)).chooser().choose(freeIds(type), List.of(mustInclude), count);
    }

    Allocation allocate(String type, String... ids) throws AllocationException {
        return resources.get(Names.resource(type)).allocator().allocate(List.of(ids));
    }
}

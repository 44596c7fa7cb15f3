package io.harvesterhci.vgpu.agent.device.registry;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.harvesterhci.vgpu.deviceplugin.Advertiser;
import io.harvesterhci.vgpu.deviceplugin.Allocation;
import io.harvesterhci.vgpu.deviceplugin.AllocationException;
import io.harvesterhci.vgpu.deviceplugin.Resource;
import io.harvesterhci.vgpu.kubevirt.DeviceKind;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Publishes each resource through a device plugin of its own. */
public record DevicePluginPublisher(Advertiser advertiser) implements DevicePublisher {
    /** A resource whose last device is withdrawn keeps its plugin, for an Allocate that is already on its way. */
    @Override
    public void publish(List<Device> devices, Set<String> withdrawn, DeviceRegistry registry) {
        List<Resource> resources = new ArrayList<>();
        devices.stream()
                .collect(groupingBy(Device::resourceName, TreeMap::new, toList()))
                .forEach((name, ofResource) -> resources.add(new Resource(
                        name,
                        ofResource.stream()
                                .filter(device -> !withdrawn.contains(device.id()))
                                .map(DevicePluginPublisher::listed)
                                .toList(),
                        ids -> allocate(name, registry.reserve(name, ids)),
                        ofResource.get(0).chooser().orElse(null))));
        advertiser.advertise(resources);
    }

    @Override
    public Map<String, String> failures() {
        return advertiser.failures();
    }

    private static io.harvesterhci.vgpu.deviceplugin.Device listed(Device device) {
        return new io.harvesterhci.vgpu.deviceplugin.Device(device.id(), device.isHealthy(), device.numaNode());
    }

    /** What a launcher needs to open these devices, and nothing that would let it open others. */
    private static Allocation allocate(String resourceName, List<Device> devices) throws AllocationException {
        if (devices.isEmpty()) {
            throw new AllocationException("no device of " + resourceName + " was asked for");
        }
        Set<DeviceKind> kinds = new HashSet<>();
        List<String> addresses = new ArrayList<>();
        Set<String> deviceNodes = new LinkedHashSet<>();
        for (Device device : devices) {
            Device.Access access = device.open();
            kinds.add(access.kind());
            addresses.add(access.address());
            deviceNodes.addAll(access.deviceNodes());
        }
        if (kinds.size() > 1) {
            throw new AllocationException(
                    "KubeVirt cannot give one VM both an mdev and a PCI function of " + resourceName);
        }

        return new Allocation(
                kinds.iterator().next().launcherEnvironment(resourceName, addresses), List.copyOf(deviceNodes));
    }
}

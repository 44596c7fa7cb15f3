package io.harvesterhci.vgpu.agent.device.holders;

import static java.util.stream.Collectors.toSet;

import io.harvesterhci.vgpu.agent.context.Machine;
import io.harvesterhci.vgpu.agent.context.NodeCache;
import io.harvesterhci.vgpu.agent.device.registry.Device;
import io.harvesterhci.vgpu.agent.device.registry.DeviceRegistry;
import io.harvesterhci.vgpu.core.device.DeviceHolds;
import io.harvesterhci.vgpu.core.device.OpenableDevice;
import io.harvesterhci.vgpu.host.kernel.DeviceOpeners;
import io.harvesterhci.vgpu.kube.reconcile.ReconcilePass;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

/** Asks every source who holds a device. It is free only if all of them say so. Any thread may ask. */
public final class HolderFinder {
    private final DeviceRegistry registry;
    private final KubeletHolderSource kubelet;
    private final OpenDeviceSource openDevices;
    private final List<HolderSource> sources;

    public HolderFinder(DeviceRegistry registry, Machine machine, NodeCache cache, InstantSource clock) {
        this.registry = registry;
        kubelet = new KubeletHolderSource(machine.podResources(), cache);
        openDevices = new OpenDeviceSource(new DeviceOpeners(machine.files()), clock);
        // Allocations come first, so that none can fall between their answer and the kubelet's.
        sources = new CopyOnWriteArrayList<>(List.of(new RecentAllocationSource(registry), kubelet, openDevices));
    }

    /** For a kind of device that has a further way to be in use. It is asked last, and about every kind. */
    public void add(HolderSource source) {
        sources.add(source);
    }

    public DeviceHolds find(ReconcilePass pass, HolderQuery query) {
        DeviceHolds holds = DeviceHolds.FREE;
        for (HolderSource source : sources) {
            holds = holds.and(source.holds(pass, query, holds));
        }
        return holds;
    }

    /** Only what the kubelet has assigned, which is enough for a report and never for a removal. */
    public DeviceHolds findAssigned(ReconcilePass pass) {
        return kubelet.holds(pass, HolderQuery.NONE, DeviceHolds.FREE);
    }

    /** For a device that the kubelet is giving to a pod: who still has it open. */
    public Optional<String> openerBeforeGranting(OpenableDevice device) {
        return openDevices.beforeGranting(device);
    }

    /** Forgets the devices that are no longer offered. */
    public void prune() {
        openDevices.retain(registry.devices().stream().map(Device::id).collect(toSet()));
    }
}

package io.harvesterhci.vgpu.agent.passthrough;

import static java.util.stream.Collectors.toSet;

import io.harvesterhci.vgpu.agent.device.holders.HolderFinder;
import io.harvesterhci.vgpu.agent.device.holders.HolderQuery;
import io.harvesterhci.vgpu.agent.passthrough.pass.PassthroughPass;
import io.harvesterhci.vgpu.api.DeviceEntry;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.core.device.DeviceHolds;
import io.harvesterhci.vgpu.core.device.OpenableDevice;
import io.harvesterhci.vgpu.core.passthrough.state.HostProtection;
import io.harvesterhci.vgpu.core.passthrough.state.HostUse;
import io.harvesterhci.vgpu.core.passthrough.state.PciFunction;
import io.harvesterhci.vgpu.kube.convert.Reports;
import io.harvesterhci.vgpu.kube.reconcile.ReconcilePass;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Reports the devices that have no claim and are not free: those of the host, and those that something holds. */
final class UnclaimedDevices {
    /** Asking for their holders reads every descriptor on the node, and no change of ours depends on the answer. */
    private static final Duration ASK_EVERY = Duration.ofSeconds(30);

    private record Answer(Instant at, List<OpenableDevice> about, DeviceHolds holds) {}

    private final HolderFinder holders;
    private Answer last = new Answer(Instant.EPOCH, List.of(), DeviceHolds.FREE);

    UnclaimedDevices(HolderFinder holders) {
        this.holders = holders;
    }

    /** Takes the entries that the report has already. */
    List<DeviceEntry> entries(PassthroughPass pass, List<DeviceEntry> reported) {
        HostProtection protection = pass.look().protection();
        List<DeviceEntry> entries = new ArrayList<>();
        Set<String> known = reported.stream().map(DeviceEntry::name).collect(toSet());
        Map<String, OpenableDevice> onVfio = new TreeMap<>();
        for (PciFunction function : pass.look().listedFunctions().toList()) {
            String name = pass.nameOf(function.address());
            Optional<HostUse> use = protection.of(function);
            use.ifPresent(found -> entries.add(protectedEntry(DeviceEntry.PCI, name, found)));
            if (use.isEmpty() && function.isPassedThrough() && !known.contains(name)) {
                onVfio.put(name, new OpenableDevice(function.address().toString(), function.iommuGroup(), null));
            }
        }
        pass.look()
                .usbByName()
                .forEach((name, device) -> protection
                        .of(device)
                        .ifPresent(use -> entries.add(protectedEntry(DeviceEntry.USB, name, use))));
        entries.removeIf(entry -> known.contains(entry.name()));

        // pcidevices would unbind these as it starts, so a hand-back has to know of them.
        DeviceHolds holds = holdsOn(pass.timing(), List.copyOf(onVfio.values()));
        onVfio.forEach((name, device) -> {
            if (!holds.on(device.id()).isEmpty()) {
                VGPUNode.HolderEntry holder =
                        holds.holderOf(device.id()).map(Reports::entryOf).orElse(null);
                entries.add(new DeviceEntry(DeviceEntry.PCI, name, null, null, false, true, holder, false, List.of()));
            }
        });
        return entries;
    }

    private DeviceHolds holdsOn(ReconcilePass pass, List<OpenableDevice> devices) {
        if (devices.isEmpty()) {
            return DeviceHolds.FREE;
        }
        if (!devices.equals(last.about()) || pass.reached(last.at().plus(ASK_EVERY))) {
            List<HolderQuery.Subject> subjects = devices.stream()
                    .map(device -> new HolderQuery.Subject(device, List.of()))
                    .toList();
            last = new Answer(pass.now(), devices, holders.find(pass, new HolderQuery(subjects, Set.of(), false)));
        }
        return last.holds();
    }

    private static DeviceEntry protectedEntry(String kind, String name, HostUse use) {
        return new DeviceEntry(kind, name, use.description(), null, false, false, null, false, List.of());
    }
}

package io.harvesterhci.vgpu.cluster.status;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.harvesterhci.vgpu.cluster.doctor.device.ClusterDevices;
import io.harvesterhci.vgpu.cluster.doctor.device.DeviceObjects;
import io.harvesterhci.vgpu.cluster.doctor.device.DeviceState;
import io.harvesterhci.vgpu.cluster.doctor.device.Hardware;
import io.harvesterhci.vgpu.cluster.doctor.device.HostDevice;
import io.harvesterhci.vgpu.cluster.doctor.finding.ClusterFinding;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One PCI function, USB device or NIC.
 *
 * @param deviceName what a VM asks for, once it is claimed
 * @param pooled others of its model may have that name too
 * @param numVFs how many virtual functions a NIC is to have
 * @param vfs the names of those that it has
 * @param ours the add-on does its node's passthrough, and not pcidevices
 * @param stale its node's agent is not reporting, so this is as it was last seen
 */
public record DeviceOverview(
        String name,
        String kind,
        String node,
        @Nullable String address,
        @Nullable String id,
        @Nullable String description,
        @Nullable String driver,
        @Nullable String iommuGroup,
        DeviceState state,
        boolean claimed,
        @Nullable String user,
        @Nullable String holder,
        @JsonProperty("protected") @Nullable String protection,
        @Nullable String deviceName,
        boolean pooled,
        @Nullable Long numVFs,
        List<String> vfs,
        boolean ours,
        boolean stale,
        @Nullable ClusterFinding finding) {

    public static List<DeviceOverview> of(ClusterDevices devices, Predicate<HostDevice> wanted) {
        Map<String, Boolean> stale = new HashMap<>();
        return devices.all().stream()
                .filter(wanted)
                .map(device -> of(
                        device,
                        device.isOurs()
                                && stale.computeIfAbsent(
                                        device.node(),
                                        node -> devices.snapshot()
                                                .whyStale(node)
                                                .isPresent())))
                .toList();
    }

    private static DeviceOverview of(HostDevice device, boolean stale) {
        DeviceObjects objects = device.objects();
        Hardware hardware = device.hardware();
        return new DeviceOverview(
                device.name(),
                objects.kind(),
                device.node(),
                hardware.address(),
                hardware.id(),
                hardware.description(),
                hardware.driver(),
                hardware.iommuGroup(),
                device.state(),
                device.isClaimed(),
                objects.user().orElse(null),
                device.usedBy().orElse(null),
                device.protection().orElse(null),
                device.deviceName().orElse(null),
                device.isPooled(),
                objects.nic().map(nic -> nic.getSpec().numVFs()).orElse(null),
                objects.vfs(),
                device.isOurs(),
                stale,
                device.finding().orElse(null));
    }
}

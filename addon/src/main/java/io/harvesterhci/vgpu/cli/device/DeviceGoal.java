package io.harvesterhci.vgpu.cli.device;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.api.passthrough.SRIOVNetworkDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDeviceClaim;
import io.harvesterhci.vgpu.cli.client.Connection;
import io.harvesterhci.vgpu.cli.client.SnapshotLoader;
import io.harvesterhci.vgpu.cluster.doctor.device.ClusterDevices;
import io.harvesterhci.vgpu.cluster.doctor.device.DeviceState;
import io.harvesterhci.vgpu.cluster.doctor.device.HostDevice;
import io.harvesterhci.vgpu.cluster.doctor.finding.Audience;
import io.harvesterhci.vgpu.cluster.doctor.finding.ClusterFinding;
import io.harvesterhci.vgpu.cluster.status.EditProgress;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.gpu.naming.Names;
import io.harvesterhci.vgpu.kube.convert.Reports;
import io.harvesterhci.vgpu.kube.pcidevices.PciDevicesDaemonSet;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * What an edit asks of one device.
 *
 * @param outcome takes the device as it is now, and says what it has become. Empty until it is there
 */
public record DeviceGoal(
        String kind, String name, String node, Function<Optional<HostDevice>, Optional<String>> outcome) {
    static DeviceGoal of(HostDevice device, Function<Optional<HostDevice>, Optional<String>> outcome) {
        return new DeviceGoal(device.objects().kind(), device.name(), device.node(), outcome);
    }

    /** Only the objects of the goals' nodes, and no VMs, since this is asked twice a second. */
    public static ClusterDevices load(Connection connection, List<DeviceGoal> goals) throws IOException {
        SnapshotLoader loader = new SnapshotLoader(connection)
                .want(List.of(PCIDeviceClaim.class, USBDeviceClaim.class))
                .want(DaemonSet.class, "", PciDevicesDaemonSet.SELECTOR);
        for (String node : goals.stream()
                .map(DeviceGoal::node)
                .filter(name -> !name.isEmpty())
                .distinct()
                .toList()) {
            String label = Keys.NODE_LABEL + "=" + Names.labelValue(node);
            loader.wantNamed(VGPUNode.class, node)
                    .wantNamed(Node.class, node)
                    .want(SRIOVGPUDevice.class, "", label)
                    .want(PCIDevice.class, "", label)
                    .want(USBDevice.class, "", label)
                    .want(SRIOVNetworkDevice.class, "", label);
        }
        return new ClusterDevices(loader.snapshot(), Audience.COMMAND_LINE);
    }

    public Optional<HostDevice> deviceIn(ClusterDevices devices) {
        return devices.on(node)
                .filter(device -> device.is(kind) && device.name().equals(name))
                .findFirst();
    }

    public EditProgress progressIn(ClusterDevices devices) {
        Optional<HostDevice> device = deviceIn(devices);
        Optional<String> result = outcome.apply(device);
        if (result.isPresent()) {
            return new EditProgress(name, true, false, "Done", result.get());
        }
        // A GPU's claim waits for as long as the driver takes to switch its virtual functions off.
        boolean followsItsGpu = devices.snapshot().cluster().gpusOn(node).stream()
                .anyMatch(gpu -> name.equals(gpu.name()) && Reports.says(gpu, Reason.DISABLING));
        boolean isOurs = devices.snapshot().cluster().servesPassthrough(node);
        return device.flatMap(HostDevice::finding)
                .map(found -> new EditProgress(
                        name,
                        false,
                        found.severity() == ClusterFinding.Severity.FAULT && !followsItsGpu,
                        found.reason(),
                        found.message()))
                .or(() -> device.filter(found -> found.state() == DeviceState.PROTECTED)
                        .flatMap(HostDevice::protection)
                        .map(use -> new EditProgress(name, false, true, Reason.PROTECTED.code(), use)))
                .orElseGet(() -> new EditProgress(
                        name,
                        false,
                        false,
                        "Requested",
                        "Waiting for " + (isOurs ? "the node's agent." : "pcidevices-controller.")));
    }
}

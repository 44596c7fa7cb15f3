package io.harvesterhci.vgpu.cli.command.device;

import io.harvesterhci.vgpu.cli.client.Connection;
import io.harvesterhci.vgpu.cli.command.ClusterCommand;
import io.harvesterhci.vgpu.cli.device.DeviceEdit;
import io.harvesterhci.vgpu.cli.device.DeviceLookup;
import io.harvesterhci.vgpu.cli.output.DevicesText;
import io.harvesterhci.vgpu.cluster.doctor.device.ClusterDevices;
import io.harvesterhci.vgpu.cluster.doctor.device.HostDevice;
import io.harvesterhci.vgpu.cluster.doctor.finding.Audience;
import io.harvesterhci.vgpu.cluster.status.DeviceOverview;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

@Command(
        name = "devices",
        description = "Lists PCI functions, USB devices and SR-IOV NICs, and passes them through to VMs.",
        subcommands = {ClaimCommand.class, ReleaseCommand.class, PinCommand.class, VfsCommand.class},
        footer = {"  kubectl vgpu devices", "  kubectl vgpu devices --node node1 --all -o json"})
public final class DevicesCommand extends ClusterCommand {
    @Option(
            names = "--node",
            paramLabel = "NODE",
            scope = ScopeType.INHERIT,
            description = "Only this node's devices. An address will then do for a name.")
    @Nullable
    String node;

    @Option(names = "--all", description = "Also the chipset's functions and USB hubs.")
    boolean all;

    record Devices(List<DeviceOverview> devices) {}

    @Override
    protected int run(Connection connection) throws IOException {
        ClusterDevices devices = DeviceEdit.loadVisible(connection, Audience.COMMAND_LINE);
        Optional<String> gap = devices.whyIncomplete();
        if (gap.isPresent() && devices.all().isEmpty()) {
            throw new IOException(gap.get());
        }
        gap.ifPresent(cause -> tell("vgpu: " + cause + ", so this list is incomplete"));
        lookupIn(devices).checkNode();
        Predicate<HostDevice> isOnNode = device -> node == null || node.equals(device.node());
        List<DeviceOverview> shown = DeviceOverview.of(devices, isOnNode.and(device -> all || device.isNotable()));
        long leftOut = devices.all().stream().filter(isOnNode).count() - shown.size();
        output.print(new Devices(shown), () -> new DevicesText(colours()).of(shown, leftOut));
        return 0;
    }

    DeviceLookup lookupIn(ClusterDevices devices) {
        return new DeviceLookup(devices, Optional.ofNullable(node));
    }
}

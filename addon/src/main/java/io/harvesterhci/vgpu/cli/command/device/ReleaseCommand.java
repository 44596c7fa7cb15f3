package io.harvesterhci.vgpu.cli.command.device;

import io.harvesterhci.vgpu.cli.client.Connection;
import io.harvesterhci.vgpu.cli.device.DeviceLookup;
import io.harvesterhci.vgpu.cli.device.ReleaseEdits;
import io.harvesterhci.vgpu.cluster.doctor.finding.Audience;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "release",
        description = "Gives claimed devices back to the host, with their IOMMU groups. No VM loses its device.",
        footer = {
            "  kubectl vgpu devices release node1-000006000",
            "  kubectl vgpu devices release --when-idle node1-000006000"
        })
final class ReleaseCommand extends DeviceEditCommand {
    @Parameters(
            paramLabel = "CLAIMED",
            arity = "1..*",
            description = "Names from kubectl vgpu devices, or addresses with --node.")
    List<String> names = new ArrayList<>();

    @Option(names = "--when-idle", description = "A device that a VM holds goes once that has stopped.")
    boolean whenIdle;

    @Override
    protected int run(Connection connection) throws IOException, InterruptedException {
        DeviceLookup lookup = lookUp(connection);
        ReleaseEdits edits = new ReleaseEdits(lookup.devices(), Audience.COMMAND_LINE, whenIdle);
        return carryOut(connection, edits.plan(lookup.claimable(names)), List.of());
    }
}

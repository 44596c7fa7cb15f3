package io.harvesterhci.vgpu.cli.command.device;

import io.harvesterhci.vgpu.cli.client.Connection;
import io.harvesterhci.vgpu.cli.device.DeviceLookup;
import io.harvesterhci.vgpu.cli.device.PinEdits;
import io.harvesterhci.vgpu.cluster.doctor.device.HostDevice;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "pin",
        description = "Gives an adopted claim a deviceName of its own, so that a VM gets exactly that device.",
        footer = {"  kubectl vgpu devices pin --dry-run node1-000006000", "  kubectl vgpu devices pin node1-000006000"})
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class PinCommand extends DeviceEditCommand {
    @Parameters(paramLabel = "CLAIMED", description = "A name from kubectl vgpu devices, or an address with --node.")
    String name;

    @Override
    protected int run(Connection connection) throws IOException, InterruptedException {
        DeviceLookup lookup = lookUp(connection);
        HostDevice device = lookup.claimable(List.of(name)).get(0);
        // A held device still has its old name, which is not the one to give to a VM.
        return carryOut(
                connection,
                new PinEdits(lookup.devices()).plan(device),
                device.usedBy().isEmpty() && waiter.waits() ? List.of(device) : List.of());
    }
}

package io.harvesterhci.vgpu.cli.command.device;

import io.harvesterhci.vgpu.cli.client.Connection;
import io.harvesterhci.vgpu.cli.device.ClaimEdits;
import io.harvesterhci.vgpu.cli.device.DeviceEdit;
import io.harvesterhci.vgpu.cli.device.DeviceGoal;
import io.harvesterhci.vgpu.cli.device.DeviceLookup;
import io.harvesterhci.vgpu.cluster.doctor.device.HostDevice;
import io.harvesterhci.vgpu.cluster.doctor.finding.Audience;
import io.harvesterhci.vgpu.cluster.status.EditProgress;
import io.harvesterhci.vgpu.core.common.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "claim",
        description = "Takes devices from the host for VMs, with their IOMMU groups, and waits until they are ready.",
        footer = {
            "  kubectl vgpu devices claim node1-000006000",
            "  kubectl vgpu devices claim --node node1 0000:06:00.0"
        })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class ClaimCommand extends DeviceEditCommand {
    @Parameters(
            paramLabel = "DEVICE",
            arity = "1..*",
            description = "Names from kubectl vgpu devices, or addresses with --node.")
    List<String> names = new ArrayList<>();

    @Option(
            names = "--user",
            paramLabel = "USER",
            defaultValue = ClaimEdits.DEFAULT_USER,
            description = "The user to whom Harvester's VM form offers them.")
    String user;

    @Option(names = "--disable-gpu", description = "First switches off a GPU that is enabled for vGPUs and idle.")
    boolean disablesGpu;

    @Override
    protected void checkUsage() {
        super.checkUsage();
        if (user.isBlank()) {
            throw misuse("--user takes a name");
        }
    }

    @Override
    protected int run(Connection connection) throws IOException, InterruptedException {
        DeviceLookup lookup = lookUp(connection);
        List<HostDevice> gpus = disablesGpu ? editsFor(lookup).gpusInTheWay(lookup.claimable(names)) : List.of();
        if (!gpus.isEmpty()) {
            // No GPU loses its vGPUs for a request that another of its devices would fail.
            editsFor(lookup).planBeside(gpus, lookup.claimable(names)).rehearse(connection);
            DeviceEdit off = editsFor(lookup).switchOff(gpus);
            off.notes().forEach(this::tell);
            if (dryRun) {
                List<String> writes = new ArrayList<>(off.rehearse(connection));
                writes.add("then claim " + Text.some(names));
                return show(new Rehearsal(off.notes(), writes));
            }
            off.apply(connection).forEach(warning -> tell("Warning: " + warning));
            awaitOff(connection, off.goals());
            lookup = lookUp(connection);
        }
        List<HostDevice> named = lookup.claimable(names);
        return carryOut(connection, editsFor(lookup).plan(named), named);
    }

    private ClaimEdits editsFor(DeviceLookup lookup) {
        return new ClaimEdits(lookup.devices(), Audience.COMMAND_LINE, user);
    }

    /** A claim is refused until the GPU is off, so this waits even with --wait=false. */
    private void awaitOff(Connection connection, List<DeviceGoal> goals) throws IOException, InterruptedException {
        for (EditProgress gpu : waiter.await(progressOf(connection, goals), this::tell)) {
            if (!gpu.done()) {
                throw new IOException("GPU " + gpu.name() + " is not free, so nothing was claimed. " + gpu.message());
            }
        }
    }
}

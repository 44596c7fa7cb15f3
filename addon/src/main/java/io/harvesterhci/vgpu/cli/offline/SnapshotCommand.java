package io.harvesterhci.vgpu.cli.offline;

import io.harvesterhci.vgpu.cli.output.OutputFormat;
import io.harvesterhci.vgpu.cli.output.Subcommand;
import io.harvesterhci.vgpu.core.passthrough.state.ClusterUses;
import io.harvesterhci.vgpu.host.devices.DeviceHost;
import io.harvesterhci.vgpu.host.devices.DeviceSnapshots;
import io.harvesterhci.vgpu.host.fs.HostFiles;
import io.harvesterhci.vgpu.host.fs.HostSnapshot;
import io.harvesterhci.vgpu.host.nvidia.sysfs.GpuHost;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "snapshot", hidden = true, description = "Prints what inspect reads, for doctor --bundle.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class SnapshotCommand extends Subcommand {
    @Option(names = "--host-root", paramLabel = "DIR", defaultValue = "/", description = "Reads DIR/sys.")
    Path hostRoot;

    @Override
    public Integer call() throws IOException {
        HostSnapshot snapshot = HostSnapshot.blank();
        HostFiles files = snapshot.recording(InspectCommand.directory(hostRoot));
        InspectCommand.observe(files, "under " + hostRoot);
        new GpuHost(files).driverVersion();
        new DeviceHost(files).read(ClusterUses.NONE);
        print(OutputFormat.json(DeviceSnapshots.redacted(snapshot)));
        return 0;
    }
}

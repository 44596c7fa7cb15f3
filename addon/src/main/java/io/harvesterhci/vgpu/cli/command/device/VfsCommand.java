package io.harvesterhci.vgpu.cli.command.device;

import static java.util.Objects.requireNonNullElse;

import io.harvesterhci.vgpu.cli.client.Connection;
import io.harvesterhci.vgpu.cli.device.DeviceLookup;
import io.harvesterhci.vgpu.cli.device.VfEdits;
import io.harvesterhci.vgpu.cluster.doctor.device.HostDevice;
import io.harvesterhci.vgpu.core.passthrough.state.VfSetting;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "vfs",
        description = "Sets how many virtual functions a NIC has, and the MAC address and trust of one.",
        footer = {
            "  kubectl vgpu devices vfs node1-ens1f1 8",
            "  kubectl vgpu devices vfs node1-ens1f1 --vf 0 --mac 02:00:00:00:00:01 --trust"
        })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class VfsCommand extends DeviceEditCommand {
    @Parameters(index = "0", paramLabel = "NIC", description = "Its name, or with --node its address or interface.")
    String name;

    @Parameters(index = "1", arity = "0..1", paramLabel = "COUNT", description = "Without it, the count stays.")
    @Nullable
    Long count;

    @Option(names = "--vf", paramLabel = "N", description = "The one that --mac and --trust are for. The first is 0.")
    @Nullable
    Integer vf;

    @Option(names = "--mac", paramLabel = "MAC", description = "Its fixed MAC address.")
    @Nullable
    String mac;

    @Option(
            names = "--trust",
            paramLabel = "BOOL",
            arity = "0..1",
            fallbackValue = "true",
            description = "Whether its guest may change that address, and receive others' traffic.")
    @Nullable
    Boolean trust;

    @Override
    protected void checkUsage() {
        super.checkUsage();
        if ((vf == null) != (mac == null && trust == null)) {
            throw misuse("--vf needs --mac or --trust, and those need --vf");
        }
        if (mac != null && !VfSetting.isMac(mac.toLowerCase(Locale.ROOT))) {
            throw misuse("--mac takes a unicast address, such as 02:00:00:00:00:01");
        }
        if (count == null && vf == null) {
            throw misuse("give a COUNT, or --vf");
        }
    }

    @Override
    protected int run(Connection connection) throws IOException, InterruptedException {
        DeviceLookup lookup = lookUp(connection);
        HostDevice nic = lookup.nic(name);
        long stored =
                nic.objects().nic().map(object -> object.getSpec().numVFs()).orElse(0L);
        Optional<VfEdits.Setting> setting =
                Optional.ofNullable(vf).map(index -> new VfEdits.Setting(index, new VfSetting(mac, trust)));
        return carryOut(
                connection,
                new VfEdits(lookup.devices()).plan(nic, requireNonNullElse(count, stored), setting),
                List.of());
    }
}

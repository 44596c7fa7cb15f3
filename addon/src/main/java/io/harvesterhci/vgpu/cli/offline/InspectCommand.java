package io.harvesterhci.vgpu.cli.offline;

import io.harvesterhci.vgpu.cli.output.OutputFormat;
import io.harvesterhci.vgpu.cli.output.Subcommand;
import io.harvesterhci.vgpu.cli.yaml.FilePosition;
import io.harvesterhci.vgpu.core.gpu.naming.SlotNumbering;
import io.harvesterhci.vgpu.core.gpu.state.Gpu;
import io.harvesterhci.vgpu.core.gpu.state.Slot;
import io.harvesterhci.vgpu.core.gpu.type.VgpuType;
import io.harvesterhci.vgpu.core.passthrough.state.ClusterUses;
import io.harvesterhci.vgpu.host.devices.DeviceHost;
import io.harvesterhci.vgpu.host.devices.DeviceSnapshots;
import io.harvesterhci.vgpu.host.fs.HostDirectory;
import io.harvesterhci.vgpu.host.fs.HostFiles;
import io.harvesterhci.vgpu.host.fs.HostSnapshot;
import io.harvesterhci.vgpu.host.nvidia.sysfs.GpuHints;
import io.harvesterhci.vgpu.host.nvidia.sysfs.GpuHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "inspect",
        description = "Shows a machine's GPUs, vGPUs and other devices. Needs no cluster, changes nothing.",
        footerHeading = "%nExamples:%n",
        footer = {
            "  vgpu inspect -o json",
            "  vgpu inspect --devices",
            "  vgpu inspect --bundle vgpu-bundle.json --node node1"
        })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class InspectCommand extends Subcommand {
    @Option(names = "--host-root", paramLabel = "DIR", defaultValue = "/", description = "Reads DIR/sys.")
    Path hostRoot;

    @Option(names = "--bundle", paramLabel = "FILE", description = "Reads a file from doctor --bundle instead.")
    @Nullable
    String bundle;

    @Option(names = "--node", paramLabel = "NAME", description = "Which of the bundle's nodes, if it has several.")
    @Nullable
    String node;

    @Option(
            names = "--devices",
            description = "Adds the PCI and USB devices and the NICs, and says which the host needs."
                    + " Also reads DIR/proc and DIR/dev.")
    boolean devices;

    @Mixin
    OutputFormat output;

    @Override
    public Integer call() throws IOException {
        boolean hasHostRoot = command.commandLine().getParseResult().hasMatchedOption("--host-root");
        if ((bundle == null && node != null) || (bundle != null && hasHostRoot)) {
            throw misuse("give either --host-root, or --bundle with its --node");
        }
        HostFiles files = bundle == null ? directory(hostRoot) : hostIn(bundle);
        Inspection inspection = Inspection.of(observe(files, bundle == null ? "under " + hostRoot : "in " + bundle));
        if (devices) {
            DeviceInspection all = DeviceInspection.of(inspection, new DeviceHost(files).read(ClusterUses.NONE));
            output.print(all, () -> DeviceInspectionTable.of(all));
        } else {
            output.print(inspection, () -> InspectionTable.of(inspection));
        }
        return 0;
    }

    private HostFiles hostIn(String file) throws IOException {
        HostSnapshot snapshot = SupportBundle.hostIn(file, node);
        if (devices && !DeviceSnapshots.hasDevices(snapshot)) {
            throw FilePosition.of(file).error("that node's agent recorded only its GPUs; leave out --devices");
        }
        return snapshot;
    }

    static HostFiles directory(Path hostRoot) throws IOException {
        if (!Files.isDirectory(hostRoot.resolve("sys"))) {
            throw new IOException("there is no directory " + hostRoot.resolve("sys")
                    + "; --host-root takes the directory that holds sys");
        }
        return new HostDirectory(hostRoot);
    }

    static List<Gpu> observe(HostFiles files, String where) throws IOException {
        GpuHost host = new GpuHost(files);
        try {
            List<Gpu> gpus = host.addresses().stream().map(host::observe).toList();
            return gpus.stream().map(gpu -> named(host, gpu, gpus)).toList();
        } catch (IOException e) {
            throw new IOException(where + ", " + e.getMessage(), e);
        }
    }

    /** Another GPU of the model may still list the types that a full one no longer does. */
    private static Gpu named(GpuHost host, Gpu gpu, List<Gpu> all) {
        if (gpu.slots().stream().noneMatch(Slot::isUnnamed)) {
            return gpu;
        }
        List<VgpuType> types = all.stream()
                .filter(other -> Objects.equals(other.pciId(), gpu.pciId()))
                .flatMap(other -> other.supportedTypes().stream())
                .toList();
        return host.observe(gpu.address(), new GpuHints(types, Map.of(), SlotNumbering.NONE));
    }
}

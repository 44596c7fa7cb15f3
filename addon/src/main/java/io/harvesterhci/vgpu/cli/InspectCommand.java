package io.harvesterhci.vgpu.cli;

import io.harvesterhci.vgpu.host.GpuHost;
import io.harvesterhci.vgpu.host.HostDirectory;
import io.harvesterhci.vgpu.model.Gpu;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(name = "inspect", description = "Shows a machine's NVIDIA GPUs and vGPUs. Needs no cluster, changes nothing.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class InspectCommand implements Callable<Integer> {
    enum Format {
        TABLE,
        JSON
    }

    @Spec
    CommandSpec command;

    @Option(names = "--host-root", paramLabel = "DIR", defaultValue = "/", description = "Reads DIR/sys.")
    Path hostRoot;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            defaultValue = "table",
            description = "table or json.")
    Format format;

    @Override
    public Integer call() throws IOException {
        Inspection inspection = Inspection.of(observe());
        command.commandLine()
                .getOut()
                .print(format == Format.JSON ? inspection.toJson() : InspectionTable.of(inspection));
        command.commandLine().getOut().flush();
        return 0;
    }

    private List<Gpu> observe() throws IOException {
        if (!Files.isDirectory(hostRoot.resolve("sys"))) {
            throw new IOException("there is no directory " + hostRoot.resolve("sys")
                    + "; --host-root takes the directory that holds sys");
        }
        GpuHost host = new GpuHost(new HostDirectory(hostRoot));
        try {
            return host.addresses().stream().map(host::observe).toList();
        } catch (IOException e) {
            throw new IOException("under " + hostRoot + ", " + e.getMessage(), e);
        }
    }
}

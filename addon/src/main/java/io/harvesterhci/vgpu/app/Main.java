package io.harvesterhci.vgpu.app;

import io.harvesterhci.vgpu.app.agent.AgentCommand;
import io.harvesterhci.vgpu.app.agent.XidCodes;
import io.harvesterhci.vgpu.app.manager.ManagerCommand;
import io.harvesterhci.vgpu.cli.command.AdoptCommand;
import io.harvesterhci.vgpu.cli.command.BlockersCommand;
import io.harvesterhci.vgpu.cli.command.ClusterOptions;
import io.harvesterhci.vgpu.cli.command.DisableCommand;
import io.harvesterhci.vgpu.cli.command.DoctorCommand;
import io.harvesterhci.vgpu.cli.command.EnableCommand;
import io.harvesterhci.vgpu.cli.command.PlanCommand;
import io.harvesterhci.vgpu.cli.command.StatusCommand;
import io.harvesterhci.vgpu.cli.command.TypesCommand;
import io.harvesterhci.vgpu.cli.command.UiCommand;
import io.harvesterhci.vgpu.cli.command.WhyCommand;
import io.harvesterhci.vgpu.cli.command.device.DevicesCommand;
import io.harvesterhci.vgpu.cli.completion.CompleteCommand;
import io.harvesterhci.vgpu.cli.completion.CompletionCommand;
import io.harvesterhci.vgpu.cli.offline.ImportCommand;
import io.harvesterhci.vgpu.cli.offline.InspectCommand;
import io.harvesterhci.vgpu.cli.offline.SnapshotCommand;
import io.harvesterhci.vgpu.cli.output.Version;
import io.harvesterhci.vgpu.cli.setup.HandBackCommand;
import io.harvesterhci.vgpu.cli.setup.TakeOverCommand;
import io.harvesterhci.vgpu.cli.setup.UninstallCommand;
import io.harvesterhci.vgpu.cluster.handover.OwnedNodes;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.kube.nodefeatures.NodeResources;
import io.harvesterhci.vgpu.kube.object.Durations;
import io.harvesterhci.vgpu.kube.object.ObjectName;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Function;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.TypeConversionException;
import picocli.CommandLine.UnmatchedArgumentException;

@Command(
        name = "vgpu",
        description = "Shares NVIDIA GPUs among the virtual machines of Harvester and KubeVirt.",
        mixinStandardHelpOptions = true,
        showDefaultValues = true,
        scope = ScopeType.INHERIT,
        versionProvider = Version.class,
        subcommands = {
            StatusCommand.class,
            TypesCommand.class,
            EnableCommand.class,
            DisableCommand.class,
            DevicesCommand.class,
            WhyCommand.class,
            BlockersCommand.class,
            DoctorCommand.class,
            TakeOverCommand.class,
            HandBackCommand.class,
            UninstallCommand.class,
            UiCommand.class,
            PlanCommand.class,
            AdoptCommand.class,
            ImportCommand.class,
            InspectCommand.class,
            CompletionCommand.class,
            AgentCommand.class,
            ManagerCommand.class,
            SnapshotCommand.class,
            CompleteCommand.class
        })
public final class Main {

    @Mixin(name = ClusterOptions.MIXIN)
    final ClusterOptions cluster = new ClusterOptions();

    private Main() {}

    public static void main(String[] arguments) {
        int exitCode = commandLine().execute(arguments);
        // A PrintStream keeps its errors to itself, and a script must not take half a report for a whole one.
        if (System.out.checkError()) {
            System.err.println("vgpu: cannot write to standard output");
            exitCode = CommandLine.ExitCode.SOFTWARE;
        }
        System.exit(exitCode);
    }

    static CommandLine commandLine() {
        return new CommandLine(new Main())
                .setExpandAtFiles(false)
                .setUsageHelpAutoWidth(true)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .registerConverter(ObjectName.class, text -> convert(text, ObjectName::parse))
                .registerConverter(Duration.class, text -> convert(text, Durations::parse))
                .registerConverter(OwnedNodes.Choice.class, text -> convert(text, OwnedNodes.Choice::parse))
                .registerConverter(NodeResources.class, text -> convert(text, NodeResources::parse))
                .registerConverter(XidCodes.class, text -> convert(text, XidCodes::parse))
                .setParameterExceptionHandler(Main::reportMisuse)
                .setExecutionExceptionHandler(Main::reportFailure);
    }

    private static <T> T convert(String text, Function<String, T> parser) {
        try {
            return parser.apply(text);
        } catch (IllegalArgumentException e) {
            throw new TypeConversionException("'" + text + "': " + e.getMessage());
        }
    }

    private static int reportMisuse(ParameterException misuse, String[] arguments) {
        CommandLine command = misuse.getCommandLine();
        command.getErr().println("vgpu: " + Text.line(String.valueOf(misuse.getMessage())));
        UnmatchedArgumentException.printSuggestions(misuse, command.getErr());
        command.getErr().println("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
        return CommandLine.ExitCode.USAGE;
    }

    /** An IOException gets one line. Anything else is a bug, and keeps its stack trace. */
    private static int reportFailure(Exception failure, CommandLine command, ParseResult parsed) throws Exception {
        if (!(failure instanceof IOException)) {
            throw failure;
        }
        command.getErr().println("vgpu: " + Text.line(String.valueOf(failure.getMessage())));
        return CommandLine.ExitCode.SOFTWARE;
    }
}

package io.harvesterhci.vgpu.cli;

import static java.util.Objects.requireNonNullElse;

import io.harvesterhci.vgpu.features.NodeResources;
import io.harvesterhci.vgpu.kube.Durations;
import io.harvesterhci.vgpu.kube.ObjectName;
import io.harvesterhci.vgpu.model.Selector;
import io.harvesterhci.vgpu.model.Text;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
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
        versionProvider = Main.Release.class)
public final class Main {
    private static final List<Class<?>> COMMANDS = List.of(
            StatusCommand.class,
            TypesCommand.class,
            EnableCommand.class,
            DisableCommand.class,
            WhyCommand.class,
            BlockersCommand.class,
            DoctorCommand.class,
            UiCommand.class,
            PlanCommand.class,
            ImportCommand.class,
            InspectCommand.class,
            CompletionCommand.class,
            AgentCommand.class,
            ManagerCommand.class,
            SnapshotCommand.class,
            CompleteCommand.class);

    @Mixin
    final ClusterOptions cluster = new ClusterOptions();

    private Main() {}

    public static void main(String[] arguments) {
        int exitCode = commandLineWith(neededFor(arguments)).execute(arguments);
        // A PrintStream keeps its errors to itself, and a script must not take half a report for a whole one.
        if (System.out.checkError()) {
            System.err.println("vgpu: cannot write to standard output");
            exitCode = CommandLine.ExitCode.SOFTWARE;
        }
        System.exit(exitCode);
    }

    static CommandLine commandLine() {
        return commandLineWith(COMMANDS);
    }

    /** Reading every command's annotations would cost agent and manager start-up time, and memory for good. */
    private static List<Class<?>> neededFor(String[] arguments) {
        return switch (arguments.length == 0 ? "" : arguments[0]) {
            case "agent" -> List.of(AgentCommand.class);
            case "manager" -> List.of(ManagerCommand.class);
            default -> COMMANDS;
        };
    }

    private static CommandLine commandLineWith(List<Class<?>> commands) {
        CommandLine vgpu = new CommandLine(new Main());
        commands.forEach(vgpu::addSubcommand);
        return vgpu.setExpandAtFiles(false)
                .setUsageHelpAutoWidth(true)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .registerConverter(ObjectName.class, text -> convert(text, ObjectName::parse))
                .registerConverter(Duration.class, text -> convert(text, Durations::parse))
                .registerConverter(Selector.class, text -> convert(text, Selector::parse))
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

    /** A fault of the surroundings gets one line. Anything else is a bug, and keeps its stack trace. */
    private static int reportFailure(Exception failure, CommandLine command, ParseResult parsed) throws Exception {
        if (!(failure instanceof IOException)) {
            throw failure;
        }
        command.getErr().println("vgpu: " + Text.line(String.valueOf(failure.getMessage())));
        return CommandLine.ExitCode.SOFTWARE;
    }

    static final class Release implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {
                "vgpu " + requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "unreleased")
            };
        }
    }
}

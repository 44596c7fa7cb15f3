package io.harvesterhci.vgpu.cli.completion;

import io.harvesterhci.vgpu.api.DeviceEntry;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.cli.client.Connection;
import io.harvesterhci.vgpu.cli.client.SnapshotLoader;
import io.harvesterhci.vgpu.cli.output.Subcommand;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.doctor.device.ClusterDevices;
import io.harvesterhci.vgpu.cluster.doctor.device.DeviceState;
import io.harvesterhci.vgpu.cluster.doctor.device.HostDevice;
import io.harvesterhci.vgpu.cluster.doctor.finding.Audience;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.ClusterSnapshot;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.core.gpu.type.GpuMode;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.kubevirt.v1.VirtualMachine;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.Stack;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Answers in the form that kubectl expects of a plugin's completion: a word a line, and then a directive. */
@Command(
        name = "__complete",
        hidden = true,
        preprocessor = CompleteCommand.TakeAll.class,
        description = "Completes the last of the words that follow.")
public final class CompleteCommand extends Subcommand {
    private static final String NO_FILES = ":4";
    private static final String FILES = ":0";
    private static final Map<String, List<String>> FIXED = Map.of(
            "FORMAT", List.of("table", "json", "yaml"),
            "MODE", Arrays.stream(GpuMode.values()).map(GpuMode::code).toList(),
            "SHELL", List.of("bash", "zsh"));

    /** Its words are another command line, in which even --help is only a word. */
    static final class TakeAll implements CommandLine.IParameterPreprocessor {
        @Override
        public boolean preprocess(
                Stack<String> words, CommandSpec command, @Nullable ArgSpec none, Map<String, Object> info) {
            while (!words.isEmpty()) {
                ((CompleteCommand) command.userObject()).words.add(words.pop());
            }
            return true;
        }
    }

    private final List<String> words = new ArrayList<>();

    @Override
    public Integer call() {
        String last = words.isEmpty() ? "" : words.get(words.size() - 1);
        List<String> before = words.subList(0, Math.max(0, words.size() - 1));
        CommandSpec target = targetOf(before);
        OptionSpec option = before.isEmpty() ? null : target.optionsMap().get(before.get(before.size() - 1));
        boolean isValue = option != null && option.arity().max() > 0;
        boolean isFlag = !isValue && last.startsWith("-");
        List<? extends ArgSpec> expected = isValue ? List.of(option) : target.positionalParameters();
        String label = expected.isEmpty() ? "" : expected.get(0).paramLabel();
        Stream<String> candidates = isFlag ? target.optionsMap().keySet().stream() : valuesOf(label, target, before);
        candidates.filter(word -> word.startsWith(last)).sorted().forEach(word -> print(Text.line(word) + "\n"));
        print((!isFlag && Set.of("FILE", "DIR").contains(label) ? FILES : NO_FILES) + "\n");
        return 0;
    }

    private CommandSpec targetOf(List<String> before) {
        CommandSpec target = command.root();
        for (String word : before) {
            CommandLine below = target.subcommands().get(word);
            target = below == null ? target : below.getCommandSpec();
        }
        return target;
    }

    private Stream<String> valuesOf(String label, CommandSpec target, List<String> before) {
        if (label.isEmpty()) {
            return target.subcommands().values().stream()
                    .filter(each -> !each.getCommandSpec().usageMessage().hidden())
                    .map(CommandLine::getCommandName);
        }
        return Set.of("NODE", "GPU", "TYPE", "VM", "DEVICE", "CLAIMED", "NIC").contains(label)
                ? namesOf(label, before)
                : FIXED.getOrDefault(label, List.of()).stream();
    }

    /** A cluster that cannot be reached has no names, since an error would land in the middle of the prompt. */
    private static Stream<String> namesOf(String label, List<String> before) {
        String kubeconfig = valueOf(before, "--kubeconfig");
        try (Connection connection = Connection.open(
                kubeconfig == null ? null : Path.of(kubeconfig),
                valueOf(before, "--context"),
                valueOf(before, "-n", "--namespace"))) {
            connection.ping(Duration.ofSeconds(2));
            SnapshotLoader loader = new SnapshotLoader(connection);
            if (label.equals("VM")) {
                loader.want(VirtualMachine.class, connection.namespace(), "");
                return loader.cluster().vms().list().stream().map(Metadata::nameOf);
            }
            ClusterCache cluster = loader.want(List.of(VGPUNode.class)).cluster();
            return switch (label) {
                case "NODE" -> cluster.reports().list().stream().map(Metadata::nameOf);
                case "DEVICE", "CLAIMED", "NIC" ->
                    devicesOf(label, loader.wantDevices().snapshot(), valueOf(before, "--node"));
                case "GPU" -> cluster.reportedGpus().flatMap(gpu -> Stream.ofNullable(gpu.name()));
                default ->
                    cluster.typeCatalogue().types().stream().map(type -> type.substring(type.lastIndexOf(' ') + 1));
            };
        } catch (IOException e) {
            return Stream.empty();
        }
    }

    private static Stream<String> devicesOf(String label, ClusterSnapshot snapshot, @Nullable String node) {
        return new ClusterDevices(snapshot, Audience.COMMAND_LINE)
                .all().stream()
                        .filter(device -> node == null || node.equals(device.node()))
                        .filter(device -> switch (label) {
                            case "NIC" -> device.is(DeviceEntry.NIC);
                            case "CLAIMED" -> device.isClaimed();
                            default ->
                                !device.is(DeviceEntry.NIC)
                                        && device.isNotable()
                                        && device.state() != DeviceState.PROTECTED
                                        && !device.isServed();
                        })
                        .map(HostDevice::name);
    }

    private static @Nullable String valueOf(List<String> words, String... flags) {
        List<String> parts = words.stream()
                .flatMap(word -> Arrays.stream(word.split("=", 2)))
                .toList();
        int index = Arrays.stream(flags).mapToInt(parts::lastIndexOf).max().orElse(-1);
        return index >= 0 && index + 1 < parts.size() ? parts.get(index + 1) : null;
    }
}

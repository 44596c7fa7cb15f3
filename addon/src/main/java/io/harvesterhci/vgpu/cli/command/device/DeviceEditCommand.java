package io.harvesterhci.vgpu.cli.command.device;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.harvesterhci.vgpu.cli.client.Connection;
import io.harvesterhci.vgpu.cli.command.ClusterCommand;
import io.harvesterhci.vgpu.cli.command.EditWaiter;
import io.harvesterhci.vgpu.cli.device.DeviceEdit;
import io.harvesterhci.vgpu.cli.device.DeviceGoal;
import io.harvesterhci.vgpu.cli.device.DeviceLookup;
import io.harvesterhci.vgpu.cluster.doctor.device.ClusterDevices;
import io.harvesterhci.vgpu.cluster.doctor.device.HostDevice;
import io.harvesterhci.vgpu.cluster.doctor.finding.Audience;
import io.harvesterhci.vgpu.cluster.status.EditProgress;
import io.harvesterhci.vgpu.core.common.Text;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.ParseResult;

/** What the subcommands of {@code devices} share: they say what they will do, write, and wait for the hardware. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
abstract class DeviceEditCommand extends ClusterCommand {
    @ParentCommand
    DevicesCommand parent;

    @Mixin
    final EditWaiter waiter = new EditWaiter();

    @Option(names = "--dry-run", description = "Only shows what it would write.")
    boolean dryRun;

    /** An item of a VM's {@code hostDevices}. */
    record Entry(String name, String deviceName) {}

    record Result(List<EditProgress> objects, List<Entry> hostDevices) {}

    record Rehearsal(List<String> notes, List<String> writes) {}

    @Override
    protected void checkUsage() {
        ParseResult before = requireNonNull(command.parent()).commandLine().getParseResult();
        if (before.hasMatchedOption("--all") || before.hasMatchedOption("-o")) {
            throw misuse("--all is for the list, and -o goes after " + command.name());
        }
    }

    final DeviceLookup lookUp(Connection connection) throws IOException {
        return parent.lookupIn(DeviceEdit.load(connection, Audience.COMMAND_LINE));
    }

    /** Prints the entry for a VM of each of the devices that are offered. */
    final int carryOut(Connection connection, DeviceEdit edit, List<HostDevice> offered)
            throws IOException, InterruptedException {
        edit.notes().forEach(this::tell);
        if (dryRun) {
            return show(new Rehearsal(edit.notes(), edit.rehearse(connection)));
        }
        edit.apply(connection).forEach(warning -> tell("Warning: " + warning));
        List<DeviceGoal> goals = edit.goals();
        List<EditProgress> objects = waiter.follow(progressOf(connection, goals), this::tell);
        List<Entry> entries = offered.isEmpty() ? List.of() : entriesOf(offered, DeviceGoal.load(connection, goals));
        output.print(new Result(objects, entries), () -> EditWaiter.tableOf(objects) + yamlOf(entries));
        List<String> unfinished = waiter.unfinished(objects);
        if (!unfinished.isEmpty()) {
            throw new IOException("not done: " + Text.some(unfinished)
                    + "; the request stays, and kubectl vgpu doctor has the next step");
        }
        return 0;
    }

    static EditWaiter.Source progressOf(Connection connection, List<DeviceGoal> goals) {
        return () -> {
            ClusterDevices now = DeviceGoal.load(connection, goals);
            return goals.stream().map(goal -> goal.progressIn(now)).toList();
        };
    }

    final int show(Rehearsal rehearsal) throws IOException {
        output.print(
                rehearsal,
                () -> rehearsal.writes().isEmpty()
                        ? "Nothing would change.\n"
                        : rehearsal.writes().stream()
                                .map(write -> "Would " + Text.line(write) + "\n")
                                .collect(joining()));
        return 0;
    }

    private static List<Entry> entriesOf(List<HostDevice> offered, ClusterDevices now) {
        List<String> names = offered.stream().map(HostDevice::name).toList();
        return now.all().stream()
                .filter(device -> device.isServed() && names.contains(device.name()))
                .flatMap(device -> device.deviceName().map(resource -> new Entry(device.name(), resource)).stream())
                .toList();
    }

    private static String yamlOf(List<Entry> entries) {
        return entries.isEmpty()
                ? ""
                : entries.stream()
                        .map(entry -> "  - name: " + entry.name() + "\n    deviceName: " + Text.line(entry.deviceName())
                                + "\n")
                        .collect(
                                joining("", "\nIn a VM, under spec.template.spec.domain.devices:\nhostDevices:\n", ""));
    }
}

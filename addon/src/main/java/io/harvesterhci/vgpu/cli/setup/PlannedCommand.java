package io.harvesterhci.vgpu.cli.setup;

import static java.util.stream.Collectors.joining;

import io.harvesterhci.vgpu.cli.client.Connection;
import io.harvesterhci.vgpu.cli.command.ClusterOptions;
import io.harvesterhci.vgpu.cli.handover.Handover;
import io.harvesterhci.vgpu.cli.handover.Installation;
import io.harvesterhci.vgpu.cli.handover.Outline;
import io.harvesterhci.vgpu.cli.output.Subcommand;
import io.harvesterhci.vgpu.core.common.Text;
import java.io.Console;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A command that shows its plan, asks, writes and waits. It keeps no state, so a second run goes on from anywhere. */
@Command(footerHeading = "%nExamples:%n")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
abstract class PlannedCommand extends Subcommand {
    @Mixin
    ClusterOptions cluster;

    @Option(names = "--dry-run", description = "Checks and shows the plan, and changes nothing.")
    boolean dryRun;

    @Option(
            names = {"-y", "--yes"},
            description = "Does not ask.")
    boolean confirmed;

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            defaultValue = "10m",
            description = "How long each step may take.")
    Duration timeout;

    abstract void run(Connection connection, Installation now) throws IOException, InterruptedException;

    @Override
    public Integer call() throws IOException, InterruptedException {
        checkUsage();
        try (Connection connection = cluster.connect()) {
            Installation now = Installation.read(connection);
            // Until Helm has finished, the value in force may be about to change.
            run(connection, now.awaitedOfHelm().isEmpty() ? now : waitFor(connection, Installation::awaitedOfHelm));
            return 0;
        }
    }

    /** Refuses what is wrong whatever the cluster, before one is looked for. */
    void checkUsage() {}

    final void show(Outline outline) throws IOException {
        section("Changes", outline.changes());
        section("Notes", outline.notes());
        refuseFor(outline);
    }

    final void refuseFor(Outline outline) throws IOException {
        if (!outline.refusals().isEmpty()) {
            outline.refusals().forEach(this::tell);
            throw new IOException("refused; see to the above, and run this again");
        }
    }

    final void section(String title, List<String> lines) {
        if (!lines.isEmpty()) {
            print(lines.stream().map(line -> "  " + Text.line(line) + "\n").collect(joining("", title + ":\n", "\n")));
        }
    }

    /** Shows what only the user can do. That ends a real run. */
    final void leaveToUser(Optional<String> instructions) throws IOException {
        if (instructions.isPresent()) {
            print(instructions.get() + "\n");
            if (!dryRun) {
                throw new IOException("the next step is yours; take it, and run this again for the rest");
            }
        }
    }

    /** False for a dry run. */
    @SuppressWarnings("SystemConsoleNull") // A Java that has a console without a terminal reads no answer from it.
    final boolean mayGoOn(boolean writes) throws IOException {
        if (dryRun) {
            print("This was a dry run, and nothing was changed.\n");
            return false;
        }
        if (writes && !confirmed) {
            Console console = System.console();
            if (console == null) {
                throw new IOException("nothing was changed, since there is no terminal to ask on; add --yes to go on");
            }
            String answer = console.readLine("Go on? [y/N] ");
            if (answer == null || !answer.strip().matches("(?i)y|yes")) {
                throw new IOException("nothing was changed");
            }
        }
        return true;
    }

    final Installation carryOut(Connection connection, Handover plan) throws IOException, InterruptedException {
        plan.edit().write(connection);
        return waitFor(connection, plan::awaitedAfterEdit);
    }

    final Installation waitFor(Connection connection, Waiter.Goal goal) throws IOException, InterruptedException {
        return new Waiter(connection, timeout, this::tell).waitFor(goal);
    }
}

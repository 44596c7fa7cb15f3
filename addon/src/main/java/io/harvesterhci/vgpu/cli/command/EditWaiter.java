package io.harvesterhci.vgpu.cli.command;

import static java.util.Objects.requireNonNull;

import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.cli.client.Connection;
import io.harvesterhci.vgpu.cli.output.Table;
import io.harvesterhci.vgpu.cluster.status.EditProgress;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import picocli.CommandLine.Option;

/** Waits until the agents have carried out some edits, and tells each change as it comes. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class EditWaiter {
    private static final Duration POLL = Duration.ofMillis(500);

    /** Many faults are gone at the agent's next attempt, so a fault ends the wait only after this long. */
    private static final Duration FAULT_WAIT = Duration.ofSeconds(8);

    /** Asks the cluster how far the edits have come. */
    public interface Source {
        List<EditProgress> progress() throws IOException;
    }

    @Option(
            names = "--wait",
            paramLabel = "BOOL",
            arity = "0..1",
            defaultValue = "true",
            fallbackValue = "true",
            description = "Waits until the hardware has followed.")
    boolean waits;

    @Option(names = "--timeout", paramLabel = "TIME", defaultValue = "5m", description = "How long at most.")
    Duration timeout;

    /** For edits of GPUs and slots. */
    static Source ofGpus(Connection connection, List<EditProgress.Goal> goals) {
        return () -> {
            Map<String, VGPUNode> reports = new HashMap<>();
            for (String node :
                    goals.stream().map(EditProgress.Goal::node).distinct().toList()) {
                VGPUNode report = connection.read(client ->
                        client.resources(VGPUNode.class).withName(node).get());
                if (report == null) {
                    throw new IOException("no agent has reported on node " + node);
                }
                reports.put(node, report);
            }
            return goals.stream()
                    .map(goal -> EditProgress.toward(
                            goal, requireNonNull(reports.get(goal.node())).reportedGpus()))
                    .toList();
        };
    }

    public static String tableOf(List<EditProgress> objects) {
        return new Table<>(objects)
                .column("NAME", EditProgress::name)
                .column("STATE", EditProgress::reason)
                .column("MESSAGE", EditProgress::message)
                .text();
    }

    public boolean waits() {
        return waits;
    }

    /** Waits only if the user wants that. */
    public List<EditProgress> follow(Source source, Consumer<String> messages)
            throws IOException, InterruptedException {
        return waits ? await(source, messages) : source.progress();
    }

    /** The names of those that were waited for in vain. */
    public List<String> unfinished(List<EditProgress> objects) {
        return objects.stream()
                .filter(each -> waits && !each.done())
                .map(EditProgress::name)
                .toList();
    }

    public List<EditProgress> await(Source source, Consumer<String> messages) throws IOException, InterruptedException {
        Instant lastChange = Instant.now();
        Instant end = lastChange.plus(timeout);
        List<EditProgress> previous = List.of();
        while (true) {
            List<EditProgress> current = source.progress();
            List<EditProgress> changes = new ArrayList<>(current);
            changes.removeAll(previous);
            if (!changes.isEmpty()) {
                lastChange = Instant.now();
            }
            previous = current;
            long done = current.stream().filter(EditProgress::done).count();
            boolean stuck = current.stream().allMatch(each -> each.done() || each.fault())
                    && lastChange.plus(FAULT_WAIT).isBefore(Instant.now());
            if (done == current.size() || stuck || end.isBefore(Instant.now())) {
                return current;
            }
            changes.forEach(each -> messages.accept("[" + done + "/" + current.size() + "] " + each.name() + ": "
                    + each.reason() + ": " + each.message()));
            Thread.sleep(POLL.toMillis());
        }
    }
}

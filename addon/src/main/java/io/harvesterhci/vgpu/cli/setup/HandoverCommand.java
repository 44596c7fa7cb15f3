package io.harvesterhci.vgpu.cli.setup;

import io.harvesterhci.vgpu.cli.client.Connection;
import io.harvesterhci.vgpu.cli.handover.Handover;
import io.harvesterhci.vgpu.cli.handover.Installation;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What {@code take-over} and {@code hand-back} share: some nodes or all, and one edit of {@code ownedNodes}. */
abstract class HandoverCommand extends PlannedCommand {
    @Parameters(paramLabel = "NODE", arity = "0..*", description = "The nodes, unless you give --all.")
    List<String> nodes = new ArrayList<>();

    @Option(names = "--all", description = "Every node, also those that join later.")
    boolean all;

    @Override
    void checkUsage() {
        if (all != nodes.isEmpty()) {
            throw misuse("name nodes, or give --all");
        }
    }

    /** Returns the cluster once the plan is carried out, and nothing after a dry run. */
    final Optional<Installation> follow(Connection connection, Handover plan) throws IOException, InterruptedException {
        show(plan.outline());
        leaveToUser(plan.edit().instructions());
        return mayGoOn(plan.edit().isNeeded()) ? Optional.of(carryOut(connection, plan)) : Optional.empty();
    }
}

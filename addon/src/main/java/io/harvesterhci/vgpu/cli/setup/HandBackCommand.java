package io.harvesterhci.vgpu.cli.setup;

import io.harvesterhci.vgpu.cli.client.Connection;
import io.harvesterhci.vgpu.cli.handover.HandBackPlan;
import io.harvesterhci.vgpu.cli.handover.Installation;
import io.harvesterhci.vgpu.core.common.Text;
import java.io.IOException;
import picocli.CommandLine.Command;

@Command(
        name = "hand-back",
        description = "Gives nodes back to Harvester's pcidevices-controller, unless that would harm a VM or a host.",
        footer = {"  kubectl vgpu hand-back node1", "  kubectl vgpu hand-back --all --dry-run"})
public final class HandBackCommand extends HandoverCommand {
    @Override
    void run(Connection connection, Installation now) throws IOException, InterruptedException {
        HandBackPlan plan = HandBackPlan.of(connection, now, nodes);
        if (follow(connection, plan).isPresent()) {
            print("Handed back: " + (all ? "every node" : Text.line(Text.some(nodes))) + ".\n");
        }
    }
}

package io.harvesterhci.vgpu.cli.setup;

import io.harvesterhci.vgpu.cli.client.Connection;
import io.harvesterhci.vgpu.cli.handover.Installation;
import io.harvesterhci.vgpu.cli.handover.TakeOverPlan;
import io.harvesterhci.vgpu.core.common.Text;
import java.io.IOException;
import picocli.CommandLine.Command;

@Command(
        name = "take-over",
        description = "Takes nodes over from Harvester's pcidevices-controller. Running VMs keep their devices.",
        footer = {"  kubectl vgpu take-over --all", "  kubectl vgpu take-over node1 node2 --dry-run"})
public final class TakeOverCommand extends HandoverCommand {
    @Override
    void run(Connection connection, Installation now) throws IOException, InterruptedException {
        TakeOverPlan plan = TakeOverPlan.of(connection, now, nodes);
        follow(connection, plan).ifPresent(done -> {
            section("These need your attention; see kubectl vgpu doctor", plan.faultsIn(done));
            print("The add-on has " + Text.line(Text.some(plan.nodes())) + ".\n");
        });
    }
}

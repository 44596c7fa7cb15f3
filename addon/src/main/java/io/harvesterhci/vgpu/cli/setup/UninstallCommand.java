package io.harvesterhci.vgpu.cli.setup;

import io.harvesterhci.vgpu.cli.client.Connection;
import io.harvesterhci.vgpu.cli.client.RefusedException;
import io.harvesterhci.vgpu.cli.handover.HandBackPlan;
import io.harvesterhci.vgpu.cli.handover.Installation;
import io.harvesterhci.vgpu.cli.uninstall.Leftovers;
import io.harvesterhci.vgpu.cli.uninstall.ReleaseRemoval;
import io.harvesterhci.vgpu.cli.uninstall.Removal;
import io.harvesterhci.vgpu.cli.uninstall.UninstallPlan;
import io.kubevirt.v1.VirtualMachine;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import picocli.CommandLine.Command;

@Command(
        name = "uninstall",
        description = "Hands every node back, and removes the add-on and what it has written. It stops no VM.",
        footer = {"  kubectl vgpu uninstall --dry-run", "  kubectl vgpu uninstall --yes"})
public final class UninstallCommand extends PlannedCommand {
    private static final String KEPT = "Kept, because existing devices need it";

    /** Harvester refuses every edit of a VM whose device is gone, and that must not hold up the rest. */
    private final SortedMap<String, String> refusedVms = new TreeMap<>();

    @Override
    void run(Connection connection, Installation start) throws IOException, InterruptedException {
        UninstallPlan plan = UninstallPlan.of(connection, start);
        if (plan.outline().changes().isEmpty() && plan.release().awaited().isEmpty()) {
            print("Nothing is left of the add-on.\n");
            return;
        }
        show(plan.outline());
        section(KEPT, plan.leftovers().kept());
        Optional<HandBackPlan> handBack = plan.handBack();
        leaveToUser(handBack.flatMap(nodes -> nodes.edit().instructions()));
        if (dryRun || handBack.isEmpty()) {
            leaveToUser(plan.release().instructions());
        }
        if (!mayGoOn(true)) {
            return;
        }
        Installation handedBack =
                handBack.isPresent() ? carryOut(connection, handBack.get()) : Installation.read(connection);
        Installation removed =
                removeRelease(connection, recheck(connection, handedBack).release());
        Leftovers leftovers = recheck(connection, removed).leftovers();
        tell("Removing what the add-on has written.");
        apply(connection, leftovers.removals());
        waitFor(
                connection,
                now -> apply(connection, recheck(connection, now).leftovers().removals()));
        if (!leftovers.kept().equals(plan.leftovers().kept())) {
            section(KEPT, leftovers.kept());
        }
        if (!refusedVms.isEmpty()) {
            refusedVms.forEach((vm, cause) -> tell(vm + ": " + cause));
            throw new IOException(
                    "the add-on is removed, but these VMs keep its annotations; mend them, and run this again");
        }
        print("The add-on is removed.\n");
    }

    /** A VM may have started meanwhile. */
    private UninstallPlan recheck(Connection connection, Installation now) throws IOException {
        UninstallPlan plan = UninstallPlan.of(connection, now);
        refuseFor(plan.outline());
        if (plan.handBack().isPresent()) {
            throw new IOException("a node has been taken over meanwhile; run this again");
        }
        return plan;
    }

    private Installation removeRelease(Connection connection, ReleaseRemoval release)
            throws IOException, InterruptedException {
        leaveToUser(release.instructions());
        for (Removal removal : release.switchingOff()) {
            removal.apply(connection);
        }
        Installation removed = waitFor(connection, now -> new ReleaseRemoval(now).awaited());
        for (Removal removal : new ReleaseRemoval(removed).deletion()) {
            removal.apply(connection);
        }
        return removed;
    }

    /** Returns what has to be looked at again. A conflict ends the round, since the order matters. */
    private List<String> apply(Connection connection, List<Removal> all) throws IOException {
        List<Removal> removals = all.stream()
                .filter(removal -> !refusedVms.containsKey(removal.subject()))
                .toList();
        for (Removal removal : removals) {
            try {
                removal.apply(connection);
            } catch (RefusedException e) {
                if (e.code() == HttpURLConnection.HTTP_CONFLICT) {
                    break;
                }
                if (!(removal.object() instanceof VirtualMachine)) {
                    throw new IOException("cannot clean up " + removal.subject() + ": " + e.getMessage(), e);
                }
                refusedVms.put(removal.subject(), String.valueOf(e.getMessage()));
            }
        }
        return removals.stream()
                .limit(1)
                .map(first -> first.subject() + " is being cleaned up.")
                .toList();
    }
}

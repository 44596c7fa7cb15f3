package io.harvesterhci.vgpu.cli.uninstall;

import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.cli.client.Connection;
import io.harvesterhci.vgpu.cli.handover.HandBackPlan;
import io.harvesterhci.vgpu.cli.handover.Installation;
import io.harvesterhci.vgpu.cli.handover.Outline;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.cache.ReportedVgpu;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.Addon;
import io.harvesterhci.vgpu.cluster.handover.HandBackHazards;
import io.harvesterhci.vgpu.cluster.handover.NodeDevices;
import io.harvesterhci.vgpu.cluster.handover.OwnedNodes;
import io.harvesterhci.vgpu.cluster.handover.UnservedDevices;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.pcidevices.TakeOverStage;
import io.harvesterhci.vgpu.kube.reconcile.Store;
import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What is left of removing the add-on, from wherever that stands: the hand-back, the release, and its leftovers.
 *
 * @param handBack empty if no node is to go back, or no manager is left to see to it
 */
public record UninstallPlan(
        Optional<HandBackPlan> handBack, ReleaseRemoval release, Leftovers leftovers, Outline outline) {
    public static UninstallPlan of(Connection connection, Installation now) throws IOException {
        ClusterCache cluster = now.cluster();
        Outline outline = Outline.empty();
        Optional<HandBackPlan> handBack = planHandBack(connection, now, outline);
        for (Node node : now.nodes(List.of())) {
            UnservedDevices.on(cluster, node)
                    .forEach(cause -> outline.refusals().add(cause + " Stop such a VM first."));
        }
        if (cluster.coexistence().avoidsTakenNodes()) {
            outline.notes().add("pcidevices-controller restarts once at the end, as its DaemonSet loses our affinity.");
            Stream<Node> theirs = cluster.nodes().list().stream()
                    .filter(node -> cluster.coexistence().ownershipOf(node).isDueToPciDevices());
            HandBackHazards.ofRestartOn(cluster, theirs)
                    .ifPresent(hazard -> outline.refusals().add("pcidevices-controller would " + hazard.inWords()));
        }
        UninstallPlan plan =
                new UninstallPlan(handBack, new ReleaseRemoval(now), new Leftovers(connection, now), outline);
        plan.describeWrites(connection);
        describeLosses(now, outline);
        return plan;
    }

    /** Without a manager, the labels go with the other leftovers, and so the hazards are judged here. */
    private static Optional<HandBackPlan> planHandBack(Connection connection, Installation now, Outline outline)
            throws IOException {
        ClusterCache cluster = now.cluster();
        List<Node> returning = now.nodes(List.of()).stream()
                .filter(node -> cluster.coexistence().successorOn(node).isPresent())
                .toList();
        boolean isOn = !now.chart().managers().isEmpty()
                && now.source().map(addon -> addon.getSpec().enabled()).orElse(true);
        List<Node> taken = returning.stream()
                .filter(node -> TakeOverStage.of(node).keepsPciDevicesOff())
                .toList();
        if (isOn
                && (!taken.isEmpty()
                        || returning.stream()
                                .anyMatch(node -> now.chart().ownedNodes().selects(cluster, node)))) {
            HandBackPlan plan = HandBackPlan.of(connection, now, returning, OwnedNodes.NONE);
            outline.addAll(plan.outline());
            return Optional.of(plan);
        }
        taken.forEach(node -> outline.addAll(HandBackPlan.outlineFor(node, now)));
        if (!outline.refusals().isEmpty()) {
            outline.notes()
                    .add("The add-on is off, so its agents' reports may be out of date. Switch it on for new ones.");
        }
        for (Node node : taken) {
            if (!new NodeDevices(cluster, Metadata.nameOf(node))
                    .claimedByResource()
                    .isEmpty()) {
                outline.notes()
                        .add("No agent has let go of " + Metadata.nameOf(node)
                                + ", so a device that is released there gets its host driver only with a reboot.");
            }
        }
        return Optional.empty();
    }

    private void describeWrites(Connection connection) throws IOException {
        if (!release.installation().chart().isAbsent()) {
            outline.changes().add("The add-on's release is removed, with its manager, agents and webhooks.");
        }
        List<Removal> removals = Stream.concat(release.deletion().stream(), leftovers.removals().stream())
                .toList();
        Map<String, Set<String>> names = new LinkedHashMap<>();
        for (Removal removal : removals) {
            String action =
                    removal.verb() == Removal.Verb.DELETE ? "It deletes " : "It removes what the add-on wrote on ";
            if (removal.verb() == Removal.Verb.DELETE || !(removal.object() instanceof Addon)) {
                names.computeIfAbsent(action + removal.object().getKind(), any -> new LinkedHashSet<>())
                        .add(removal.objectName());
            }
        }
        names.forEach((action, objects) -> outline.changes().add(action + " " + Text.some(objects)));
        Set<String> asked = new HashSet<>();
        for (Removal removal : Stream.concat(release.switchingOff().stream(), removals.stream())
                .toList()) {
            if (asked.add(removal.right()) && !removal.isAllowed(connection)) {
                outline.refusals().add("You may not " + removal.right() + ". Ask a cluster administrator to run this.");
            }
        }
    }

    /** What a person has asked for in ways that only the add-on knows. */
    private static void describeLosses(Installation now, Outline outline) {
        ClusterCache cluster = now.cluster();
        List<String> pools =
                cluster.pools().pools().sortedByName().map(Metadata::nameOf).toList();
        if (!pools.isEmpty()) {
            outline.notes()
                    .add("Lost: the pools " + Text.some(pools) + ". Their vGPUs stay, and none is made on demand"
                            + " any more. To keep a copy: kubectl get vgpupools -o yaml");
        }
        describeLoss("the chosen mode of ", cluster.gpus(), Keys.MODE_ANNOTATION, outline);
        describeLoss("that no VM may have ", cluster.slots(), Keys.OUT_OF_SERVICE_ANNOTATION, outline);
        describeLoss(
                "with the next reboot, the MAC addresses and trust of the virtual functions of ",
                cluster.pciDevices().nics(),
                Keys.VF_SETTINGS_ANNOTATION,
                outline);
        DeviceNeeds needs = new DeviceNeeds(now);
        List<String> unserved = cluster.nodes()
                .sortedByName()
                .map(Metadata::nameOf)
                .filter(node -> !needs.hasPciDevicesOn(node))
                .filter(node -> !ReportedVgpu.on(cluster, List.of(node)).isEmpty()
                        || !new NodeDevices(cluster, node).claimedByResource().isEmpty())
                .toList();
        if (!unserved.isEmpty()) {
            outline.notes()
                    .add("The idle vGPUs and claimed devices of " + Text.some(unserved) + " stay until a reboot,"
                            + " and no VM can start with one. To have them go, disable and release them first.");
        }
    }

    private static void describeLoss(String what, Store<?> objects, String key, Outline outline) {
        List<String> names = objects.sortedByName()
                .filter(object -> Metadata.annotation(object, key).isPresent())
                .map(Metadata::nameOf)
                .toList();
        if (!names.isEmpty()) {
            outline.notes().add("Lost: " + what + Text.some(names) + ".");
        }
    }
}

package io.harvesterhci.vgpu.cli.uninstall;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.harvesterhci.vgpu.cli.handover.Installation;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.Addon;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.ChartObjects;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.object.Patches;
import io.harvesterhci.vgpu.kubevirt.Launchers;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Removes the add-on's release through its Addon, or says how to where that is not ours to write. */
public record ReleaseRemoval(Installation installation) {
    /** Harvester refuses to delete an Addon without it. */
    private static final String EXPERIMENTAL_LABEL = "addon.harvesterhci.io/experimental";

    /** What the user has to do instead, in lines to be shown as they are. */
    public Optional<String> instructions() {
        boolean isOn = installation
                .source()
                .map(addon -> addon.getSpec().enabled())
                .orElse(!installation.chart().isAbsent());
        Optional<String> tool = installation.gitOpsTool();
        if (!isOn || (tool.isEmpty() && installation.source().isPresent())) {
            return Optional.empty();
        }
        return Optional.of(tool.map(name ->
                        "The add-on is kept by " + Text.line(name) + ", which would bring it back. Remove it there.\n")
                .orElseGet(() -> "The add-on is a Helm release without an Addon. Remove it:\n\n  helm uninstall "
                        + Text.line(installation.helmRelease()) + "\n"));
    }

    /** Before it is deleted, since only the Addon tells whether Helm has failed. */
    public List<Removal> switchingOff() {
        return addon().filter(addon -> addon.getSpec().enabled()).stream()
                .map(addon -> {
                    ObjectNode patch = Patches.empty();
                    patch.putObject("spec").put("enabled", false);
                    return new Removal(Removal.Verb.PATCH, addon, patch);
                })
                .toList();
    }

    public List<Removal> deletion() {
        List<Removal> removals = new ArrayList<>();
        addon().filter(addon -> !addon.isMarkedForDeletion()).ifPresent(addon -> {
            if (!"true".equals(addon.getMetadata().getLabels().get(EXPERIMENTAL_LABEL))) {
                ObjectNode patch = Patches.empty();
                Patches.labels(patch).put(EXPERIMENTAL_LABEL, "true");
                removals.add(new Removal(Removal.Verb.PATCH, addon, patch));
            }
            removals.add(Removal.deleting(addon));
        });
        return removals;
    }

    /** What is still there that could write. A pod on a node that is down is never seen to end. */
    public List<String> awaited() {
        ChartObjects chart = installation.chart();
        Stream<Pod> pods = chart.pods().stream()
                .filter(pod -> !Launchers.isFinished(pod))
                .filter(pod -> !installation
                        .cluster()
                        .isDown(requireNonNullElse(pod.getSpec().getNodeName(), "")));
        List<String> parts = Stream.<Stream<? extends HasMetadata>>of(
                        chart.managers().stream(), chart.agents().stream(), chart.webhooks().stream(), pods)
                .flatMap(objects -> objects.map(object -> object.getKind() + " " + Metadata.nameOf(object)))
                .toList();
        if (parts.isEmpty()) {
            return installation.awaitedOfHelm();
        }
        return List.of("The release still has " + Text.some(parts) + "."
                + installation.helmFailure().map(failure -> " " + failure).orElse(""));
    }

    /** Unless a tool would bring it back. */
    private Optional<Addon> addon() {
        return installation
                .chart()
                .addon()
                .filter(any -> installation.gitOpsTool().isEmpty());
    }
}

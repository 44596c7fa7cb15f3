package io.harvesterhci.vgpu.manager;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.kube.ApiWriter;
import io.harvesterhci.vgpu.kube.Events;
import io.harvesterhci.vgpu.kube.Metadata;
import io.harvesterhci.vgpu.kube.Pass;
import io.harvesterhci.vgpu.kube.Patches;
import io.harvesterhci.vgpu.kube.Store;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Lets a node's objects outlast its Node, so that one that returns under its name has its intent. */
public final class DeletedNodes {
    /** Long enough for a repair that waits for parts. */
    public static final Duration KEPT_FOR = Duration.ofDays(7);

    private static final String NODE = HasMetadata.getKind(Node.class);

    private final Fleet fleet;
    private final ApiWriter writer;
    private final Events events;

    DeletedNodes(Fleet fleet, ApiWriter writer, Events events) {
        this.fleet = fleet;
        this.writer = writer;
        this.events = events;
    }

    /** When the objects go, if the manager has noted that the Node is deleted. */
    public static Optional<Instant> keptUntil(VGPUNode report) {
        return Metadata.time(report, Keys.NODE_ABSENT_SINCE_ANNOTATION).map(since -> since.plus(KEPT_FOR));
    }

    /** The report stands for all of them: once it is gone, {@link Leftovers} clears the rest away. */
    void reconcile(Pass pass) {
        for (Store<? extends HasMetadata> kind :
                List.of(fleet.gpus(), fleet.layouts(), fleet.slots(), fleet.reports())) {
            kind.list().forEach(object -> freeFromNode(pass, object));
        }
        for (VGPUNode report : fleet.reports().list()) {
            Optional<Instant> until = keptUntil(report);
            if (fleet.nodes().get(Metadata.nameOf(report)).isPresent()) {
                noteAbsence(pass, report, Optional.empty());
            } else if (until.isEmpty()) {
                noteAbsence(
                        pass,
                        report,
                        Optional.of(pass.now().truncatedTo(ChronoUnit.SECONDS).toString()));
            } else if (pass.reached(until.get()) && !report.isMarkedForDeletion() && pass.delete(writer, report)) {
                events.warning(
                        report,
                        "NodeRetired",
                        "Its Node has been deleted for " + KEPT_FOR.toDays()
                                + " days, so its GPUs' objects are deleted too.");
            }
        }
    }

    private void noteAbsence(Pass pass, VGPUNode report, Optional<String> since) {
        Patches.toAnnotate(report, Map.of(Keys.NODE_ABSENT_SINCE_ANNOTATION, since))
                .ifPresent(patch -> pass.attempt(
                        "annotate VGPUNode " + Metadata.nameOf(report), () -> writer.patch(report, patch)));
    }

    /** The garbage collector would delete it with its Node. */
    private void freeFromNode(Pass pass, HasMetadata object) {
        List<OwnerReference> owners = object.getMetadata().getOwnerReferences();
        List<OwnerReference> others =
                owners.stream().filter(owner -> !NODE.equals(owner.getKind())).toList();
        if (others.size() < owners.size()) {
            ObjectNode patch = Patches.against(object);
            patch.withObject("/metadata").set("ownerReferences", Patches.json(others));
            pass.attempt("free " + Metadata.nameOf(object) + " from its Node", () -> writer.patch(object, patch));
        }
    }
}

package io.harvesterhci.vgpu.manager.node;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.cache.PassthroughIntent;
import io.harvesterhci.vgpu.core.gpu.naming.Names;
import io.harvesterhci.vgpu.kube.convert.Reports;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.object.Patches;
import io.harvesterhci.vgpu.kube.reconcile.ConditionTimer;
import io.harvesterhci.vgpu.kube.reconcile.Store;
import io.harvesterhci.vgpu.manager.pass.ManagerPass;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Lets a node's objects outlast its Node, so that one that returns under its name has its intent. */
public final class DeletedNodeReconciler {
    /** We may see a new node's objects before the node. */
    public static final Duration NODE_GRACE = Duration.ofSeconds(10);

    private final ConditionTimer timer = new ConditionTimer();

    public void reconcile(ManagerPass pass) {
        ClusterCache cluster = pass.cluster();
        for (var kind : List.of(cluster.gpus(), cluster.layouts(), cluster.slots(), cluster.reports())) {
            kind.list().forEach(object -> freeFromNode(pass, object));
        }
        Map<String, List<HasMetadata>> intent = intentOfAbsentNodes(cluster);
        intent.forEach((node, objects) -> {
            if (cluster.reports().get(node).isEmpty() && timer.hasLasted(pass, node, NODE_GRACE)) {
                keepOrDelete(pass, node, objects);
            }
        });
        timer.endPass();
        for (VGPUNode report : cluster.reports().list()) {
            String node = Metadata.nameOf(report);
            Optional<Instant> until = Reports.keptUntil(report);
            if (cluster.nodes().get(node).isPresent()) {
                noteAbsence(pass, report, Optional.empty());
            } else if (until.isEmpty()) {
                noteAbsence(pass, report, Optional.of(pass.now().truncatedTo(ChronoUnit.SECONDS)));
            } else if (Metadata.isSet(report, Keys.RETIRE_ANNOTATION) || pass.reached(until.get())) {
                retire(pass, report, intent.getOrDefault(node, List.of()));
            }
        }
    }

    /** A spec may be wrong, so an object that is named after a node that exists is that node's. */
    public static boolean isOrphan(Store<Node> nodes, HasMetadata object, @Nullable String node) {
        return node != null
                && nodes.get(node).isEmpty()
                && nodes.list().stream().noneMatch(other -> isNamedAfter(Metadata.nameOf(other), object));
    }

    private static boolean isNamedAfter(String node, HasMetadata object) {
        return Names.slotOf(node, Metadata.nameOf(object)).isPresent();
    }

    private static Map<String, List<HasMetadata>> intentOfAbsentNodes(ClusterCache cluster) {
        Map<String, List<HasMetadata>> intent = new TreeMap<>();
        BiConsumer<HasMetadata, @Nullable String> add = (object, node) -> {
            if (node != null && !object.isMarkedForDeletion() && isOrphan(cluster.nodes(), object, node)) {
                intent.computeIfAbsent(node, any -> new ArrayList<>()).add(object);
            }
        };
        cluster.slots().list().forEach(slot -> add.accept(slot, slot.getSpec().nodeName()));
        cluster.layouts().list().forEach(mig -> add.accept(mig, mig.getSpec().nodeName()));
        cluster.gpus().list().forEach(gpu -> add.accept(gpu, gpu.getSpec().nodeName()));
        PassthroughIntent.allIn(cluster).forEach(asked -> add.accept(asked.object(), asked.node()));
        return intent;
    }

    /** The report has the time of the absence, so a lost one is made again, unless no object is the node's. */
    private void keepOrDelete(ManagerPass pass, String node, List<HasMetadata> objects) {
        if (objects.stream()
                .noneMatch(object ->
                        isNamedAfter(node, object) || Metadata.nameOf(object).startsWith(node + "-"))) {
            objects.forEach(pass::delete);
            return;
        }
        VGPUNode report = new VGPUNode();
        report.setMetadata(new ObjectMetaBuilder().withName(node).build());
        pass.write("create VGPUNode " + node, api -> api.create(report));
    }

    /** The report goes last, or the rest would get a new one. */
    private void retire(ManagerPass pass, VGPUNode report, List<HasMetadata> objects) {
        if (!objects.isEmpty()) {
            objects.forEach(pass::delete);
        } else if (!report.isMarkedForDeletion() && pass.delete(report)) {
            String cause = Metadata.isSet(report, Keys.RETIRE_ANNOTATION)
                    ? "It was retired by hand"
                    : "Its Node has been deleted for " + Reports.KEPT_FOR.toDays() + " days";
            pass.events().warning(report, "NodeRetired", cause + ", so its devices' objects are deleted too.");
        }
    }

    private void noteAbsence(ManagerPass pass, VGPUNode report, Optional<Instant> since) {
        Patches.toAnnotate(report, Map.of(Keys.NODE_ABSENT_SINCE_ANNOTATION, since.map(Instant::toString)))
                .ifPresent(patch -> pass.patch("annotate VGPUNode " + Metadata.nameOf(report), report, patch));
    }

    /** The garbage collector would delete it with its Node. */
    private void freeFromNode(ManagerPass pass, HasMetadata object) {
        Patches.toDisown(object, Node.class)
                .ifPresent(patch -> pass.patch("free " + Metadata.nameOf(object) + " from its Node", object, patch));
    }
}

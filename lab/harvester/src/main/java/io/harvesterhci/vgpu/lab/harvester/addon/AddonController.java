package io.harvesterhci.vgpu.lab.harvester.addon;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.lab.harvester.kube.Json;
import io.harvesterhci.vgpu.lab.harvester.kube.Kind;
import io.harvesterhci.vgpu.lab.harvester.kube.Round;
import io.harvesterhci.vgpu.lab.harvester.kube.WatchedCluster;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Runs Helm once for each generation of an Addon, and for one Addon at a time. */
final class AddonController {
    /** The lab's own addition, since the Addon's status cannot say which spec it is about. */
    private static final String OBSERVED_GENERATION = "lab.harvesterhci.io/observed-generation";

    private final WatchedCluster cluster;
    private final InstantSource clock;
    /** By UID, each Addon as it was last acted on. A watch lags behind our own writes, and this does not. */
    private final Map<String, ObjectNode> handled = new HashMap<>();

    AddonController(WatchedCluster cluster, InstantSource clock) {
        this.cluster = cluster;
        this.clock = clock;
    }

    void reconcile() {
        List<ObjectNode> addons = cluster.all(Kind.ADDON);
        uninstallAllBut(addons);
        Round round = new Round();
        addons.stream().filter(this::hasChanged).forEach(addon -> round.attempt(() -> apply(addon)));
    }

    /** In Harvester a deleted Addon takes its HelmChart with it, and so its release. */
    private void uninstallAllBut(List<ObjectNode> addons) {
        Set<String> deleted = new HashSet<>(handled.keySet());
        addons.forEach(addon -> deleted.remove(Json.uid(addon)));
        deleted.stream().map(handled::remove).filter(Json::isEnabled).forEach(Helm::uninstall);
    }

    private boolean hasChanged(ObjectNode addon) {
        ObjectNode last = handled.get(Json.uid(addon));
        return last == null || !generation(last).equals(generation(addon));
    }

    private void apply(ObjectNode addon) {
        if (!Operation.ignoresEditOf(addon)) {
            run(Operation.dueFor(addon), addon);
        }
        ObjectNode metadata = Json.object();
        metadata.putObject("annotations").put(OBSERVED_GENERATION, generation(addon));
        cluster.mergeMetadata(addon, metadata);
        handled.put(Json.uid(addon), addon);
    }

    private void run(Operation operation, ObjectNode addon) {
        Optional<String> failure = Optional.empty();
        // An Addon that arrives disabled has no release, and one of that name is somebody else's.
        if (operation != Operation.DISABLE || addon.has("status")) {
            cluster.setStatus(addon, operation.started(clock.instant()));
            failure = operation == Operation.DISABLE ? Helm.uninstall(addon) : Helm.install(addon);
        }
        Instant now = clock.instant();
        cluster.mergeStatus(
                addon, failure.map(words -> operation.failed(words, now)).orElseGet(() -> operation.completed(now)));
    }

    private static String generation(JsonNode addon) {
        return Json.text(addon, "/metadata/generation");
    }
}

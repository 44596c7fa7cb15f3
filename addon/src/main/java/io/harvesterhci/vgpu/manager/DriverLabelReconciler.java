package io.harvesterhci.vgpu.manager;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.kube.ApiWriter;
import io.harvesterhci.vgpu.kube.Events;
import io.harvesterhci.vgpu.kube.Pass;
import io.harvesterhci.vgpu.kube.Patches;
import io.harvesterhci.vgpu.model.Drivers;
import io.harvesterhci.vgpu.model.Reason;
import io.harvesterhci.vgpu.model.Role;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Labels the nodes that need the NVIDIA driver. Losing the label evicts the driver, so any doubt keeps it. */
final class DriverLabelReconciler {
    private static final String TRUE = "true";

    private final Fleet fleet;
    private final ApiWriter writer;
    private final Events events;

    DriverLabelReconciler(Fleet fleet, ApiWriter writer, Events events) {
        this.fleet = fleet;
        this.writer = writer;
        this.events = events;
    }

    void reconcile(Pass pass, Node node) {
        String name = node.getMetadata().getName();
        // Harvester's own controller keeps the label on its nodes, and takes away one that it did not want.
        if (fleet.is(name, Role.COMPANION)) {
            return;
        }
        boolean labelled = TRUE.equals(node.getMetadata().getLabels().get(Keys.DRIVER_NEEDED_LABEL));
        boolean ours = node.getMetadata().getAnnotations().containsKey(Keys.DRIVER_LABEL_OWNED_ANNOTATION);
        Optional<VGPUNode.Status> report = fleet.reports().get(name).map(VGPUNode::getStatus);
        boolean needed = report.filter(DriverLabelReconciler::hasSharedGpu).isPresent() || hasIntent(name);
        if (needed && !labelled) {
            write(pass, node, TRUE)
                    .ifPresent(written -> events.normal(
                            written,
                            "DriverNeeded",
                            "Set " + Keys.DRIVER_NEEDED_LABEL + " for the node's NVIDIA GPUs."));
        } else if (!needed
                && ours
                && report.filter(DriverLabelReconciler::isComplete).isPresent()) {
            write(pass, node, null)
                    .ifPresent(written -> events.normal(
                            written,
                            "DriverNotNeeded",
                            "Removed " + Keys.DRIVER_NEEDED_LABEL + ": no GPU is left to share."));
        }
    }

    static boolean hasSharedGpu(VGPUNode.Status report) {
        return report.gpus().stream().anyMatch(gpu -> !Drivers.isPassthrough(gpu.driver()));
    }

    private static boolean isComplete(VGPUNode.Status report) {
        return report.ready()
                .filter(ready -> Reason.UNREADABLE.code().equals(ready.getReason()))
                .isEmpty();
    }

    private boolean hasIntent(String node) {
        return fleet.gpus().list().stream()
                        .map(SRIOVGPUDevice::getSpec)
                        .anyMatch(spec -> spec.enabled() && node.equals(spec.nodeName()))
                || fleet.slots().list().stream()
                        .map(VGPUDevice::getSpec)
                        .anyMatch(spec -> spec.enabled() && node.equals(spec.nodeName()));
    }

    private Optional<Node> write(Pass pass, Node node, @Nullable String value) {
        ObjectNode patch = Patches.empty();
        Patches.labels(patch).put(Keys.DRIVER_NEEDED_LABEL, value);
        Patches.annotations(patch).put(Keys.DRIVER_LABEL_OWNED_ANNOTATION, value);
        return pass.attempt("label Node " + node.getMetadata().getName(), () -> writer.patch(node, patch));
    }
}

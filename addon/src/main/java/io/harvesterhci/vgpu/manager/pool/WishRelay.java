package io.harvesterhci.vgpu.manager.pool;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.Pod;
import io.harvesterhci.vgpu.kube.ApiWriter;
import io.harvesterhci.vgpu.kube.Backoff;
import io.harvesterhci.vgpu.kube.Metadata;
import io.harvesterhci.vgpu.kube.ObjectName;
import io.harvesterhci.vgpu.kube.Pass;
import io.harvesterhci.vgpu.kube.Patches;
import io.harvesterhci.vgpu.kube.PodMarks;

/** Agents see pods alone, so what a VM says by annotation is copied to its pod, also while it runs. */
final class WishRelay {
    private final ApiWriter writer;

    /** Without the chart's policies the manager may not edit pods. */
    private final Backoff attempts = new Backoff();

    WishRelay(ApiWriter writer) {
        this.writer = writer;
    }

    void relay(Pass pass, Survey survey) {
        for (Pod pod : survey.launchers()) {
            ObjectNode patch = Patches.empty();
            PodMarks.WISHES.stream()
                    .filter(key -> survey.guests().isSet(pod, key) != Metadata.isSet(pod, key))
                    .forEach(key -> Patches.annotations(patch).put(key, Metadata.isSet(pod, key) ? null : "true"));
            if (!patch.isEmpty() && attempts.isDue(pass, ObjectName.of(pod) + " " + patch)) {
                // A refusal would otherwise bring the next pass forward, for as long as the VM runs.
                pass.apart().attempt("annotate pod " + ObjectName.of(pod), () -> writer.patch(pod, patch));
            }
        }
        attempts.endPass();
    }
}

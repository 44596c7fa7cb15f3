package io.harvesterhci.vgpu.manager.admission;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.cache.PassthroughIntent;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.webhook.ObjectChange;
import io.harvesterhci.vgpu.kube.webhook.Verdict;
import java.util.ArrayList;
import java.util.List;

/** Refuses to delete a CRD while its objects hold what an administrator has asked for, which nothing could restore. */
final class CrdRules {
    private CrdRules() {}

    static Verdict judgeDeletion(ClusterCache cluster, ObjectChange<CustomResourceDefinition> change) {
        List<HasMetadata> intent = new ArrayList<>(cluster.pools().pools().list());
        cluster.gpus().list().stream().filter(gpu -> gpu.getSpec().enabled()).forEach(intent::add);
        cluster.slots().list().stream().filter(slot -> slot.getSpec().enabled()).forEach(intent::add);
        cluster.layouts().list().stream().filter(mig -> mig.getSpec().enabled()).forEach(intent::add);
        PassthroughIntent.allIn(cluster).forEach(asked -> intent.add(asked.object()));
        List<String> lost = intent.stream()
                .filter(object -> object.getFullResourceName().equals(change.name()))
                .map(Metadata::nameOf)
                .sorted()
                .toList();
        if (lost.isEmpty() || Metadata.isSet(change.latest(), Keys.ALLOW_LOSS_ANNOTATION)) {
            return Verdict.ADMIT;
        }
        return Verdict.refuse("Deleting this CRD would delete " + Text.some(lost) + ", and with them what they ask for."
                + " Switch the add-on off first, or override with: kubectl annotate crd " + change.name() + " "
                + Keys.ALLOW_LOSS_ANNOTATION + "=true");
    }
}

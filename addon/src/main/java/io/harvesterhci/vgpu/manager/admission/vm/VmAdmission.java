package io.harvesterhci.vgpu.manager.admission.vm;

import com.fasterxml.jackson.databind.JsonNode;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.cache.TypeCatalogue;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.core.gpu.type.Tier;
import io.harvesterhci.vgpu.kube.convert.PodMetadata;
import io.harvesterhci.vgpu.kube.webhook.Verdict;
import io.harvesterhci.vgpu.kube.webhook.WebhookRequest;
import io.harvesterhci.vgpu.kubevirt.VmDevices;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Judges a VirtualMachine or an instance. Only what a request adds can be refused, so no other edit ever is. */
public final class VmAdmission {
    /** The A and B series, for applications and desktops. */
    private static final Pattern ONE_PER_VM = Pattern.compile("-[0-9]+[AB][0-9]?$");

    private final ClusterCache cluster;
    private final WebhookRequest request;
    private final TypeCatalogue catalogue;
    private final VmDevices before;
    private final VmDevices after;

    public VmAdmission(ClusterCache cluster, WebhookRequest request) {
        this.cluster = cluster;
        this.request = request;
        catalogue = cluster.typeCatalogue();
        before = new VmDevices(request.before());
        after = new VmDevices(request.after());
    }

    public Verdict judge() {
        return refuseMisspelling()
                .and(this::refuseBothLists)
                .and(this::refuseMixedTiers)
                .and(this::warnOfUnreadablePreferences)
                .and(this::refuseSecondRamfb)
                .and(this::warnOfOnePerVmTypes)
                .and(() -> new HostDeviceWarnings(cluster, catalogue).judge(before, after))
                .and(() -> new VmShortageWarning(cluster, catalogue, request.name()).judge(after.all()));
    }

    /** The VM was judged when it was written, and refusing its instance would only stop it without a word. */
    public static boolean isMadeFromAVm(WebhookRequest request) {
        JsonNode owners = request.after().at("/metadata/ownerReferences");
        return owners.findValuesAsText("kind").contains("VirtualMachine");
    }

    /** This holds whichever list a device ends up in. */
    public Verdict refuseMisspelling() {
        Set<String> known = Set.copyOf(before.all());
        return after.all().stream()
                .distinct()
                .filter(resource -> !known.contains(resource))
                .flatMap(resource -> catalogue.correctionFor(resource).stream())
                .findFirst()
                .map(Verdict::refuse)
                .orElse(Verdict.ADMIT);
    }

    private Verdict refuseBothLists() {
        List<String> known = before.inBothLists();
        return after.inBothLists().stream()
                .filter(resource -> catalogue.isVgpu(resource) && !known.contains(resource))
                .findFirst()
                .map(resource -> Verdict.refuse(resource
                        + " is under both gpus and hostDevices, and KubeVirt would attach the"
                        + " same vGPU twice. Move all its entries into one list."))
                .orElse(Verdict.ADMIT);
    }

    private Verdict refuseMixedTiers() {
        return isMixed(after) && !isMixed(before)
                ? Verdict.refuse("It asks for both regular and reclaimed vGPUs, and would be"
                        + " stopped like any reclaimed VM. Choose one kind.")
                : Verdict.ADMIT;
    }

    private boolean isMixed(VmDevices devices) {
        Stream<Tier> tiers = devices.all().stream().filter(catalogue::isVgpu).map(Tier::ofName);
        return tiers.distinct().count() > 1;
    }

    private Verdict warnOfUnreadablePreferences() {
        return Stream.of("/metadata/annotations", "/spec/template/metadata/annotations")
                .flatMap(path -> request.after().at(path).propertyStream())
                .filter(entry -> PodMetadata.PREFERENCE_ANNOTATIONS.contains(entry.getKey())
                        && !entry.getValue().asText().strip().matches("(?i)true|false"))
                .findFirst()
                .map(entry -> Verdict.warn(entry.getKey() + " is \""
                        + entry.getValue().asText() + "\", which counts as false. Write \"true\"."))
                .orElse(Verdict.ADMIT);
    }

    private Verdict refuseSecondRamfb() {
        List<String> asking = after.askingForRamfb(catalogue::isVgpu);
        if (asking.size()
                <= Math.max(1, before.askingForRamfb(catalogue::isVgpu).size())) {
            return Verdict.ADMIT;
        }
        return Verdict.refuse("ramFB is enabled on " + Text.some(asking)
                + ", and a VM starts with it on one vGPU at most. Set"
                + " virtualGPUOptions.display.ramFB.enabled to false on all but one.");
    }

    private Verdict warnOfOnePerVmTypes() {
        List<String> vgpus = after.all().stream().filter(catalogue::isVgpu).toList();
        if (vgpus.size() < 2) {
            return Verdict.ADMIT;
        }
        return vgpus.stream()
                .filter(ONE_PER_VM.asPredicate())
                .findFirst()
                .map(resource -> Verdict.warn("The driver may not attach " + resource
                        + " beside another vGPU. For several on one VM, use types of the Q or C series."))
                .orElse(Verdict.ADMIT);
    }
}

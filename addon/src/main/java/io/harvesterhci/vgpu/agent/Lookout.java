package io.harvesterhci.vgpu.agent;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.harvesterhci.vgpu.deviceplugin.Advertiser;
import io.harvesterhci.vgpu.kube.Pass;
import io.harvesterhci.vgpu.model.CardIntent;
import io.harvesterhci.vgpu.model.Gpu;
import io.harvesterhci.vgpu.model.Sharing;
import io.harvesterhci.vgpu.model.Situation;
import io.harvesterhci.vgpu.model.SlotIntent;
import io.harvesterhci.vgpu.model.Surroundings;
import io.harvesterhci.vgpu.model.Usage;
import io.harvesterhci.vgpu.model.Vgpu;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Gathers what the planner needs to know of KubeVirt, the kubelet and the node's processes. */
final class Lookout {
    private final UsageReader usageReader;
    private final Lingerers lingerers;
    private final PermitWatch permits;
    private final Offers offers;
    private final Advertiser advertiser;
    private final ResourceNames names;
    private final boolean reclaim;

    Lookout(
            UsageReader usageReader,
            Lingerers lingerers,
            PermitWatch permits,
            Offers offers,
            Advertiser advertiser,
            ResourceNames names,
            boolean reclaim) {
        this.reclaim = reclaim;
        this.names = names;
        this.usageReader = usageReader;
        this.lingerers = lingerers;
        this.permits = permits;
        this.offers = offers;
        this.advertiser = advertiser;
    }

    Surroundings around(Pass pass, Situation situation) {
        Gpu gpu = situation.gpu();
        List<Vgpu> unwanted = situation.needsRecutting()
                ? gpu.vgpus()
                : gpu.slots().stream()
                        .filter(situation.intent()::rejects)
                        .map(slot -> requireNonNull(slot.vgpu()))
                        .toList();
        // Settled before the kubelet is asked, so that an idle answer is one from after the withdrawal.
        Set<String> drained = ids(unwanted, id -> offers.isDrained(pass, id));
        boolean unused = surelyHasNoVgpu(gpu)
                && (gpu.slots().isEmpty()
                        || situation.intent().slots().values().stream().allMatch(slot -> slot.typeName() == null));
        Map<String, String> resources = names.of(typesOf(gpu, situation.intent()));
        Usage usage = unused ? Usage.NONE : usage(pass, situation, unwanted, resources);
        PermitWatch.Verdicts verdicts = permits.judge(pass, gpu, resources);
        return new Surroundings(
                usage,
                verdicts.unpermitted(),
                verdicts.justPermitted(),
                advertiser.failures(),
                drained,
                resources,
                Sharing.of(gpu, situation.intent(), usage, reclaim));
    }

    /** For a card on which we take no step: only who holds what, and under which name. */
    Surroundings glance(Situation situation) {
        Gpu gpu = situation.gpu();
        Usage usage = surelyHasNoVgpu(gpu) ? Usage.NONE : usageReader.read(false, Set.of());
        return new Surroundings(
                usage,
                Map.of(),
                Set.of(),
                Map.of(),
                Set.of(),
                names.of(typesOf(gpu, situation.intent())),
                Sharing.NONE);
    }

    /** Beside reclaimed vGPUs every allocation matters, since its VM may not share. */
    private Usage usage(Pass pass, Situation situation, List<Vgpu> unwanted, Map<String, String> resources) {
        boolean lends = situation.intent().slots().values().stream()
                .anyMatch(slot -> slot.loan().noted());
        Usage usage = usageReader.read(
                !unwanted.isEmpty(),
                ids(lends ? situation.gpu().vgpus() : unwanted, id -> offers.isJustAllocated(pass, id)));
        return lingerers.among(situation.gpu().vgpus(), unwanted, usage.servedAs(resources));
    }

    private static boolean surelyHasNoVgpu(Gpu gpu) {
        return gpu.isEmpty() && !gpu.isUnreadable();
    }

    private static Set<String> typesOf(Gpu gpu, CardIntent intent) {
        return Stream.concat(
                        gpu.vgpus().stream().map(Vgpu::typeName),
                        intent.slots().values().stream().flatMap(SlotIntent::typeNames))
                .collect(toSet());
    }

    private static Set<String> ids(List<Vgpu> vgpus, Predicate<String> test) {
        return vgpus.stream().map(Vgpu::deviceId).filter(test).collect(toSet());
    }
}

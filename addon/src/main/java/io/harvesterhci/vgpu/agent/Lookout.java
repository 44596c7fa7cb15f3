package io.harvesterhci.vgpu.agent;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.harvesterhci.vgpu.deviceplugin.Advertiser;
import io.harvesterhci.vgpu.kube.Pass;
import io.harvesterhci.vgpu.model.CardIntent;
import io.harvesterhci.vgpu.model.Gpu;
import io.harvesterhci.vgpu.model.SlotIntent;
import io.harvesterhci.vgpu.model.Surroundings;
import io.harvesterhci.vgpu.model.Usage;
import io.harvesterhci.vgpu.model.Vgpu;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Gathers what the planner needs to know of KubeVirt and the kubelet. */
final class Lookout {
    private final UsageReader usageReader;
    private final PermitWatch permits;
    private final Offers offers;
    private final Advertiser advertiser;

    Lookout(UsageReader usageReader, PermitWatch permits, Offers offers, Advertiser advertiser) {
        this.usageReader = usageReader;
        this.permits = permits;
        this.offers = offers;
        this.advertiser = advertiser;
    }

    Surroundings around(Pass pass, Gpu gpu, CardIntent intent) {
        List<Vgpu> unwanted = gpu.slots().stream()
                .filter(intent::rejects)
                .map(slot -> requireNonNull(slot.vgpu()))
                .toList();
        // Settled before the kubelet is asked, so that an idle answer is one from after the withdrawal.
        Set<String> drained = ids(unwanted, id -> offers.isDrained(pass, id));
        Usage usage = gpu.vgpus().isEmpty()
                ? Usage.NONE
                : usageReader.read(!unwanted.isEmpty(), ids(unwanted, id -> offers.isJustAllocated(pass, id)));
        PermitWatch.Verdicts verdicts = permits.judge(pass, gpu, typesOf(gpu, intent));
        return new Surroundings(
                usage, verdicts.unpermitted(), verdicts.justPermitted(), advertiser.failures(), drained);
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

package io.harvesterhci.vgpu.model;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What one GPU instance can be filled with: up to {@code most} vGPUs of one size, whatever their series. */
public record MigFilling(MigProfile profile, int sizeMib, int most) {
    /** Empty for a type that runs in none of the card's profiles. */
    static Optional<MigFilling> of(DriverReport card, String typeName) {
        VgpuType type = card.detail(VgpuType.named("", typeName));
        return card.profiles().stream()
                .filter(type::runsIn)
                .findFirst()
                .map(profile -> new MigFilling(profile, type.sizeMib().orElse(0), type.countIn(profile)));
    }

    /** The fewest instances for these vGPUs and more of these types. None can move, so each that is begun counts. */
    public static MigLayout layoutFor(DriverReport card, List<Vgpu> existing, List<String> typeNames) {
        Map<MigFilling, Integer> vgpus = new HashMap<>();
        Map<MigFilling, Set<Integer>> begun = new HashMap<>();
        typeNames.forEach(name -> of(card, name).ifPresent(filling -> vgpus.merge(filling, 1, Integer::sum)));
        for (Vgpu vgpu : existing) {
            Integer id = vgpu.instanceId();
            of(card, vgpu.typeName()).ifPresent(filling -> {
                vgpus.merge(filling, 1, Integer::sum);
                if (id != null && card.instances().stream().anyMatch(instance -> instance.id() == id)) {
                    begun.computeIfAbsent(filling, key -> new HashSet<>()).add(id);
                }
            });
        }
        Map<MigProfile, Integer> counts = new HashMap<>();
        vgpus.forEach((filling, count) -> counts.merge(
                filling.profile,
                Math.max(
                        (count - 1) / filling.most + 1,
                        begun.getOrDefault(filling, Set.of()).size()),
                Integer::sum));
        return new MigLayout(counts);
    }
}

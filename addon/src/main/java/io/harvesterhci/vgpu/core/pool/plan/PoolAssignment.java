package io.harvesterhci.vgpu.core.pool.plan;

import static java.util.Objects.requireNonNull;

import io.harvesterhci.vgpu.core.pool.model.Pool;
import io.harvesterhci.vgpu.core.pool.model.PoolGpu;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Which pool has which GPU. A pool takes the GPUs that it selects and has a type for, unless an earlier one does. */
final class PoolAssignment {
    private final Map<String, List<Pool>> contenders = new HashMap<>();

    /** By pool: its types that are of no selected GPU's model. */
    private final Map<String, List<String>> unmatchedTypes = new HashMap<>();

    PoolAssignment(List<Pool> pools, List<PoolGpu> gpus) {
        for (Pool pool : pools) {
            List<PoolGpu> selected = gpus.stream().filter(pool::selects).toList();
            Predicate<String> unmatched =
                    type -> selected.stream().noneMatch(gpu -> gpu.identity().mayHave(type));
            if (!selected.isEmpty()) {
                unmatchedTypes.put(
                        pool.name(), pool.typeNames().filter(unmatched).toList());
            }
        }
        List<Pool> ordered = pools.stream().sorted(Pool.PRECEDENCE).toList();
        gpus.forEach(gpu -> contenders.put(gpu.name(), contendersAmong(ordered, gpu)));
    }

    @Nullable
    Pool poolOf(PoolGpu gpu) {
        return contendersFor(gpu).stream().findFirst().orElse(null);
    }

    /** The pools that want a GPU, the winner first. */
    List<Pool> contendersFor(PoolGpu gpu) {
        return requireNonNull(contenders.get(gpu.name()));
    }

    private List<Pool> contendersAmong(List<Pool> pools, PoolGpu gpu) {
        if (gpu.whole()) {
            return List.of();
        }
        List<Pool> last = pools.stream()
                .filter(pool -> pool.name().equals(gpu.settings().pool()))
                .toList();
        // After a reboot a GPU lists no types for a while, and its model may be unknown.
        boolean keeps = gpu.settings().enabled()
                && last.stream()
                        .anyMatch(pool -> pool.nodes().matches(gpu.node().labels())
                                && pool.gpus().matchesAddressOf(gpu.identity()));
        if (keeps && (gpu.identity().types().isEmpty() || gpu.isMissing())) {
            return last;
        }
        // Disabling a GPU that is gone is how it is retired, so no pool may enable it.
        if (gpu.isMissing()) {
            return List.of();
        }
        List<Pool> wanting = pools.stream()
                .filter(pool -> pool.selects(gpu) && pool.hasUseFor(gpu))
                .toList();
        // A misspelt model must not read as a request to give the GPU up.
        Predicate<Pool> misspelt =
                pool -> pool.selects(gpu) && !unmatchedTypesOf(pool).isEmpty();
        return wanting.isEmpty() && last.stream().anyMatch(misspelt) ? last : wanting;
    }

    List<String> unmatchedTypesOf(Pool pool) {
        return unmatchedTypes.getOrDefault(pool.name(), List.of());
    }
}

package io.harvesterhci.vgpu.core.pool.plan;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.core.pool.model.Pool;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The state of one pool, and the plans for its GPUs.
 *
 * @param ownFinding what is wrong with it that is about no one GPU
 * @param gpus those that it has
 * @param gpuFindings by GPU: why it is not as the pool asks
 */
public record PoolPlan(
        Pool pool,
        Finding finding,
        Optional<Finding> ownFinding,
        List<PoolGpuPlan> gpus,
        SortedMap<String, Finding> gpuFindings,
        List<String> warnings) {

    /** Losing a GPU to a higher priority is what that priority is for, and so no fault unless nothing is left. */
    static PoolPlan of(Pool pool, List<PoolGpuPlan> all, PoolAssignment assignment, PoolWarnings warnings) {
        List<PoolGpuPlan> gpus = new ArrayList<>();
        List<PoolGpuPlan> lost = new ArrayList<>();
        all.stream()
                .filter(gpu -> assignment.contendersFor(gpu.gpu()).contains(pool))
                .forEach(gpu -> (pool.equals(gpu.pool()) ? gpus : lost).add(gpu));
        SortedMap<String, Finding> gpuFindings = new TreeMap<>();
        int whole = (int) all.stream()
                .map(PoolGpuPlan::gpu)
                .filter(gpu -> gpu.whole() && pool.selects(gpu) && pool.hasUseFor(gpu))
                .count();
        Optional<Finding> ownFinding = Pool.reclaimedNameAmong(pool.typeNames())
                .or(() -> ownFinding(assignment.unmatchedTypesOf(pool), gpus.size() + lost.size() + whole));
        List<Finding> open = new ArrayList<>(ownFinding.stream().toList());
        for (PoolGpuPlan gpu : lost) {
            Pool winner = requireNonNull(gpu.pool());
            Finding overlap = overlapWith(pool, winner);
            gpuFindings.put(gpu.gpu().name(), overlap);
            if (winner.priority() == pool.priority() || gpus.isEmpty()) {
                open.add(about(gpu, overlap));
            }
        }
        gpus.stream().filter(gpu -> !gpu.finding().is(Reason.READY)).forEach(gpu -> {
            gpuFindings.put(gpu.gpu().name(), gpu.finding());
            open.add(about(gpu, gpu.finding()));
        });
        Finding finding = summarise(open).orElse(ready(gpus.size(), lost.size(), whole));
        return new PoolPlan(pool, finding, ownFinding, gpus, gpuFindings, warnings.about(pool, gpus));
    }

    /** The VMs that hold up a change. */
    public List<String> waitingFor() {
        return gpus.stream()
                .flatMap(gpu -> gpu.waitsFor().stream())
                .map(slot -> String.valueOf(slot.hold()))
                .distinct()
                .sorted()
                .toList();
    }

    private static Optional<Finding> ownFinding(List<String> unmatchedTypes, int wantedGpus) {
        if (!unmatchedTypes.isEmpty()) {
            return Optional.of(
                    Reason.UNKNOWN_TYPE.because("No selected GPU is of the model of " + Text.some(unmatchedTypes)
                            + ". Correct that, or the selectors; the VGPUNodes list each GPU's types."));
        }
        String none = "It selects no GPU that can be shared. Check its selectors, or wait for such a node to join.";
        return wantedGpus > 0 ? Optional.empty() : Optional.of(Reason.NO_GPUS.because(none));
    }

    private static Optional<Finding> summarise(List<Finding> open) {
        return open.stream()
                .min(comparing(finding -> !finding.isFault()))
                .map(first -> open.size() > 1 ? first.and("Others are listed in status.problems.") : first);
    }

    private static Finding ready(int gpus, int lost, int whole) {
        if (gpus == 0) {
            return Reason.READY.because("Every GPU that it selects is claimed for passthrough.");
        }
        return Reason.READY.because((gpus == 1 ? "Its GPU is" : "Its " + gpus + " GPUs are") + " as it asks."
                + (lost == 0 ? "" : " Pools of a higher priority have " + lost + " more that it selects.")
                + (whole == 0 ? "" : " Passthrough has " + whole + " more that it selects."));
    }

    private static Finding overlapWith(Pool loser, Pool winner) {
        return Reason.OVERLAP.because("Pool " + winner.name() + " also selects it, and has it because "
                + (winner.priority() > loser.priority() ? "its priority is higher" : "its name comes first")
                + ". Narrow the selectors of one, or set spec.priority.");
    }

    private static Finding about(PoolGpuPlan gpu, Finding finding) {
        return finding.reason().because("GPU " + gpu.gpu().name() + ": " + finding.message());
    }
}

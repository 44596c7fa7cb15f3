package io.harvesterhci.vgpu.admission;

import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.manager.pool.Sample;
import io.harvesterhci.vgpu.manager.pool.Survey;
import io.harvesterhci.vgpu.model.Reason;
import io.harvesterhci.vgpu.model.pool.PoolPlan;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What pools mean for a request. A pool is never refused for what cards lack: other nodes may join, or be mended. */
final class PoolRules {
    private PoolRules() {}

    /** Says at once what its status would say. */
    static Verdict judge(Fleet fleet, Change<VGPUPool> change) {
        if (change.isDeletion() || !change.alters(VGPUPool::getSpec)) {
            return Verdict.ADMIT;
        }
        Sample sample = Sample.forPool(fleet.applying(List.of(change.latest())));
        return Survey.planOf(sample).pools().stream()
                .filter(plan -> plan.pool().name().equals(change.name()))
                .flatMap(PoolRules::warningsOf)
                .map(warning -> Verdict.warn(warning + sample.caveat()))
                .reduce(Verdict.ADMIT, (earlier, next) -> earlier.and(() -> next));
    }

    private static Stream<String> warningsOf(PoolPlan plan) {
        Stream<String> fault = Stream.of(plan.finding())
                .filter(finding -> finding.reason().severity() == Reason.Severity.FAULT)
                .map(finding -> finding.reason().code() + ": " + finding.message());
        Stream<String> taken = plan.cards().stream()
                .flatMap(card -> card.takenFrom().stream())
                .distinct()
                .map(other -> "It takes GPUs from pool " + other + ", and replaces their idle vGPUs as it needs to.");
        return Stream.of(fault, taken, plan.warnings().stream()).flatMap(warnings -> warnings);
    }

    /** For an edit by hand of something that a pool keeps. */
    static Verdict mayUndo(Fleet fleet, Change<?> change, Optional<String> pool) {
        return pool.filter(name -> fleet.pooling().pools().get(name).isPresent())
                .map(name -> Verdict.warn(change.name() + " belongs to VGPUPool " + name
                        + ", which puts back what it asks for. Edit the pool instead."))
                .orElse(Verdict.ADMIT);
    }
}

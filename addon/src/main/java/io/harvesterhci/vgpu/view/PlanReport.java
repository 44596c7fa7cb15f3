package io.harvesterhci.vgpu.view;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.kube.Metadata;
import io.harvesterhci.vgpu.kube.Store;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.manager.pool.Survey;
import io.harvesterhci.vgpu.model.Finding;
import io.harvesterhci.vgpu.model.GpuMode;
import io.harvesterhci.vgpu.model.MigLayout;
import io.harvesterhci.vgpu.model.Reason;
import io.harvesterhci.vgpu.model.pool.CardPlan;
import io.harvesterhci.vgpu.model.pool.FleetPlan;
import io.harvesterhci.vgpu.model.pool.Place;
import io.harvesterhci.vgpu.model.pool.Pool;
import io.harvesterhci.vgpu.model.pool.PoolCard;
import io.harvesterhci.vgpu.model.pool.PoolPlan;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The output of {@code vgpu plan}. Its fields are part of the API; what does not apply is null, never left out. */
public record PlanReport(List<PoolEntry> pools) {
    /** What becomes of one pool. */
    public record PoolEntry(String name, List<Step> steps, List<Problem> problems, List<String> warnings) {}

    /** The action is take, enable, mode, instances, keep, remove, evict, wait or create. */
    public record Step(
            String gpu,
            String action,
            @Nullable Integer count,
            @Nullable String type,
            @Nullable String detail) {}

    /** What keeps the pool, or one of its GPUs, from its layout. */
    public record Problem(@Nullable String gpu, String reason, String message) {}

    private record Kind(String type, @Nullable String detail) {}

    /** A pool's steps include those on the cards that it gives up. */
    public static PlanReport of(FleetPlan plan, Set<String> names) {
        return new PlanReport(plan.pools().stream()
                .filter(pool -> names.contains(pool.pool().name()))
                .map(pool -> new PoolEntry(
                        pool.pool().name(),
                        Stream.concat(
                                        pool.cards().stream(),
                                        plan.cards().stream().filter(card -> isGivenUp(card, pool.pool(), names)))
                                .flatMap(PlanReport::stepsOf)
                                .toList(),
                        problemsOf(pool),
                        pool.warnings()))
                .toList());
    }

    /** What the manager would do if these pools were applied. */
    public static PlanReport preview(Fleet fleet, List<VGPUPool> pools, Instant now) {
        return of(
                Survey.preview(fleet, pools, time -> !time.isAfter(now)),
                pools.stream().map(Metadata::nameOf).collect(toSet()));
    }

    /** What the manager would do with a pool's cards if it were deleted. Another pool may take them. */
    public static PoolEntry previewDeletion(Fleet fleet, String name, Instant now) {
        Fleet without = fleet.withPools(Store.of(fleet.pooling().pools().list().stream()
                .filter(pool -> !Metadata.nameOf(pool).equals(name))
                .toList()));
        List<Step> steps = Survey.preview(without, List.of(), time -> !time.isAfter(now)).cards().stream()
                .filter(card -> name.equals(card.card().settings().pool()))
                .flatMap(PlanReport::stepsOf)
                .toList();
        return new PoolEntry(name, steps, List.of(), List.of());
    }

    private static boolean isGivenUp(CardPlan card, Pool pool, Set<String> names) {
        return pool.name().equals(card.card().settings().pool())
                && (card.pool() == null || !names.contains(card.pool().name()));
    }

    /** A wait for a VM is a step, and what is merely on its way is no problem. */
    private static List<Problem> problemsOf(PoolPlan pool) {
        Predicate<Finding> matters =
                finding -> (finding.reason().severity() == Reason.Severity.FAULT && !finding.is(Reason.IN_USE))
                        || finding.is(Reason.GPU_NOT_READY)
                        || finding.is(Reason.DRIVER_NOT_READY);
        return Stream.concat(
                        pool.ownProblem().stream()
                                .map(finding ->
                                        new Problem(null, finding.reason().code(), finding.message())),
                        pool.problems().entrySet().stream()
                                .filter(problem -> matters.test(problem.getValue()))
                                .map(problem -> new Problem(
                                        problem.getKey(),
                                        problem.getValue().reason().code(),
                                        problem.getValue().message())))
                .toList();
    }

    private static Stream<Step> stepsOf(CardPlan card) {
        String gpu = card.card().name();
        String later = card.room() == null ? "checked and made once the GPU is ready" : "once the GPU has room";
        Stream<Place> kept = card.untouched().stream()
                .filter(place -> place.asked() != null
                        && !card.waitsFor().contains(place)
                        && !card.recalls().contains(place));
        return Stream.of(
                        settingsOf(card),
                        counted(gpu, "keep", kept.map(place -> kindOf(place, noteOn(place, card)))),
                        counted(gpu, "remove", card.removals().stream().map(place -> kindOf(place, null))),
                        counted(
                                gpu,
                                "evict",
                                card.recalls().stream().map(place -> kindOf(place, "held by " + place.use()))),
                        counted(
                                gpu,
                                "wait",
                                card.waitsFor().stream().map(place -> kindOf(place, "held by " + place.use()))),
                        counted(
                                gpu,
                                "create",
                                card.creations().stream()
                                        .map(creation -> new Kind(
                                                creation.type(), creation.madeFor() == null ? null : "on demand"))),
                        counted(gpu, "create", card.later().stream().map(type -> new Kind(type, later))))
                .flatMap(steps -> steps);
    }

    private static Stream<Step> settingsOf(CardPlan card) {
        String gpu = card.card().name();
        PoolCard.Settings now = card.card().settings();
        PoolCard.Settings next = card.settings();
        List<Step> steps = new ArrayList<>();
        card.takenFrom().ifPresent(pool -> steps.add(new Step(gpu, "take", null, null, "from pool " + pool)));
        if (next.enabled() && !now.enabled()) {
            steps.add(new Step(gpu, "enable", null, null, null));
        }
        GpuMode mode = card.pool() != null && card.finding().is(Reason.ENABLING)
                ? card.pool().mode()
                : next.mode();
        if (mode != null && mode != requireNonNullElse(now.mode(), GpuMode.EQUAL_SIZE)) {
            steps.add(new Step(gpu, "mode", null, null, mode.code()));
        }
        if (!Objects.equals(next.layout(), now.layout())) {
            steps.add(new Step(
                    gpu,
                    "instances",
                    null,
                    null,
                    requireNonNullElse(next.layout(), MigLayout.EMPTY).toString()));
        }
        return steps.stream();
    }

    private static @Nullable String noteOn(Place place, CardPlan card) {
        if (place.mark() == null) {
            return "enabled by hand";
        }
        return card.spare().contains(place) ? "until it has been idle for releaseAfter" : null;
    }

    private static Kind kindOf(Place place, @Nullable String detail) {
        return new Kind(requireNonNull(place.asked() == null ? place.served() : place.asked()), detail);
    }

    private static Stream<Step> counted(String gpu, String action, Stream<Kind> vgpus) {
        return vgpus.collect(groupingBy(kind -> kind, LinkedHashMap::new, counting())).entrySet().stream()
                .map(group -> new Step(
                        gpu,
                        action,
                        group.getValue().intValue(),
                        group.getKey().type(),
                        group.getKey().detail()));
    }
}

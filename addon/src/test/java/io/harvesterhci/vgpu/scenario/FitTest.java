package io.harvesterhci.vgpu.scenario;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.harvesterhci.vgpu.core.gpu.fit.Fit;
import io.harvesterhci.vgpu.core.gpu.fit.MigSolver;
import io.harvesterhci.vgpu.core.gpu.fit.Step;
import io.harvesterhci.vgpu.core.gpu.type.GpuMode;
import io.harvesterhci.vgpu.core.gpu.type.KnownMigProfiles;
import io.harvesterhci.vgpu.core.gpu.type.MigInstance;
import io.harvesterhci.vgpu.core.gpu.type.MigLayout;
import io.harvesterhci.vgpu.core.gpu.type.MigProfile;
import io.harvesterhci.vgpu.core.gpu.type.VgpuType;
import io.harvesterhci.vgpu.lab.simulator.Quirk;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Tag;
import org.junit.jupiter.api.Test;

/** What Fit and the MIG solver predict from the driver's words, against what the simulator then does. */
class FitTest {
    enum Gpu {
        A2("a2", GpuMode.EQUAL_SIZE),
        T4("t4", GpuMode.EQUAL_SIZE),
        T4_OF_ONE_TYPE("t4", GpuMode.EQUAL_SIZE, Quirk.FIRST_VGPU_FIXES_TYPE),
        L40S("l40s", GpuMode.EQUAL_SIZE),
        A100("a100", GpuMode.EQUAL_SIZE),
        UNKNOWN("unheard-of", GpuMode.EQUAL_SIZE),
        MIXED_L40S("l40s", GpuMode.MIXED_SIZE),
        MIXED_ADA("rtx5000-ada", GpuMode.MIXED_SIZE),
        MIXED_A10("a10", GpuMode.MIXED_SIZE),
        MIXED_A10_WITHOUT_LISTS("a10", GpuMode.MIXED_SIZE, Quirk.NO_PLACEMENT_LISTS),
        MIXED_A100("a100", GpuMode.MIXED_SIZE),
        MIXED_UNKNOWN("unheard-of", GpuMode.MIXED_SIZE, Quirk.WIDE_COLUMNS),
        MIG_A100("a100", GpuMode.MIG),
        MIG_A100_WITHOUT_IDS("a100", GpuMode.MIG, Quirk.NO_PLACEMENT_LISTS, Quirk.NO_PLACEMENT_FILES),
        MIG_UNKNOWN("unheard-of", GpuMode.MIG);

        final String model;
        final GpuMode mode;
        final Set<Quirk> quirks;

        Gpu(String model, GpuMode mode, Quirk... quirks) {
            this.model = model;
            this.mode = mode;
            this.quirks = Set.of(quirks);
        }

        /** After a history of creations and removals, which leaves holes. The same seed gives the same GPU. */
        Bench used(long seed) throws Exception {
            Random random = new Random(seed);
            Bench bench = new Bench(model, mode, quirks);
            for (int attempt = 0; mode == GpuMode.MIG && attempt < 6; attempt++) {
                bench.smi(
                        "mig -C -cgi " + pick(random, bench.report().profiles()).id());
            }
            List<String> types = typesOf(bench.fit());
            for (int step = random.nextInt(12); step > 0; step--) {
                if (random.nextInt(4) == 0) {
                    bench.removeOne(random);
                } else {
                    bench.create(pick(random, types));
                }
            }
            return bench;
        }
    }

    @Tag("slow")
    @Tag("background")
    @Property(tries = 400, seed = "1")
    void theRoomForATypeIsHowManyTheSimulatorMakes(@ForAll Gpu gpu, @ForAll long seed) throws Exception {
        Bench bench = gpu.used(seed);
        Fit fit = bench.fit();
        String type = pick(new Random(~seed), typesOf(fit));

        int made = 0;
        while (bench.create(type)) {
            made++;
        }

        assertThat(fit.room(type)).as(type).isEqualTo(made);
    }

    @Tag("slow")
    @Tag("background")
    @Property(tries = 400, seed = "2")
    void whateverFitsInSomeOrderIsOrderedSoThatItFits(@ForAll Gpu gpu, @ForAll long seed) throws Exception {
        Random random = new Random(~seed);
        Bench trial = gpu.used(seed);
        List<String> types = typesOf(trial.fit());
        List<String> feasible = new ArrayList<>();
        for (int attempt = 0; attempt < 15; attempt++) {
            String type = pick(random, types);
            if (trial.create(type)) {
                feasible.add(type);
            }
        }
        Collections.shuffle(feasible, random);
        List<String> wanted =
                Stream.concat(feasible.stream(), Stream.of(pick(random, types))).toList();
        Bench bench = gpu.used(seed);

        List<String> order = bench.fit().order(wanted);

        List<String> missing = new ArrayList<>(feasible);
        for (String type : order) {
            assertThat(bench.create(type)).as("%s of %s", type, order).isTrue();
            missing.remove(type);
        }
        assertThat(missing).isEmpty();
    }

    @Tag("slow")
    @Tag("background")
    @Property(tries = 300, seed = "3")
    void theSolverFindsAChangeExactlyWhenTheSimulatorHasRoomForOne(@ForAll boolean known, @ForAll long seed)
            throws Exception {
        Random random = new Random(seed);
        Bench bench = new Bench(known ? "a100" : "unheard-of", GpuMode.MIG, Set.of());
        List<MigProfile> profiles = bench.report().profiles();
        for (int attempt = random.nextInt(6); attempt > 0; attempt--) {
            bench.smi("mig -cgi " + pick(random, profiles).id() + ":" + random.nextInt(7));
        }
        List<MigInstance> existing = bench.report().instances();
        Set<MigInstance> busy =
                existing.stream().filter(instance -> random.nextBoolean()).collect(toSet());
        List<Integer> added = Stream.generate(() -> pick(random, profiles).id())
                .limit(random.nextInt(4))
                .toList();
        MigLayout layout = MigLayout.of(
                Stream.concat(busy.stream().map(MigInstance::profileId), added.stream())
                        .toList(),
                profiles);

        Optional<Step.ChangeLayout> change = new MigSolver(profiles).solve(layout, existing, busy);

        if (change.isEmpty()) {
            existing.stream()
                    .filter(instance -> !busy.contains(instance))
                    .forEach(idle -> bench.smi("mig -dgi -gi " + idle.id()));
            assertThat(anyPlacementWorks(bench, added))
                    .as("%s beside %s", added, busy)
                    .isFalse();
            return;
        }
        assertThat(change.get().destroy())
                .allMatch(instance -> !busy.contains(instance) && bench.smi("mig -dgi -gi " + instance.id()));
        assertThat(change.get().create())
                .isSortedAccordingTo(
                        Comparator.comparing(instance -> -instance.span().size()))
                .allMatch(instance -> bench.smi("mig -cgi " + instance.profile().id() + ":"
                        + instance.span().start()));
        assertThat(bench.report().layout()).isEqualTo(layout);
        assertThat(new MigSolver(profiles).solve(layout, bench.report().instances(), Set.of()))
                .hasValueSatisfying(again -> assertThat(again.isEmpty()).isTrue());
    }

    @Test
    void theBuiltInProfilesOfTheA100AreThoseThatItsDriverLists() throws Exception {
        assertThat(KnownMigProfiles.of("10de:20f1"))
                .isEqualTo(new Bench("a100", GpuMode.MIG, Set.of()).report().profiles());
    }

    /** Tries every start for every instance on the simulator itself. */
    private static boolean anyPlacementWorks(Bench bench, List<Integer> profileIds) throws Exception {
        for (int start = 0; start < 8 && !profileIds.isEmpty(); start++) {
            int at = start;
            if (bench.smi("mig -cgi " + profileIds.get(0) + ":" + at)) {
                if (anyPlacementWorks(bench, profileIds.subList(1, profileIds.size()))) {
                    return true;
                }
                bench.report().instances().stream()
                        .filter(made -> made.span().start() == at)
                        .forEach(made -> bench.smi("mig -dgi -gi " + made.id()));
            }
        }
        return profileIds.isEmpty();
    }

    private static List<String> typesOf(Fit fit) {
        return fit.types().stream().map(VgpuType::name).toList();
    }

    private static <T> T pick(Random random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}

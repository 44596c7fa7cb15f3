package io.harvesterhci.vgpu.scenario;

import static io.harvesterhci.vgpu.scenario.World.GPU;
import static io.harvesterhci.vgpu.scenario.World.Q4;
import static io.harvesterhci.vgpu.scenario.World.Q8;
import static io.harvesterhci.vgpu.scenario.World.slot;
import static org.assertj.core.api.Assertions.assertThat;

import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUPool;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A pool comes to a GPU that already has two vGPUs, as after a take-over. */
class PoolAdoptionTest {
    private static final String ONE = "vgpus: [{type: A2-4Q, count: 1}]";
    private static final String TWO = "vgpus: [{type: A2-4Q, count: 2}]";
    private static final String ADOPT = ", otherVgpus: Adopt";

    private final Pools pools = new Pools("a2");
    private final World world = pools.world;

    @BeforeEach
    void enableTwoByHand() {
        world.enableGpu().ask(Q4, 0, 1).settle().journal.clear();
    }

    @ParameterizedTest
    @ValueSource(strings = {ONE, "vgpus: [{type: A2-4C, count: 0}]"})
    void aPoolThatAsksForFewerKeepsThemAndIsNotReady(String spec) {
        assertThat(pools.apply("p", spec).settle().state("p"))
                .startsWith("NotAdopted")
                .contains(slot(0), slot(1), "kubectl vgpu adopt p");
        assertThat(world.journal.changes()).isEmpty();
    }

    @Test
    void meanwhileItMakesVgpusOnDemand() {
        pools.apply("p", ONE + ", onDemand: {types: [A2-4C]}").settle();

        assertThat(pools.launch("job", "NVIDIA A2-4C").settle().waiting()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {TWO, "onDemand: {types: [A2-4Q]}"})
    void aPoolWhoseCountsTheyDoNotExceedIsReadyAndNamesThem(String spec) {
        assertThat(pools.apply("p", spec).settle().state("p")).startsWith("Ready");
        assertThat(pools.status("p").at("/warnings/0").asText()).contains(slot(0), slot(1), "kubectl vgpu adopt p");
    }

    @ParameterizedTest
    @ValueSource(strings = {ONE + ", otherVgpus: Keep", "mode: EqualSize"})
    void aPoolThatIsMeantToHaveThemBesideItSaysNothing(String spec) {
        assertThat(pools.apply("p", spec).settle().state("p")).startsWith("Ready");
        assertThat(pools.status("p").path("warnings")).isEmpty();
        assertThat(world.journal.changes()).isEmpty();
    }

    @Test
    void adoptedVgpusKeepTheirIdsWhileHeldAndTheSurplusGoesOnceIdle() {
        world.startVm("first", Q4);
        String kept = world.startVm("second", Q4);

        assertThat(pools.apply("p", ONE + ADOPT).settle().state("p")).startsWith("InUse");
        assertThat(world.journal.changes()).isEmpty();

        assertThat(pools.stop("first").settle().state("p")).startsWith("Ready");
        assertThat(world.vgpus()).containsOnlyKeys(kept);
        assertThat(world.journal.violations()).isEmpty();
        pools.api.writes.clear();
        assertThat(pools.settle().api.writes).isEmpty();
    }

    @Test
    void theyStayThePoolsWhenItNoLongerAdopts() {
        pools.apply("p", TWO + ADOPT).settle();
        assertThat(world.journal.changes()).isEmpty();

        assertThat(pools.apply("p", "vgpus: [{type: A2-8Q, count: 1}]").settle().types())
                .containsExactly(Q8);
    }

    @Test
    void aMistakeInAnAdoptingPoolRemovesNone() {
        pools.apply("p", "vgpus: [{type: A2-5Q, count: 1}]" + ADOPT).settle();
        assertThat(pools.state("p")).startsWith("UnknownType");

        pools.api.remove(VGPUPool.class, "p");

        assertThat(pools.settle().types()).containsExactly(Q4, Q4);
    }

    @Test
    void whoeverEnablesAnotherOnItsGpuIsWarned() {
        pools.apply("p", TWO + ADOPT).settle();

        assertThat(world.harvester.judge(VGPUDevice.class, slot(2), "spec: {enabled: true, vGPUTypeName: " + Q4 + "}"))
                .contains("belongs to VGPUPool p");
    }

    @Test
    void doctorGivesTheCommandWhichShowsItsPlanAndAdopts(@TempDir Path directory) throws IOException {
        String held = world.startVm("desk", Q4);
        pools.apply("p", ONE).settle();
        try (Terminal terminal = new Terminal(world, directory)) {
            assertThat(terminal.vgpu("doctor").output()).contains("NotAdopted", "kubectl vgpu adopt p");
            assertThat(terminal.vgpu("adopt q").errors()).contains("there is no pool \"q\"");

            assertThat(terminal.vgpu("adopt p --dry-run").output().replaceAll(" +", " "))
                    .contains(GPU + " adopt 2 " + Q4, GPU + " keep 1 " + Q4, GPU + " remove 1 " + Q4);
            assertThat(pools.settle().types()).hasSize(2);

            assertThat(terminal.vgpu("adopt p").errors()).isEmpty();
            assertThat(pools.settle().state("p")).startsWith("Ready");
            assertThat(world.vgpus()).containsOnlyKeys(held);
            assertThat(terminal.vgpu("enable --type A2-4Q").errors()).contains("room for 0 more", "VGPUPool p");
        }
    }
}

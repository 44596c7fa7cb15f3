package io.harvesterhci.vgpu.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.harvesterhci.vgpu.lab.simulator.Quirk;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** On an RTX PRO 6000 a GPU instance holds several vGPUs, of one size and any series. */
class SharedInstancesTest {
    private static final String DC = "NVIDIA RTX Pro 6000 Blackwell DC-";

    private static int instancesOn(World world) {
        return world.report().at("/gpus/0/mig/instances").size();
    }

    private static int roomFor(World world, String ending) {
        return world.report()
                .at("/gpus/0/creatable")
                .valueStream()
                .filter(room -> room.path("type").asText().equals(DC + ending))
                .mapToInt(room -> room.path("count").asInt())
                .sum();
    }

    private static Pools with(String spec, Quirk... quirks) {
        Pools pools = new Pools("rtx-pro-6000");
        pools.world.with(quirks);
        return pools.apply("p", "mode: MIG, " + spec).run(Duration.ofMinutes(1));
    }

    @ParameterizedTest
    @CsvSource({"DC-1-3A, 1, 1, 1", "DC-1-3A, 28, 4, 4", "DC-1-6Q, 1, 1, 2", "DC-2-24Q, 9, 2, 3"})
    void typesOfOneSizeShareInstances(String other, int first, int second, int instances) {
        Pools pools =
                with("vgpus: [{type: DC-1-3Q, count: %d}, {type: %s, count: %d}]".formatted(first, other, second));

        assertThat(pools.state("p")).startsWith("Ready");
        assertThat(pools.types()).hasSize(first + second);
        assertThat(instancesOn(pools.world)).isEqualTo(instances);
    }

    @Test
    void anotherSizeNeedsAnInstanceOfItsOwn() {
        assertThat(with("vgpus: [{type: DC-1-3Q, count: 25}, {type: DC-1-6Q, count: 1}]")
                        .state("p"))
                .startsWith("NoRoom");
    }

    @Test
    void nvidiasNameForATypeIsFoundAlsoIfTheDriverNamesNoProfile() {
        assertThat(with("vgpus: [{type: DC-1-3QGFX, count: 2}]", Quirk.NO_PLACEMENT_LISTS)
                        .types())
                .containsExactly(DC + "1-3Q", DC + "1-3Q");
    }

    @Test
    void vgpusMadeByHandCountTheRoomInTheirInstanceAndComeBackAfterAReboot() {
        World world =
                World.withGpuEnabled("rtx-pro-6000").layOut("1 1g.24gb+gfx").settle();
        world.ask(DC + "1-3Q", 0).ask(DC + "1-3A", 1).settle();

        assertThat(List.of(roomFor(world, "1-3Q"), roomFor(world, "1-3A"), roomFor(world, "1-6Q")))
                .containsExactly(6, 6, 0);
        assertThat(world.reboot().settle().vgpus()).hasSize(2);
        assertThat(instancesOn(world)).isOne();
    }

    @Test
    void instancesThatVmsHaveLeftHalfEmptyStayAndAnotherSizeGetsANewOne() {
        Pools pools = with("onDemand: {types: [DC-1-12Q, DC-1-6Q], releaseAfter: 0s}");
        List.of("a", "b", "c").forEach(vm -> pools.launch(vm, DC + "1-12Q").settle());

        pools.stop("a").settle().launch("d", DC + "1-6Q").settle();

        assertThat(pools.waiting()).isEmpty();
        assertThat(instancesOn(pools.world)).isEqualTo(3);
        assertThat(pools.state("p")).startsWith("Ready");
        assertThat(pools.world.journal.violations()).isEmpty();
    }

    @Test
    void noVmIsHarmedWhereTheDriverDoesNotSayWhichInstanceHasAVgpu() {
        Pools pools = with("onDemand: {types: [DC-1-12Q, DC-1-6Q], releaseAfter: 0s}", Quirk.NO_PLACEMENT_FILES);
        List.of("a", "b", "c").forEach(vm -> pools.launch(vm, DC + "1-12Q").settle());

        assertThat(pools.stop("a").settle().launch("d", DC + "1-6Q").settle().types())
                .filteredOn((DC + "1-12Q")::equals)
                .hasSize(2);
        assertThat(pools.world.journal.violations()).isEmpty();
    }
}

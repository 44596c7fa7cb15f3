package io.harvesterhci.vgpu.scenario;

import static io.harvesterhci.vgpu.scenario.World.GPU;
import static io.harvesterhci.vgpu.scenario.World.Q4;
import static io.harvesterhci.vgpu.scenario.World.Q8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.kube.Metadata;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.model.GpuMode;
import io.harvesterhci.vgpu.model.Names;
import io.harvesterhci.vgpu.view.Capacity;
import io.harvesterhci.vgpu.view.CardPicture;
import io.harvesterhci.vgpu.view.Findings;
import io.harvesterhci.vgpu.view.Overview;
import io.harvesterhci.vgpu.view.Picks;
import io.harvesterhci.vgpu.view.Problem;
import io.harvesterhci.vgpu.view.Progress;
import io.harvesterhci.vgpu.view.Reader;
import io.harvesterhci.vgpu.view.Sight;
import io.harvesterhci.vgpu.view.VgpuState;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OverviewTest {
    private static Overview of(World world) {
        world.api.edit(Node.class, World.NODE, "status: {allocatable: {%s: '4'}}".formatted(Names.resource(Q4)));
        return Overview.of(Findings.of(
                new Sight(world.harvester.fleet, Map.of()), Reader.COMMAND_LINE, world.harvester.clock.instant()));
    }

    private static CardPicture card(World world) {
        return of(world).nodes().get(0).gpus().get(0);
    }

    @Test
    void aCardIsCutIntoItsVgpusAndWhatIsLeft() {
        World world = World.withGpuEnabled("a2").ask(Q4, 0, 1, 2).settle();
        world.annotate(VGPUDevice.class, World.slot(2), Keys.OUT_OF_SERVICE_ANNOTATION, "true")
                .settle();
        world.startVm("desk", Q4);
        world.api.edit(Pod.class, "launcher-desk", "spec: {nodeName: node1}");
        world.settle();

        assertThat(card(world).vgpus())
                .extracting(CardPicture.Share::sizeMib, CardPicture.Share::state, CardPicture.Share::holder)
                .containsExactlyInAnyOrder(
                        tuple(4096, VgpuState.HELD, "VM default/desk"),
                        tuple(4096, VgpuState.FREE, null),
                        tuple(4096, VgpuState.UNHEALTHY, null));
        assertThat(card(world).uncutMib()).isEqualTo(4096);
        assertThat(of(world).types())
                .containsExactly(new Capacity(Q4, Names.resource(Q4), 4096, 3, 1, 1, 1, 0, List.of(), 0));
        assertThat(of(world).problems()).isEmpty();
    }

    @Test
    void aReclaimedVgpuIsDrawnAsSuch() {
        Pools pools = new Pools("a2")
                .apply("p", "reclaimed: {vgpus: [{type: A2-4Q, count: 1}]}")
                .settle();

        assertThat(card(pools.world).vgpus())
                .extracting(CardPicture.Share::state)
                .containsExactly(VgpuState.RECLAIMED);
    }

    @Test
    void cardsThatAreOffOrCannotBeSharedAreNoProblem() {
        Overview overview = of(new World("a2", "geforce").settle());

        assertThat(overview.nodes().get(0).gpus())
                .extracting(CardPicture::name, CardPicture::reason)
                .containsExactly(tuple(GPU, "Disabled"), tuple(null, "NoSRIOV"));
        assertThat(overview.problems()).isEmpty();
    }

    @Test
    void aCardsFaultIsOneProblemAndNotOneForEachSlot() {
        World world = World.withGpuEnabled("a2").ask(Q4, 0, 1, 2).settle();
        world.host.xid(World.CARD, 48);

        assertThat(of(world.settle()).problems())
                .extracting(Problem::subject, Problem::reason)
                .containsExactly(tuple("GPU " + GPU, "FatalXID"));
    }

    @Test
    void aSlotThatGetsNoVgpuCanStillBeFound() {
        World world = World.withGpuEnabled("a2").ask(Q4, 0).settle().ask(Q8, 1).settle();

        assertThat(card(world).pending()).containsExactly(new CardPicture.Pending(World.slot(1), "NoRoom"));
        assertThat(of(world).problems())
                .singleElement()
                .extracting(Problem::nextStep)
                .asString()
                .contains("kubectl vgpu types");
    }

    @Test
    void aNodeThatIsDownOffersNothing() {
        World world = World.withGpuEnabled("a2");
        assertThat(Capacity.all(world.harvester.fleet))
                .anyMatch(type -> type.type().equals(Q4) && type.creatable() == 4);

        world.api.edit(Node.class, World.NODE, "status: {conditions: [{type: Ready, status: Unknown}]}");

        assertThat(of(world.settle()).problems()).extracting(Problem::reason).containsExactly("NodeNotReady");
        assertThat(Capacity.all(world.harvester.fleet)).isNotEmpty().allMatch(type -> type.creatable() == 0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a2", "t4", "l40s"})
    void asManyAsArePickedAreMadeAndOneMoreIsRefused(String model) throws IOException {
        World world = World.withGpuEnabled(model);
        Fleet fleet = world.harvester.fleet;
        Capacity type = Capacity.all(fleet).stream()
                .filter(each -> each.type().endsWith("-4Q"))
                .findFirst()
                .orElseThrow();
        // Asked for, and not made yet.
        world.ask(type.type(), 0);
        Picks picks = new Picks(fleet, fleet.gpus().list(), model + "-4q");

        assertThatThrownBy(() -> picks.toEnable(type.creatable()))
                .hasMessageContaining("room for " + (type.creatable() - 1) + " more");
        picks.toEnable(type.creatable() - 1)
                .forEach(slot -> world.api.edit(
                        VGPUDevice.class,
                        Metadata.nameOf(slot),
                        "spec: {enabled: true, vGPUTypeName: '" + picks.type() + "'}"));

        assertThat(world.settle().vgpus()).hasSize(type.creatable());
    }

    @Test
    void onlyIdleVgpusOfNoPoolArePickedToGo() throws IOException {
        Pools pools = new Pools("a2");
        World world = pools.world.enableGpu().ask(Q4, 4, 5).settle();
        pools.apply("p", "vgpus: [{type: A2-4Q, count: 3}]").settle();
        world.startVm(
                "desk",
                Q4,
                world.api
                        .json(VGPUDevice.class, World.slot(5))
                        .at("/status/uuid")
                        .asText());
        Fleet fleet = world.settle().harvester.fleet;
        Picks picks = new Picks(fleet, fleet.gpus().list(), Q4);

        assertThat(picks.toDisable(1)).extracting(Metadata::nameOf).containsExactly(World.slot(4));
        assertThatThrownBy(() -> picks.toDisable(2))
                .hasMessageContaining(
                        "have 3, of which 1 are in use and 1 are idle and belong to pools; stop a VM or edit a pool");
    }

    @Test
    void aWaitIsNotEndedByAReportFromBeforeTheEdit() {
        World world = World.withGpuEnabled("a2").ask(Q4, 0).settle().ask(Q8, 0);
        long generation = world.api
                .json(VGPUDevice.class, World.slot(0))
                .at("/metadata/generation")
                .asLong();
        List<Progress.Goal> goals = List.of(
                new Progress.Goal(World.NODE, World.slot(0), generation, true, Optional.empty()),
                new Progress.Goal(World.NODE, GPU, 0, true, Optional.of(GpuMode.MIXED_SIZE)));
        Predicate<Progress.Goal> isDone = goal -> Progress.toward(
                        goal, world.harvester.fleet.reportedGpus().toList())
                .done();

        assertThat(goals).noneMatch(isDone);
        world.settle().setMode("MixedSize").settle();
        assertThat(goals).allMatch(isDone);
    }

    @Test
    void anEmptyMigCardIsDoneOnlyIfMigWasAskedFor() {
        List<VGPUNode.GpuEntry> report = World.withGpuEnabled("a100")
                .setMode("MIG")
                .settle()
                .harvester
                .fleet
                .reportedGpus()
                .toList();

        assertThat(GpuMode.values())
                .filteredOn(
                        mode -> Progress.toward(new Progress.Goal(World.NODE, GPU, 0, true, Optional.of(mode)), report)
                                .done())
                .containsExactly(GpuMode.MIG);
    }

    @Test
    void nothingIsPickedOnANodeThatIsDown() throws IOException {
        Pools pools = new Pools("a2");
        Fleet fleet = pools.world.enableGpu().ask(Q4, 0).settle().harvester.fleet;
        pools.cloneNode("node2", "status: {conditions: [{type: Ready, status: Unknown}]}");

        assertThat(new Picks(fleet, fleet.gpus().list(), Q4).toDisable(1))
                .extracting(Metadata::nameOf)
                .containsExactly(World.slot(0));
    }
}

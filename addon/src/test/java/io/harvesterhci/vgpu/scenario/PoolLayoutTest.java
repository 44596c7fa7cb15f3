package io.harvesterhci.vgpu.scenario;

import static io.harvesterhci.vgpu.scenario.World.GPU;
import static io.harvesterhci.vgpu.scenario.World.GPU_ADDRESS;
import static io.harvesterhci.vgpu.scenario.World.NODE;
import static io.harvesterhci.vgpu.scenario.World.Q4;
import static io.harvesterhci.vgpu.scenario.World.Q8;
import static io.harvesterhci.vgpu.scenario.World.slot;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.VGPUCapacity;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PoolLayoutTest {
    private static final String TWO_Q4 = "vgpus: [{type: A2-4Q, count: 2}]";
    private static final String SECOND_GPU = "node1-000018000";

    @ParameterizedTest
    @CsvSource({
        "a2, NVIDIA A2-4Q, a2-4q",
        "t4, GRID T4-4Q, T4-4Q",
        "l40s, NVIDIA L40S-12Q, NVIDIA L40S-12Q",
        "rtx5000-ada, NVIDIA RTX5000-Ada-8Q, RTX5000-Ada-8Q",
        "unheard-of, NVIDIA ZX Pro 9000 Nimbus DC-24Q, DC-24Q"
    })
    void aPoolTakesBareGpusToItsLayoutAndThenRests(String model, String type, String written) {
        Pools pools = new Pools(model, model)
                .apply("p", "vgpus: [{type: " + written + ", count: 2}]")
                .settle();

        assertThat(pools.types()).containsExactly(type, type, type, type);
        assertThat(pools.state("p")).isEqualTo("Ready: Its 2 GPUs are as it asks.");
        assertThat(pools.status("p").path("observedGeneration").asInt()).isOne();
        assertThat(pools.status("p").at("/types/0/fixed").asInt()).isEqualTo(4);
        assertThat(pools.status("p").at("/vgpus/free").asInt()).isEqualTo(4);
        assertThat(pools.api.events).noneMatch(event -> event.startsWith("Warning"));
        pools.api.writes.clear();
        assertThat(pools.settle().api.writes).isEmpty();
    }

    @Test
    void itIsNotReadyForANewGenerationBeforeTheVgpusExist() {
        Pools pools = new Pools("a2").apply("p", TWO_Q4).settle();
        pools.world.agentUp = false;

        pools.apply("p", "vgpus: [{type: A2-4Q, count: 3}]").settle();

        assertThat(pools.status("p").path("observedGeneration").asInt()).isEqualTo(2);
        assertThat(pools.state("p")).startsWith("Enabling");
    }

    @Test
    void onlyTheDifferenceChanges() {
        Pools pools = new Pools("a2").apply("p", TWO_Q4).settle();
        pools.world.journal.clear();

        pools.apply("p", "vgpus: [{type: A2-4Q, count: 1}, {type: A2-4C, count: 2}]")
                .settle();

        assertThat(pools.world.journal.changes()).containsExactlyInAnyOrder("remove", "create", "create");
        assertThat(pools.types()).containsExactlyInAnyOrder(Q4, "NVIDIA A2-4C", "NVIDIA A2-4C");
    }

    @Test
    void aHeldVgpuStaysUntilItsVmStopsAndThePoolNamesTheVm() {
        Pools pools = new Pools("a2").apply("p", TWO_Q4).launch("desk", Q4).settle();

        pools.apply("p", "vgpus: [{type: A2-8Q, count: 2}]").settle();

        assertThat(pools.types()).containsExactly(Q4);
        assertThat(pools.state("p"))
                .isEqualTo("InUse: GPU " + GPU + ": Waiting for VM default/desk to stop, to change the layout.");
        assertThat(pools.status("p").path("waitingFor")).isEqualTo(FakeApiServer.yaml("[VM default/desk]"));

        assertThat(pools.stop("desk").settle().types()).containsExactly(Q8, Q8);
        assertThat(pools.state("p")).startsWith("Ready");
        assertThat(pools.world.journal.violations()).isEmpty();
    }

    @Test
    void vgpusThatWereEnabledByHandCountAndAreNeverRemoved() {
        Pools pools = new Pools("a2");
        pools.world.enableGpu().ask(Q4, 5).settle();

        assertThat(pools.apply("p", TWO_Q4).settle().types()).containsExactly(Q4, Q4);

        assertThat(pools.apply("p", "vgpus: [{type: A2-8Q, count: 1}]").settle().asked())
                .containsExactly(slot(5) + " " + Q4);
        assertThat(pools.state("p")).startsWith("NoRoom").contains("enabled by hand", slot(5));

        pools.apply("p", "mode: MixedSize, vgpus: [{type: A2-8Q, count: 1}]").settle();
        assertThat(pools.types()).containsExactlyInAnyOrder(Q4, Q8);

        pools.api.remove(VGPUPool.class, "p");
        assertThat(pools.settle().types()).containsExactly(Q4);
    }

    @Test
    void aSlotThatIsRetypedByHandIsNoLongerThePools() {
        Pools pools = new Pools("a2").apply("p", TWO_Q4).settle();
        assertThat(pools.world.harvester.judge(VGPUDevice.class, slot(0), "spec: {enabled: false}"))
                .contains("admitted: " + slot(0) + " belongs to VGPUPool p");
        pools.world.ask("NVIDIA A2-4C", 0);

        assertThat(pools.settle().types()).containsExactlyInAnyOrder(Q4, Q4, "NVIDIA A2-4C");
        pools.api.remove(VGPUPool.class, "p");
        assertThat(pools.settle().types()).containsExactly("NVIDIA A2-4C");
    }

    @Test
    void aDeletedPoolReleasesItsIdleVgpusAndTheOthersAsTheyFallIdle() {
        Pools pools = new Pools("a2").apply("p", TWO_Q4).launch("desk", Q4).settle();

        pools.api.remove(VGPUPool.class, "p");
        assertThat(pools.settle().types()).containsExactly(Q4);

        assertThat(pools.stop("desk").settle().types()).isEmpty();
        assertThat(pools.api.store(VGPUDevice.class).list().toString()).doesNotContain(Keys.POOL_LABEL);
        assertThat(pools.api.store(VGPUCapacity.class).list()).isEmpty();
        assertThat(pools.world.permitted()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void ofOverlappingPoolsTheFirstByNameWinsInAnyOrderAndTheLoserSaysSo(boolean winnerFirst) {
        Pools pools = new Pools("a2");
        Runnable winner = () -> pools.apply("a", TWO_Q4).settle();
        Runnable loser =
                () -> pools.apply("b", "vgpus: [{type: A2-8Q, count: 1}]").settle();
        (winnerFirst ? List.of(winner, loser) : List.of(loser, winner)).forEach(Runnable::run);

        assertThat(pools.types()).containsExactly(Q4, Q4);
        assertThat(pools.state("a")).startsWith("Ready");
        assertThat(pools.state("b")).startsWith("Overlap").contains("Pool a also selects it", "its name comes first");
    }

    @Test
    void aHigherPriorityTakesAGpuAndItsMatchingVgpusOver() {
        Pools pools = new Pools("a2", "a2").apply("a", TWO_Q4).settle();
        pools.world.journal.clear();

        pools.apply("z", "priority: 1, gpuSelector: {indexes: [1]}, vgpus: [{type: A2-4Q, count: 3}]")
                .settle();

        assertThat(pools.world.journal.changes()).containsExactly("create");
        assertThat(pools.state("a")).startsWith("Ready").contains("higher priority have 1 more");
        assertThat(pools.status("a").at("/problems/0/gpu").asText()).isEqualTo(SECOND_GPU);
        assertThat(pools.api
                        .json(VGPUDevice.class, "node1-000018004")
                        .at("/metadata/labels")
                        .path(Keys.POOL_LABEL)
                        .asText())
                .isEqualTo("z");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "models: [l40s]",
                "pciIds: ['10DE:26B9']",
                "pciIds: ['10de:26b9:10de:0000']",
                "addresses: ['00000000:18:00.0']",
                "indexes: [1]"
            })
    void aGpuThatIsNotSelectedOrOfAnotherModelIsNotEvenEnabled(String selector) {
        Pools pools = new Pools("a2", "l40s");
        String types = selector.isEmpty() ? "" : ", {type: A2-4Q, count: 1}";

        pools.apply("p", "gpuSelector: {" + selector + "}, vgpus: [{type: L40S-24Q, count: 1}" + types + "]")
                .settle();

        assertThat(pools.types()).containsExactly("NVIDIA L40S-24Q");
        assertThat(pools.world.state(GPU)).startsWith("Disabled");
    }

    @Test
    void aNodeIsFollowedIntoTheSelectorAndOutOfIt() {
        Pools pools = new Pools("a2")
                .apply("p", "nodeSelector: {matchLabels: {rack: a}}, " + TWO_Q4)
                .settle();
        assertThat(pools.state("p")).startsWith("NoGPUs");

        pools.api.edit(Node.class, NODE, "metadata: {labels: {rack: a}}");
        assertThat(pools.settle().types()).hasSize(2);

        pools.api.edit(Node.class, NODE, "metadata: {labels: {rack: b}}");
        assertThat(pools.settle().types()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            vgpus: [{type: A2-5Q, count: 1}]                          | UnknownType | no type "A2-5Q" in EqualSize mode
            vgpus: [{type: AZ-4Q, count: 2}]                          | UnknownType | of the model of AZ-4Q
            vgpus: [{type: A2-8Q, count: 3}]                          | NoRoom | but only 2 x NVIDIA A2-8Q
            vgpus: [{type: A2-8Q, count: 1}, {type: A2-2Q, count: 1}] | NoRoom | Choose MixedSize mode
            mode: MIG, vgpus: [{type: A2-8Q, count: 1}]               | ModeUnsupported | no MIG mode
            """)
    void anEditThatCannotBeFollowedIsExplainedAndCostsNoVgpu(String spec, String reason, String words) {
        Pools pools = new Pools("a2").apply("p", TWO_Q4).settle();
        pools.world.journal.clear();
        assertThat(pools.world.harvester.judge(VGPUPool.class, "p", "spec: {" + spec + "}"))
                .startsWith("admitted: " + reason)
                .contains(words);

        pools.apply("p", spec).settle();

        assertThat(pools.state("p")).startsWith(reason).contains(words);
        assertThat(pools.world.journal.changes()).isEmpty();
    }

    @Test
    void mixedSizesFillTheGpuAndIdleOnesAreMovedOnlyIfTheyAreInTheWay() {
        Pools pools = new Pools("a2")
                .apply("p", "mode: MixedSize, vgpus: [{type: A2-4Q, count: 4}]")
                .settle();
        Set<String> all = pools.world.vgpus().keySet();
        pools.world.disable(1, 2);
        pools.apply("p", "mode: MixedSize, vgpus: [{type: A2-4Q, count: 2}, {type: A2-8Q, count: 1}]")
                .settle();

        assertThat(pools.types()).containsExactlyInAnyOrder(Q4, Q4, Q8);
        assertThat(pools.world.journal.changes()).filteredOn("remove"::equals).hasSize(all.size() - 1);
        assertThat(pools.state("p")).startsWith("Ready");
    }

    @Test
    void aPoolSetsMigModeAndInstancesChangesThemBesideAVmAndLeavesTheMode() {
        String small = "GRID A100-1-5C";
        Pools pools = new Pools("a100")
                .apply("p", "mode: MIG, vgpus: [{type: A100-1-5C, count: 7}]")
                .launch("job", small)
                .settle();
        assertThat(pools.types()).hasSize(7);

        pools.apply("p", "mode: MIG, vgpus: [{type: A100-1-5C, count: 1}, {type: A100-3-20C, count: 1}]")
                .settle();
        assertThat(pools.types()).containsExactlyInAnyOrder(small, "GRID A100-3-20C");
        assertThat(pools.state("p")).startsWith("Ready");

        pools.apply("p", "vgpus: [{type: A100-20C, count: 2}]").settle();
        assertThat(pools.state("p")).contains("Waiting for VM default/job to stop, to put the GPU in EqualSize mode");

        assertThat(pools.stop("job").settle().types()).containsExactly("GRID A100-20C", "GRID A100-20C");
        assertThat(pools.world.journal.violations()).isEmpty();
    }

    @Test
    void aRebootChangesNoSpecAndNoPermit() {
        Pools pools = new Pools("a2")
                .apply("p", TWO_Q4 + ", onDemand: {types: [A2-4C]}")
                .settle();
        Map<String, String> before = pools.world.vgpus();
        pools.api.writes.clear();

        pools.world.reboot();

        assertThat(pools.settle().world.vgpus()).isEqualTo(before);
        assertThat(pools.api.writes).noneMatch(write -> write.matches("(patch|delete) .*"));
    }

    @Test
    void aWriteThatIsRefusedAgainAndAgainShowsInThePool() {
        Pools pools = new Pools("a2");
        pools.api.beforeWrite = write -> {
            if (write.startsWith("patch VGPUDevice")) {
                throw FakeApiServer.error(403);
            }
        };
        assertThat(pools.apply("p", TWO_Q4).settle().state("p"))
                .startsWith("WriteRefused")
                .contains(slot(0), "error 403");

        pools.api.beforeWrite = write -> {};
        assertThat(pools.settle().state("p")).startsWith("Ready");
    }

    @Test
    void onACompanionsNodeAPoolOnlyAdds() {
        Pools pools = new Pools("a2").apply("p", TWO_Q4).settle();
        pools.world.harvester.installPciDevices("v1.8.0", "");

        assertThat(pools.apply("p", "vgpus: [{type: A2-4Q, count: 3}]").settle().asked())
                .hasSize(3);

        assertThat(pools.apply("p", "vgpus: [{type: A2-4Q, count: 1}]").settle().asked())
                .hasSize(3);
        assertThat(pools.state("p")).startsWith("AddsOnly");
        assertThat(pools.status("p").at("/warnings/0").asText()).contains("On node1 the pool only adds");

        pools.api.remove(VGPUPool.class, "p");
        assertThat(pools.settle().asked()).hasSize(3);
    }

    @Test
    void aGpuThatIsClaimedForPassthroughIsLeftAlone() {
        Pools pools = new Pools("a2");
        pools.api.edit(PCIDeviceClaim.class, GPU, "spec: {nodeName: node1, address: '" + GPU_ADDRESS + "'}");

        assertThat(pools.apply("p", TWO_Q4).settle().state("p")).startsWith("NoGPUs");
        assertThat(pools.world.journal.changes()).isEmpty();
    }

    @Test
    void aModeThatABareGpuTurnsOutToLackIsNeverWritten() {
        Pools pools = new Pools("a2").apply("p", "mode: MIG, " + TWO_Q4).settle();

        assertThat(pools.state("p")).startsWith("ModeUnsupported");
        assertThat(pools.world.state(GPU)).startsWith("Ready");
    }

    @Test
    void aGpuThatWaitsForAnotherModeTakesNoNewVms() {
        Pools pools = new Pools("a2").apply("p", TWO_Q4).launch("early", Q4).settle();

        pools.apply("p", "mode: MixedSize, " + TWO_Q4)
                .settle()
                .launch("late", Q4)
                .settle();
        assertThat(pools.waiting()).containsExactly("late");

        assertThat(pools.stop("early").settle().waiting()).isEmpty();
    }

    @Test
    void aPoolThatWouldTakeAnothersGpuIsToldSo() {
        Pools pools = new Pools("a2").apply("p", TWO_Q4).settle();

        assertThat(pools.world.harvester.judge(VGPUPool.class, "a", "spec: {}")).contains("It takes GPUs from pool p");
    }
}

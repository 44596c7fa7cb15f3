package io.harvesterhci.vgpu.scenario;

import static io.harvesterhci.vgpu.scenario.World.NODE;
import static io.harvesterhci.vgpu.scenario.World.Q4;
import static io.harvesterhci.vgpu.scenario.World.Q8;
import static io.harvesterhci.vgpu.scenario.World.slot;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.core.gpu.naming.Names;
import io.harvesterhci.vgpu.lab.simulator.Fault;
import io.kubevirt.v1.VirtualMachineInstance;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OnDemandTest {
    private static final String BOTH = "onDemand: {types: [A2-4Q, A2-8Q], releaseAfter: 1m}";

    private static Pools ready(String... models) {
        return new Pools(models).apply("p", BOTH).settle();
    }

    @Test
    void typesArePermittedInAdvanceAndAVgpuIsMadeForAVmAndReleasedAfterItsTime() {
        Pools pools = ready("a2");
        assertThat(pools.world.permitted()).containsExactly(Q4, Q8);
        assertThat(pools.types()).isEmpty();

        assertThat(pools.launch("desk", Q4).run(Duration.ofSeconds(1)).waiting())
                .isEmpty();
        assertThat(pools.eventsOf("desk"))
                .containsExactly("Normal MakingVGPU desk: VGPUPool p is making NVIDIA A2-4Q on node node1.");
        assertThat(pools.run(Duration.ofMinutes(2)).types()).containsExactly(Q4);

        pools.stop("desk").run(Duration.ofSeconds(50));
        pools.world.harvester.restartManager();
        assertThat(pools.run(Duration.ofSeconds(9)).types()).containsExactly(Q4);
        assertThat(pools.run(Duration.ofSeconds(4)).types()).isEmpty();
        assertThat(pools.world.permitted()).containsExactly(Q4, Q8);
        assertThat(pools.eventsOf("p"))
                .filteredOn(event -> event.startsWith("Normal Ready"))
                .hasSize(1);
    }

    @Test
    void anIdleVgpuIsUsedAgainAndItsTimeStartsAnew() {
        Pools pools = ready("a2").launch("one", Q4).settle().stop("one").run(Duration.ofSeconds(50));

        pools.launch("two", Q4).settle().stop("two").run(Duration.ofSeconds(50));

        assertThat(pools.world.journal.changes())
                .filteredOn(change -> change.matches("create|remove"))
                .containsExactly("create");
    }

    @Test
    void aBurstGetsExactlyItsVgpusOnAsFewGpusAsItCanWhateverBecomesOfTheLeader() {
        Pools pools = ready("a2", "a2", "a2");
        List.of("a", "b", "c", "d").forEach(vm -> pools.launch(vm + "4", Q4));
        pools.launch("a8", Q8).launch("b8", Q8);
        int[] writes = {0};
        pools.api.beforeWrite = write -> {
            if (write.startsWith("patch VGPUDevice") && ++writes[0] % 3 == 0) {
                pools.world.harvester.restartManager();
                throw new World.Killed();
            }
        };

        assertThat(pools.settle().waiting()).isEmpty();
        assertThat(pools.world.journal.changes())
                .filteredOn(change -> change.matches("create|remove"))
                .hasSize(6);
        assertThat(pools.asked()).noneMatch(slot -> slot.startsWith("node1-000028"));
    }

    @Test
    void anIdleGpuIsRecreateAtOnceButOnlyIfNoOtherHasRoom() {
        Pools pools = ready("a2", "a2").launch("small", Q4).settle().stop("small");

        pools.launch("a", Q8).launch("b", Q8).run(Duration.ofSeconds(5));
        assertThat(pools.types()).containsExactlyInAnyOrder(Q4, Q8, Q8);

        pools.launch("c", Q8).run(Duration.ofSeconds(5));
        assertThat(pools.types()).containsExactly(Q8, Q8, Q8);
        assertThat(pools.waiting()).isEmpty();
        assertThat(pools.api.events).noneMatch(event -> event.startsWith("Warning"));
    }

    @Test
    void theFixedLayoutAndVgpusMadeByHandAreNotRecreateForAVm() {
        Pools pools = new Pools("a2", "a2");
        pools.world.enableGpu().ask(Q4, 0).settle();
        pools.apply("hand", "gpuSelector: {indexes: [0]}, " + BOTH);
        pools.apply("fixed", "gpuSelector: {indexes: [1]}, vgpus: [{type: A2-4Q, count: 1}], " + BOTH);

        assertThat(pools.launch("big", Q8).run(Duration.ofMinutes(2)).types()).containsExactly(Q4, Q4);
        assertThat(pools.eventsOf("big"))
                .last()
                .asString()
                .contains("Warning NoVGPU", "would not fit even without other VMs");
    }

    @Test
    void vmsAreServedByPriorityAndThenByAge() {
        Pools pools = ready("a2");

        pools.park("old", "", Q8)
                .park("young", "", Q8)
                .park("urgent", "priority: 10", Q8)
                .settle();

        assertThat(pools.capacity(Q8)
                        .path("waiting")
                        .valueStream()
                        .map(vm ->
                                vm.path("name").asText() + " " + vm.path("node").asText()))
                .containsExactly("urgent node1", "old node1", "young ");
    }

    @Test
    void allOfAVmsVgpusAreMadeOnOneNodeOrNoneIs() {
        Pools pools = ready("a2").cloneNode("node2", "{}");

        assertThat(pools.park("huge", "", Q8, Q8, Q8).settle().asked()).isEmpty();
        assertThat(pools.park("small", "", Q8).park("pair", "", Q8, Q8).settle().asked())
                .containsExactly(slot(0) + " " + Q8, "node2-000008004 " + Q8, "node2-000008005 " + Q8);
    }

    @Test
    void aMigInstanceIsMadeForAVmBesideOneThatRuns() {
        Pools pools = new Pools("a100")
                .apply("p", "mode: MIG, onDemand: {types: [A100-1-5C, A100-3-20C, A100-7-40C]}")
                .settle();

        pools.launch("small", "GRID A100-1-5C")
                .settle()
                .launch("half", "GRID A100-3-20C")
                .launch("whole", "GRID A100-7-40C")
                .settle();
        assertThat(pools.waiting()).containsExactly("whole");

        assertThat(pools.stop("small", "half").settle().types()).containsExactly("GRID A100-7-40C");
        assertThat(pools.world.journal.violations()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            spec: {unschedulable: true}                             | | the node is cordoned
            spec: {taints: [{key: gpu, effect: NoSchedule}]}        | | it does not tolerate the taint gpu
            status: {conditions: [{type: Ready, status: Unknown}]}  | | the node is not ready
            status: {allocatable: {memory: 900Mi}}                  | | the node is short of memory
            status: {allocatable: {cpu: 500m}} | overhead: {cpu: 1} | the node is short of cpu
            metadata: {labels: {rack: b}} | nodeSelector: {rack: a} | its node selector or node affinity does not match
            """)
    void aNodeOnWhichThePodCouldNotRunIsPassedOver(String node, String podSpec, String cause) {
        Pools pools = ready("a2").cloneNode("node2", "metadata: {labels: {rack: a}}");
        pools.api.edit(Node.class, NODE, node);
        String spec = podSpec == null ? "" : podSpec;

        pools.park("first", spec, Q8, Q8).park("second", spec, Q4).settle();

        assertThat(pools.asked()).hasSize(2).allMatch(slot -> slot.startsWith("node2"));
        assertThat(pools.eventsOf("second"))
                .singleElement()
                .asString()
                .contains("On node1, " + cause + ".", "On node2, no GPU has room");
    }

    @Test
    void memoryAndAntiAffinityCountTheVmsThatAreOnlyDueOnANode() {
        Pools pools = ready("a2");
        pools.api.edit(Node.class, NODE, "{metadata: {labels: {host: one}}, status: {allocatable: {memory: 1500Mi}}}");
        pools.cloneNode("node2", "{metadata: {labels: {host: two}}, status: {allocatable: {memory: 16Gi}}}");
        String apart = "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution:"
                + " [{topologyKey: host, labelSelector: {matchLabels: {app: vm}}}]}}";

        pools.park("a", "", Q4).park("b", "", Q4).park("c", apart, Q4).settle();

        assertThat(pools.asked()).containsExactly(slot(0) + " " + Q4, "node2-000008004 " + Q4);
        assertThat(pools.eventsOf("c"))
                .singleElement()
                .asString()
                .contains("On node2, the affinity between it and other pods");
    }

    @Test
    void aVmThatTheSchedulerStillRefusesMovesOnAndLeavesNothingBehind() {
        Pools pools = ready("a2").cloneNode("node2", "{}").park("picky", "", Q4).settle();
        pools.api.edit(Node.class, NODE, "status: {allocatable: {" + Names.resource(Q4) + ": '1'}}");

        assertThat(pools.run(Duration.ofSeconds(29)).asked()).containsExactly(slot(0) + " " + Q4);
        assertThat(pools.run(Duration.ofSeconds(2)).asked()).containsExactly("node2-000008004 " + Q4);
    }

    @Test
    void noVgpuIsMadeForAVmThatTheSchedulerRefusesForSomethingElse() {
        Pools pools = ready("a2").park("diskless", "", Q4);

        pools.refuse("diskless", "0/1 nodes are available: pod has unbound immediate PersistentVolumeClaims.")
                .settle();

        assertThat(pools.asked()).isEmpty();
        assertThat(pools.eventsOf("diskless")).singleElement().asString().contains("NoVGPU", "unbound immediate");
    }

    @Test
    void aGpuThatFailsToMakeAVgpuIsNotAskedForMoreAndTheNextServesTheVm() {
        Pools pools = ready("a2").cloneNode("node2", "{}");
        pools.world.host.setFault(Fault.CREATE_FAILS, true);

        pools.park("desk", "", Q4).settle();

        assertThat(pools.asked()).filteredOn(slot -> slot.startsWith("node2")).hasSize(1);
        assertThat(pools.api.events)
                .filteredOn(event -> event.contains("MakingVGPU"))
                .hasSize(2);
    }

    @Test
    void theEventOfAVmThatCannotBeServedNamesNoOtherVmAndComesOnce() {
        Pools pools = ready("a2").launch("secret", Q4).settle();
        pools.apply("p", "mode: MixedSize, " + BOTH).launch("late", Q8).run(Duration.ofMinutes(1));

        assertThat(pools.state("p")).contains("secret");
        assertThat(pools.eventsOf("late"))
                .containsExactly("Warning NoVGPU late: No node can give it 1 x NVIDIA A2-8Q."
                        + " On node1, VGPUPool p is held up (InUse). Next step: Clear what holds that pool up."
                        + " It is named by kubectl describe vgpupool (PoolNotReady)");
    }

    @Test
    void aVmOfATypeThatNoPoolAllowsIsToldSo() {
        Pools pools = ready("a2");
        pools.api.edit(VirtualMachineInstance.class, "other", """
                metadata: {namespace: default}
                spec: {domain: {devices: {gpus: [{name: a, deviceName: nvidia.com/NVIDIA_A2-2Q}]}}}
                status:
                  phase: Pending
                  conditions: [{type: Synchronized, message: GPU is not permitted in permittedHostDevices}]
                """);

        assertThat(pools.settle().eventsOf("other"))
                .singleElement()
                .asString()
                .contains("no VGPUPool makes it on demand");
        assertThat(pools.capacity("NVIDIA A2-2Q").at("/vgpus/waiting").asInt()).isOne();
    }

    @Test
    void besideHarvester18EachTypeHasAPlaceholderForAsLongAsAPoolAllowsIt() {
        Pools pools = new Pools("a2");
        pools.world.harvester.installPciDevices("v1.8.0", "nodeSelector: {other: node}");

        pools.apply("p", BOTH).run(Duration.ofMinutes(1));
        assertThat(pools.api.store(PCIDevice.class).list())
                .extracting(device -> device.getStatus().resourceName())
                .containsExactly(Names.resource(Q4), Names.resource(Q8));
        assertThat(pools.types()).isEmpty();

        pools.apply("p", "onDemand: {types: [A2-4Q]}").settle();
        assertThat(pools.api.store(PCIDevice.class).list()).hasSize(1);
    }

    @Test
    void besideHarvester17OneOfEachTypeIsKeptWarmOrThePoolSaysWhyNot() {
        Pools pools = new Pools("a2", "a2");
        pools.world.harvester.installPciDevices("v1.7.1", "nodeSelector: {other: node}");

        assertThat(pools.apply("p", BOTH).run(Duration.ofMinutes(3)).types()).containsExactlyInAnyOrder(Q4, Q8);
        assertThat(pools.world.journal.changes()).doesNotContain("remove");

        pools.launch("a", Q8).launch("b", Q8).launch("c", Q8).settle();
        assertThat(pools.waiting()).isEmpty();
        assertThat(pools.status("p").at("/warnings/0").asText()).contains("refuses a VM that asks for " + Q4);

        assertThat(pools.stop("a", "b", "c").run(Duration.ofMinutes(2)).types()).containsExactlyInAnyOrder(Q4, Q8);
        assertThat(pools.status("p").has("warnings")).isFalse();
    }

    @Test
    void idleVgpusOfTheLayoutAreMovedIfTheyLieInAVmsWay() {
        Pools pools = new Pools("a100")
                .apply(
                        "p",
                        "mode: MIG, vgpus: [{type: A100-1-5C, count: 2}], onDemand: {types: [A100-2-10C, A100-3-20C]}");

        pools.settle()
                .launch("two", "GRID A100-2-10C")
                .settle()
                .launch("three", "GRID A100-3-20C")
                .settle();

        assertThat(pools.waiting()).isEmpty();
        assertThat(pools.types()).hasSize(4);
        assertThat(pools.state("p")).startsWith("Ready");
    }

    @Test
    void aTypeThatTheFixedLayoutShutsOutIsWarnedOf() {
        Pools pools = ready("a2");
        String spec = "vgpus: [{type: A2-4Q, count: 2}], " + BOTH;

        assertThat(pools.world.harvester.judge(VGPUPool.class, "p", "spec: {" + spec + "}"))
                .contains(Q8 + " cannot be made on demand", "Choose MixedSize");
        assertThat(pools.apply("p", spec).settle().status("p").path("warnings")).hasSize(1);
        assertThat(pools.apply("p", "mode: MixedSize, " + spec)
                        .settle()
                        .status("p")
                        .has("warnings"))
                .isFalse();
    }

    @Test
    void aMisspeltTypeIsAFaultAndTheOthersAreStillMade() {
        Pools pools =
                new Pools("a2").apply("p", "onDemand: {types: [A2-7Q, A2-4Q]}").settle();

        assertThat(pools.launch("desk", Q4).settle().waiting()).isEmpty();
        assertThat(pools.state("p")).startsWith("UnknownType").contains("A2-7Q");
    }

    @Test
    void aVmThatWaitsThroughARebootIsNotToldToAddAPool() {
        Pools pools = ready("a2");
        pools.world.reboot().host.setFault(Fault.SCRIPT_LOCKED_OUT, true);

        assertThat(pools.settle().park("desk", "", Q4).settle().eventsOf("desk"))
                .singleElement()
                .asString()
                .contains("On node1, GPU node1-000008000 has a fault (ScriptFailed)");
    }
}

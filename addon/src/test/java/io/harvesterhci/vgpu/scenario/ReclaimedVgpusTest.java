package io.harvesterhci.vgpu.scenario;

import static io.harvesterhci.vgpu.scenario.Guests.R4;
import static io.harvesterhci.vgpu.scenario.Guests.SHARES;
import static io.harvesterhci.vgpu.scenario.World.Q4;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.harvesterhci.vgpu.agent.context.AgentSettings;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.core.gpu.naming.Names;
import io.harvesterhci.vgpu.core.gpu.type.ServedType;
import io.harvesterhci.vgpu.deviceplugin.AllocationException;
import io.harvesterhci.vgpu.deviceplugin.Device;
import io.harvesterhci.vgpu.kube.nodefeatures.NodeResources;
import io.kubevirt.v1.VirtualMachine;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Reclaimed vGPUs, which are served under a resource of their own. */
class ReclaimedVgpusTest {
    private static final String HALF_AND_HALF =
            "vgpus: [{type: A2-4Q, count: 2}], reclaimed: {vgpus: [{type: A2-4Q, count: 2}]}";

    @ParameterizedTest
    @CsvSource({
        "a2, NVIDIA A2-4Q, MDEV_PCI_RESOURCE_NVIDIA_COM_NVIDIA_A2-4Q",
        "t4, GRID T4-4Q, MDEV_PCI_RESOURCE_NVIDIA_COM_GRID_T4-4Q",
        "l40s, NVIDIA L40S-12Q, PCI_RESOURCE_NVIDIA_COM_NVIDIA_L40S-12Q"
    })
    void theyHaveTheirOwnResourcePermitAndVariableAndComeBackSoAfterAReboot(String model, String type, String variable)
            throws AllocationException {
        Guests guests = new Guests(HALF_AND_HALF.replace("A2-4Q", type), model);
        FakeKubelet kubelet = guests.world.kubelet;
        List<String> reclaimed = kubelet.healthy(ServedType.reclaimed(type).toString());

        assertThat(guests.pools.state("p")).startsWith("Ready");
        assertThat(kubelet.healthy(type)).hasSize(2);
        assertThat(reclaimed).hasSize(2).doesNotContainAnyElementsOf(kubelet.healthy(type));
        assertThat(guests.world.permitList().findValuesAsText("resourceName"))
                .containsExactly(Names.resource(type), Names.resource(type) + "-reclaimed");
        assertThat(kubelet.allocate(ServedType.reclaimed(type).toString(), reclaimed.get(0))
                        .environment())
                .isEqualTo(Map.of(variable + "-RECLAIMED", reclaimed.get(0)));
        assertThat(guests.pools
                        .capacity(ServedType.reclaimed(type).toString())
                        .at("/vgpus/free")
                        .asInt())
                .isEqualTo(2);

        guests.world.managerUp = false;
        guests.world.reboot().settle();
        assertThat(kubelet.healthy(ServedType.reclaimed(type).toString())).isEqualTo(reclaimed);
    }

    @Test
    void oneIsMadeOnDemandAndGoesAfterItsOwnTime() {
        Guests guests =
                new Guests("reclaimed: {onDemand: {types: [A2-4Q], releaseAfter: 20s}}", "a2").start("spot", "", R4);
        assertThat(guests.running()).containsExactly("spot");
        assertThat(guests.world.kubelet.resources).containsOnlyKeys(Names.resource(R4));

        assertThat(guests.stop("spot").run(15).pools.types()).hasSize(1);
        assertThat(guests.run(15).pools.types()).isEmpty();
    }

    @Test
    void aHeldVgpuKeepsItsNameWhateverIsDoneToItsObject() {
        Guests guests = new Guests("reclaimed: {vgpus: [{type: A2-4Q, count: 1}]}", "a2").start("spot", "", R4);
        String id = guests.world.kubelet.healthy(R4).get(0);
        guests.api.remove(VGPUPool.class, "p");

        guests.world
                .annotate(VGPUDevice.class, World.slot(0), Keys.RECLAIMED_ANNOTATION, null)
                .settle();
        assertThat(guests.world.kubelet.resources).containsOnlyKeys(Names.resource(R4));
        assertThat(guests.world.state(World.slot(0))).startsWith("InUse");

        guests.api.remove(VGPUDevice.class, World.slot(0));
        guests.world.restartAgent();
        guests.world.settle();
        assertThat(guests.world.kubelet.resources).containsOnlyKeys(Names.resource(R4));

        guests.stop("spot").run(30);
        assertThat(guests.world.kubelet.resources).containsOnlyKeys(Names.resource(Q4));
        assertThat(guests.world.kubelet.healthy(Q4)).containsExactly(id);
        assertThat(guests.evicted).isEmpty();
    }

    @Test
    void anAgentThatIsKilledRightAfterMakingOneDoesNotServeItAsRegular() {
        // Permitted in advance, so that nothing but the note holds the vGPU up.
        Pools pools = new Pools("a2")
                .apply("p", "reclaimed: {onDemand: {types: [A2-4Q]}}")
                .settle();
        pools.world.afterHardwareChange = line -> {
            pools.world.afterHardwareChange = next -> {};
            throw new World.Killed();
        };

        pools.apply("p", "reclaimed: {vgpus: [{type: A2-4Q, count: 1}]}").settle();

        assertThat(pools.world.kubelet.resources).containsOnlyKeys(Names.resource(R4));
        assertThat(pools.world.journal).noneMatch(line -> line.startsWith("remove"));
    }

    @Test
    void switchedOffItMakesNoneSaysSoAndEvictsNobody() {
        Guests guests = new Guests(HALF_AND_HALF, "a2").start("spot", "", R4);
        guests.world.features = new AgentSettings.Features(NodeResources.parse(""), true, false, false);
        guests.world.restartAgent();

        guests.run(10).start("desk", "", Q4).run(40);

        assertThat(guests.running()).containsExactly("spot", "desk");
        assertThat(guests.evicted).isEmpty();
        assertThat(guests.start("late", "", R4).pools.eventsOf("late"))
                .singleElement()
                .asString()
                .contains("reclaim.enabled is off");
        assertThat(guests.world.kubelet.devices(R4)).hasSize(1).noneMatch(Device::healthy);
        assertThat(guests.pools.status("p").path("warnings").toString())
                .contains("On node1 the pool makes no reclaimed vGPUs");
        assertThat(guests.stop("spot").run(20).world.permitList().findValuesAsText("resourceName"))
                .containsExactly(Names.resource(Q4));
    }

    @Test
    void wherePciDevicesLandsNobodyIsEvictedAndTheNodeWarns() {
        Guests guests = new Guests(HALF_AND_HALF, "a2").start("spot", "", R4).start("desk", "", Q4);

        guests.world.harvester.installPciDevices("v1.7.1", "");

        assertThat(guests.run(40).evicted).isEmpty();
        assertThat(guests.world.report().path("warnings"))
                .singleElement()
                .asString()
                .contains("has reclaimed vGPUs");
    }

    @Test
    void aPoolSaysWhenItsReclaimedTypesNeverFitOrAreMisspelt() {
        Pools pools = new Pools("a2")
                .apply("p", "vgpus: [{type: A2-4Q, count: 3}], reclaimed: {vgpus: [{type: A2-4Q, count: 2}]}")
                .settle();
        assertThat(pools.state("p")).startsWith("Ready");
        assertThat(pools.types()).hasSize(4);
        assertThat(pools.status("p").path("warnings").toString()).contains("never has room for all of 2 x " + R4);

        pools.apply("p", "vgpus: [{type: A2-4Q, count: 3}], reclaimed: {vgpus: [{type: A2-5Q, count: 1}]}")
                .settle();
        assertThat(pools.state("p")).startsWith("UnknownType: GPU node1-000008000: The GPU has no type \"A2-5Q\"");
        assertThat(pools.types()).hasSize(3);
    }

    @Test
    void besideAnOlderPciDevicesEachTypeGetsAPlaceholderAndThePoolSaysWhichListToUse() {
        Pools pools = new Pools("a2");
        pools.world.harvester.installPciDevices("v1.7.1", "nodeSelector: {elsewhere: 'true'}");
        pools.api.edit(
                DaemonSet.class,
                "harvester-pcidevices-controller",
                "status: {desiredNumberScheduled: 1, currentNumberScheduled: 1, numberReady: 1}");

        pools.apply("p", HALF_AND_HALF).settle();

        assertThat(pools.api.store(PCIDevice.class).list())
                .extracting(device -> device.getStatus().resourceName())
                .containsExactly(Names.resource(R4));
        assertThat(pools.status("p").path("warnings").toString()).contains("List it under hostDevices");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            NVIDIA_A2-4Q-reclaimed | NVIDIA_A2-4Q-reclaimed | true | admitted
            NVIDIA_A2-4Q-reclaimed | NVIDIA_A2-4Q           | true | refused: It asks for both regular and reclaimed
            NVIDIA_A2-4Q_Reclaim   | NVIDIA_A2-4Q           | true | spelt "nvidia.com/NVIDIA_A2-4Q-reclaimed"
            NVIDIA_A2-4Q           | NVIDIA_A2-4Q           | yes  | share-gpu is "yes", which counts as false
            """)
    void admissionKnowsTheSecondName(String first, String second, String shares, String verdict) {
        String answer = new Guests(HALF_AND_HALF, "a2")
                .world.harvester.judge(VirtualMachine.class, "vm", """
                metadata: {annotations: {%s: "%s"}}
                spec: {template: {spec: {domain: {devices: {hostDevices: [
                  {name: a, deviceName: nvidia.com/%s}, {name: b, deviceName: nvidia.com/%s}]}}}}}
                """.formatted(SHARES, shares, first, second));

        assertThat(answer).contains(verdict).doesNotContain("cannot start");
    }
}

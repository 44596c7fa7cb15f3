package io.harvesterhci.vgpu.scenario;

import static io.harvesterhci.vgpu.scenario.Guests.NEAR;
import static io.harvesterhci.vgpu.scenario.Guests.R4;
import static io.harvesterhci.vgpu.scenario.Guests.SHARES;
import static io.harvesterhci.vgpu.scenario.World.Q4;
import static io.harvesterhci.vgpu.scenario.World.Q8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.harvesterhci.vgpu.agent.context.AgentSettings;
import io.harvesterhci.vgpu.core.gpu.naming.Names;
import io.harvesterhci.vgpu.kube.nodefeatures.NodeResources;
import io.kubevirt.v1.VirtualMachine;
import java.util.List;
import org.junit.jupiter.api.Test;

/** RDMA NICs, NUMA nodes, and which vGPUs a VM gets. GPUs and NICs are each on NUMA nodes 0 and 1 in turn. */
class TopologyTest {
    private static final String SECOND = "0000:18:00.0";
    private static final String NIC = "0000:15:00.0";

    @Test
    void everyVendorsRdmaFunctionsAreListedWithTheirPortsAndVfsAndNoOtherNic() {
        World world = new World("a2", "a2", "connectx6", "e810", "connectx3", "i350").settle();
        world.host.setLink("0000:25:00.0", false);

        JsonNode report = world.settle().report();

        assertThat(report.path("nics")).isEqualTo(FakeApiServer.yaml("""
                - {address: "0000:05:00.0", pciId: "15b3:101b", numaNode: 0, healthy: true,
                   ports: [{device: mlx5_0, number: 1, state: ACTIVE}],
                   vfs: ["0000:05:00.1", "0000:05:00.2", "0000:05:00.3", "0000:05:00.4"]}
                - {address: "0000:15:00.0", pciId: "8086:1593", numaNode: 1, healthy: true,
                   ports: [{device: irdma8, number: 1, state: ACTIVE}]}
                - {address: "0000:25:00.0", pciId: "15b3:1003", numaNode: 0, healthy: false,
                   problem: Port 2 of mlx4_16 is DOWN. Check its link.,
                   ports: [{device: mlx4_16, number: 1, state: ACTIVE}, {device: mlx4_16, number: 2, state: DOWN}]}
                """));
        assertThat(report.path("gpus").findValues("nics"))
                .map(JsonNode::toString)
                .containsExactly("[\"0000:05:00.0\"]", "[\"0000:15:00.0\"]");
    }

    @Test
    void aVmThatAsksGetsItsVgpuNearANicThoughAnotherIsFree() {
        Guests guests = new Guests("onDemand: {types: [A2-4Q]}", "a2", "a2", "i350", "e810")
                .start("plain", "", Q4)
                .stop("plain");

        guests.start("hpc", NEAR, Q4).run(10);
        assertThat(guests.pools.waiting()).containsExactly("hpc");
        assertThat(guests.pools.types()).hasSize(2);

        guests.api.edit(Node.class, World.NODE, "status: {allocatable: {%s: '2'}}".formatted(Names.resource(Q4)));
        assertThat(guests.run(5).gpusOf("hpc")).containsExactly(SECOND);
        assertThat(guests.api
                        .json(Pod.class, "launcher-hpc")
                        .at("/spec/affinity")
                        .toString())
                .contains("preferredDuring", World.NODE);

        guests.world.host.setLink(NIC, false);
        assertThat(guests.run(30).pools.eventsOf("hpc"))
                .filteredOn(event -> event.contains("NotNearRDMA"))
                .hasSize(1);
    }

    @Test
    void withoutAHealthyNicItWaitsAndIsToldWhyUntilItStopsAsking() {
        Guests guests =
                new Guests("vgpus: [{type: A2-4Q, count: 1}], onDemand: {types: [A2-4Q]}", "a2", "i350", "e810");

        guests.start("hpc", NEAR, Q4).run(200);
        assertThat(guests.pools.eventsOf("hpc"))
                .singleElement()
                .asString()
                .contains("no GPU with that type has a healthy RDMA NIC near it.", "(NoNearNIC)");

        guests.api.edit(Node.class, World.NODE, "status: {allocatable: {%s: '1'}}".formatted(Names.resource(Q4)));
        guests.world.annotate(VirtualMachine.class, "hpc", NEAR, "false");
        assertThat(guests.run(5).running()).containsExactly("hpc");
    }

    @Test
    void theKubeletIsAdvisedToFillTheFullestGpuAndToStayOnOneNumaNode() {
        Guests guests = new Guests("vgpus: [{type: A2-4Q, count: 4}]", "a2", "a2");
        guests.world.startVm(
                "first",
                Q4,
                guests.world.report().at("/gpus/1/slots/0/vgpu/deviceId").asText());
        guests.api.edit(Pod.class, "launcher-first", "spec: {nodeName: node1}");

        guests.start("second", "", Q4);
        assertThat(guests.gpusOf("second")).containsExactly(SECOND);

        List<String> ofFirstGpu = guests.world.report().at("/gpus/0").findValuesAsText("deviceId");
        assertThat(guests.world.kubelet.preferred(Q4, 2)).hasSize(2).doesNotContainAnyElementsOf(ofFirstGpu);
        assertThat(guests.world.kubelet.preferred(Q4, 3)).hasSize(3).isSubsetOf(ofFirstGpu);
        assertThat(guests.world.kubelet.preferred(Q4, 2, ofFirstGpu.get(3)))
                .startsWith(ofFirstGpu.get(3))
                .isSubsetOf(ofFirstGpu);
        assertThat(guests.world.kubelet.preferred(Q4, 5)).hasSize(5).doesNotHaveDuplicates();
    }

    @Test
    void aVmThatDoesNotShareIsSteeredAwayFromReclaimedVms() {
        Guests guests = new Guests(
                "vgpus: [{type: A2-4Q, count: 2}], reclaimed: {vgpus: [{type: A2-4Q, count: 2}]}", "a2", "a2");

        guests.world.beforeWaitingForPods = () -> {
            throw new AssertionError("the kubelet would wait for an API server that hangs");
        };

        guests.start("spot", "", R4).start("open", SHARES, Q4).start("shy", "", Q4);

        assertThat(guests.gpusOf("open")).isEqualTo(guests.gpusOf("spot"));
        assertThat(guests.gpusOf("shy")).hasSize(1).isNotEqualTo(guests.gpusOf("spot"));
    }

    @Test
    void aVmsVgpusAreMadeOnOneNumaNodeThoughPackingWouldSplitThem() {
        Guests guests = new Guests("onDemand: {types: [A2-8Q]}", "a2", "a2").start("one", "", Q8);

        guests.start("two", "", Q8, Q8);

        assertThat(guests.gpusOf("two")).containsExactly(SECOND, SECOND);
    }

    @Test
    void switchedOffItFindsNoNicGivesNoAdviceAndHoldsNoVmBack() {
        Guests guests = new Guests("vgpus: [{type: A2-4Q, count: 1}]", "a2", "e810");
        guests.world.features = new AgentSettings.Features(NodeResources.parse(""), false, true, false);
        guests.world.restartAgent();
        guests.run(5).launch("hpc", NEAR, Q4);

        assertThat(guests.world.report().path("nics")).isEmpty();
        assertThat(guests.world.kubelet.resources.get(Names.resource(Q4)).chooser())
                .isNull();
        assertThat(guests.api.json(Pod.class, "launcher-hpc").at("/spec/schedulingGates"))
                .isEmpty();
    }
}

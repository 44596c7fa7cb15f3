package io.harvesterhci.vgpu.lab.e2e;

import static io.harvesterhci.vgpu.lab.e2e.Lab.ctl;
import static io.harvesterhci.vgpu.lab.e2e.Lab.eventually;
import static io.harvesterhci.vgpu.lab.e2e.Lab.kubectl;
import static io.harvesterhci.vgpu.lab.e2e.SharedLab.Q4;
import static io.harvesterhci.vgpu.lab.e2e.SharedLab.Q8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.ExtendWith;

/** Labels, resources, RDMA and NUMA. The first node has a GPU and a NIC on each of its two NUMA nodes. */
@ExtendWith(KeepLogsOfFailures.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Tag("release")
class NodeFeaturesIT {
    private static final String FEATURES = "/run/gpu-host/etc/kubernetes/node-feature-discovery/features.d";
    private static final String FIRST_NIC = "0000:05:00.0";
    private static final String LABELS = "/metadata/labels";
    private static final String CAPACITY = "/status/capacity";
    private static final String ALLOCATABLE = "/status/allocatable";
    private static final List<String> GPUS = List.of("gpu-core=200", "gpu-memory=32Gi", "gpu-memory-ratio=200");

    private final GpuNode node = new GpuNode("node1");
    private final Pool pool = new Pool("desktops");

    @BeforeAll
    void up() {
        Lab.start("node1=a2,a2,connectx6,e810", "node2=a2");
    }

    @AfterAll
    void down() {
        ctl("down");
    }

    @Test
    @Order(1)
    void theNodeAndTheFeatureFileHaveTheSameLabels() {
        pool.set("vgpus: [{type: A2-4Q, count: 2}]").awaitReady();

        eventually(() -> assertThat(node.ours(LABELS))
                .containsExactlyInAnyOrder(
                        "driver.version=580.65.05",
                        "gpu.count=2",
                        "gpu.framebuffer=16384",
                        "gpu.framebuffer-total=32768",
                        "gpu.interface=mdev-vf",
                        "gpu.numa-map=0-0_1-1",
                        "gpu.product=A2",
                        "mig.capable=false",
                        "product.A2=2",
                        "type.NVIDIA_A2-4Q=4"));
        List<String> file =
                Lab.onNode("node1", "cat", FEATURES + "/harvester-vgpu").lines().toList();
        assertThat(Instant.parse(file.get(0).replace("# +expiry-time=", ""))).isAfter(Instant.now());
        assertThat(file.subList(1, file.size()))
                .map(line -> line.replace("vgpu.harvesterhci.io/", ""))
                .containsExactlyInAnyOrderElementsOf(node.ours(LABELS));
    }

    @Test
    @Order(2)
    void theKubeletFillsTheFullestGpuAndKeepsAVmOnOneNumaNode() {
        pool.set("nodeSelector: {matchLabels: {vgpu.harvesterhci.io/gpu.count: '2'}}, vgpus: [{type: A2-4Q, count: 4}]")
                .awaitReady();
        node.awaitAllocatable(Q4, 8);
        new GpuNode("node2").awaitAllocatable(Q4, 0);

        Vm pair = Vm.start("pair", Q4, Q4);
        Vm single = Vm.start("single", Q4);
        Vm triple = Vm.start("triple", Q4, Q4, Q4);

        eventually(() -> assertThat(Stream.of(pair, single, triple).map(node::cardsOf))
                .containsExactly(List.of(0, 0), List.of(0), List.of(1, 1, 1)));
        kubectl("delete", "vm", "--all", "--cascade=foreground");
    }

    @Test
    @Order(3)
    void anUnhealthyNicLeavesTheNodeAndWhatTheKubeletResetsComesBack() {
        awaitAmounts(CAPACITY, "rdma=200");
        awaitAmounts(ALLOCATABLE, "rdma=200");
        assertThat(node.report().at("/nics/0/vfs")).hasSize(4);

        node.sim("link", FIRST_NIC, "off");
        awaitAmounts(ALLOCATABLE, "rdma=100");
        awaitAmounts(CAPACITY, "rdma=100");
        assertThat(node.report().path("numaNodes").findValues("allocatable"))
                .map(amounts -> amounts.path("vgpu.harvesterhci.io/rdma").asInt())
                .containsExactly(0, 100);

        // This is what the kubelet does on a node that was made anew.
        String zero = "{'vgpu.harvesterhci.io/rdma': '0', 'vgpu.harvesterhci.io/gpu-core': null}";
        kubectl(
                "patch",
                "node/node1",
                "--subresource=status",
                "--type=merge",
                "--patch=" + Lab.json("{'status': {'capacity': " + zero + "}}"));
        awaitAmounts(CAPACITY, "rdma=100");
        awaitAmounts(ALLOCATABLE, "rdma=100");
    }

    /** The first NIC is down, so of the cluster's three GPUs only one has a NIC near it. */
    @Test
    @Order(4)
    void aVmThatAsksGetsItsVgpuNearANicThoughOthersAreFreeElsewhere() {
        Pool elsewhere = new Pool("elsewhere").set("gpuSelector: {indexes: [0]}, vgpus: [{type: A2-8Q, count: 2}]");
        pool.set("gpuSelector: {indexes: [1]}, onDemand: {types: [A2-8Q]}").awaitReady();
        elsewhere.awaitReady();
        assertThat(node.report()
                        .path("gpus")
                        .valueStream()
                        .map(gpu -> gpu.path("nics").size()))
                .containsExactly(0, 1);

        Vm hpc = Vm.wishing("hpc", "near-rdma", Q8);

        eventually(hpc::runningInstance);
        eventually(() -> assertThat(node.cardsOf(hpc)).containsExactly(1));
        kubectl("delete", "vm,vgpupools", "--all");
    }

    @Test
    @Order(5)
    void whatIsSwitchedOffLeavesNoKeyLabelOrFile() {
        Addon.configureOurs(
                "nodeResources: {plugins: [-GPU, '*']}\nnodeLabels: {enabled: false}\nreclaim: {enabled: false}");

        eventually(() -> {
            assertThat(node.ours(CAPACITY)).containsExactly("rdma=100");
            assertThat(node.ours(ALLOCATABLE)).containsExactly("rdma=100");
            assertThat(node.ours(LABELS)).isEmpty();
            assertThat(node.report().path("features")).map(JsonNode::asText).containsExactly("Topology", "Passthrough");
        });
        assertThat(Lab.onNode("node1", "ls", "-A", FEATURES)).isEmpty();
    }

    private void awaitAmounts(String list, String rdma) {
        eventually(() -> assertThat(node.ours(list)).containsExactlyInAnyOrderElementsOf(Lab.concat(GPUS, rdma)));
    }
}

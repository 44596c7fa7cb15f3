package io.harvesterhci.vgpu.lab.e2e;

import static io.harvesterhci.vgpu.lab.e2e.Lab.SYSTEM;
import static io.harvesterhci.vgpu.lab.e2e.Lab.ctl;
import static io.harvesterhci.vgpu.lab.e2e.Lab.eventually;
import static io.harvesterhci.vgpu.lab.e2e.Lab.get;
import static io.harvesterhci.vgpu.lab.e2e.Lab.kubectl;
import static io.harvesterhci.vgpu.lab.e2e.SharedLab.Q4;
import static io.harvesterhci.vgpu.lab.e2e.SharedLab.Q8;
import static java.util.Comparator.comparing;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.ExtendWith;

/** One card with room for 16 GB, and a kubelet that reports only as often as real ones do. */
@ExtendWith(KeepLogsOfFailures.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Tag("release")
class ReclaimIT {
    private static final String R4 = Q4 + "-reclaimed";
    private static final String R8 = Q8 + "-reclaimed";
    private static final String SOCKET = "/var/lib/kubelet/pod-resources/kubelet.sock";

    private final GpuNode node = new GpuNode("node1");
    private final Pool pool = new Pool("desktops");
    private final Vm small = new Vm("small");
    private final Vm large = new Vm("large");

    @BeforeAll
    void up() {
        Lab.start("--node-status-period", "10s", "node1=a2");
        pool.set("mode: MixedSize, vgpus: [{type: A2-4Q, count: 1}],"
                        + " reclaimed: {vgpus: [{type: A2-8Q, count: 1}], onDemand: {types: [A2-4Q]}}")
                .awaitReady();
        Vm.start("large", R8);
        Vm.start("small", R4);
    }

    @AfterAll
    void down() {
        ctl("down");
    }

    @AfterEach
    void noVmLostItsVgpuOrFailedAdmission() {
        assertThat(node.journal()).noneMatch(line -> line.startsWith("VIOLATION"));
        assertThat(kubectl("get", "events", "--field-selector=reason=UnexpectedAdmissionError"))
                .isEmpty();
    }

    @Test
    @Order(1)
    void aRefusingVmThatLeavesInTimeAndAFailedLookUpEvictNobody() {
        List<String> instances = List.of(small.runningInstance(), large.runningInstance());
        assertThat(small.deviceVariables())
                .singleElement()
                .asString()
                .startsWith("MDEV_PCI_RESOURCE_NVIDIA_COM_NVIDIA_A2-4Q-RECLAIMED=");

        Vm visitor = Vm.create("visitor", "Always", "gpus", GpuNode.resourceOf(Q4));
        awaitSharing("SharingRefused");
        visitor.delete();
        awaitSharing("Ready");

        Lab.onNode("node1", "mv", SOCKET, SOCKET + ".away");
        awaitSharing("LookupFailed");
        assertThat(node.report().at("/conditions/0/reason").asText()).isEqualTo("LookupFailed");
        node.awaitAllocatable(R8, 0);
        kubectl("wait", SYSTEM, node.agent(), "--for=condition=Ready=false", "--timeout=2m");
        Lab.onNode("node1", "mv", SOCKET + ".away", SOCKET);
        node.awaitAllocatable(R8, 1);

        assertThat(List.of(small.runningInstance(), large.runningInstance())).isEqualTo(instances);
        assertThat(evictions()).isEmpty();
    }

    @Test
    @Order(2)
    void aRefusingVmThatStaysEvictsTheLargestFirstAndItsConsentBringsThemBack() {
        Vm desk = Vm.start("desk", Q4);
        String instance = desk.runningInstance();
        Instant closed =
                Instant.parse(awaitSharing("SharingRefused").path("closedSince").asText());
        node.awaitAllocatable(R4, 0);
        assertThat(node.amount("capacity", R4)).isOne();

        eventually(() -> assertThat(evictions())
                .map(event -> event.at("/involvedObject/name").asText())
                .containsExactly("large", "small"));
        // An Event's time is cut to the second.
        assertThat(timeOf(evictions().get(0))).isAfter(closed.plusSeconds(14));
        eventually(() -> assertThat(SharedLab.eventsOf("small"))
                .anyMatch(event -> event.contains("no GPU with that type is shareable")));

        kubectl("annotate", "vm/desk", "vgpu.harvesterhci.io/share-gpu=true");
        eventually(small::runningInstance);
        eventually(large::runningInstance);
        assertThat(desk.runningInstance()).isEqualTo(instance);
    }

    @Test
    @Order(3)
    void oneMakesWayForARegularVmAndWaits() {
        String spared = small.runningInstance();
        large.setRunStrategy("RerunOnFailure");

        Vm big = Vm.wishing("big", "share-gpu", Q8);

        eventually(big::runningInstance);
        eventually(() -> assertThat(SharedLab.eventsOf("large"))
                .anyMatch(event ->
                        event.contains("Evicted: Stopping this reclaimed VM, because a regular VM needs the room"))
                .anyMatch(event -> event.contains("no GPU has room until a VM stops")));
        assertThat(evictions()).hasSize(3);
        assertThat(small.runningInstance()).isEqualTo(spared);
        assertThat(get("vgpucapacity", "nvidia-a2-8q-reclaimed")
                        .at("/status/waiting/0/name")
                        .asText())
                .isEqualTo("large");
    }

    @Test
    @Order(4)
    void nobodyMakesWayForAGatedVmWhoseClaimIsMissing() {
        String spared = small.runningInstance();
        pool.set("mode: MixedSize, vgpus: [{type: A2-4Q, count: 1}], onDemand: {types: [A2-4Q]},"
                        + " reclaimed: {vgpus: [{type: A2-8Q, count: 1}], onDemand: {types: [A2-4Q]}}")
                .awaitReady();
        kubectl("create", "priorityclass", "urgent", "--value=1000");

        Lab.apply(Vm.manifest("diskless", "Always", "gpus: [{name: a, deviceName: " + GpuNode.resourceOf(Q4) + "}]")
                .replace(
                        "{domain:",
                        "{priorityClassName: urgent,"
                                + " volumes: [{name: root, persistentVolumeClaim: {claimName: disk}}], domain:"));

        eventually(() -> assertThat(SharedLab.eventsOf("diskless"))
                .anyMatch(event -> event.contains("Its PersistentVolumeClaim disk does not exist")));
        assertThat(get(
                                "pod",
                                Lab.pods("--selector=vm.kubevirt.io/name=diskless")
                                        .replace("pod/", ""))
                        .at("/spec/schedulingGates"))
                .hasSize(1);
        assertThat(evictions()).hasSize(3);
        assertThat(small.runningInstance()).isEqualTo(spared);
    }

    private JsonNode awaitSharing(String reason) {
        AtomicReference<JsonNode> sharing = new AtomicReference<>();
        eventually(() -> {
            sharing.set(node.report().at("/gpus/0/sharing"));
            assertThat(sharing.get().path("reason").asText()).isEqualTo(reason);
        });
        return sharing.get();
    }

    /** In the order in which they were written. */
    private static List<JsonNode> evictions() {
        return get("events", "--field-selector=reason=Evicted")
                .path("items")
                .valueStream()
                .sorted(comparing(event -> event.at("/metadata/resourceVersion").asLong()))
                .toList();
    }

    private static Instant timeOf(JsonNode event) {
        return Instant.parse(event.path("firstTimestamp").asText());
    }
}

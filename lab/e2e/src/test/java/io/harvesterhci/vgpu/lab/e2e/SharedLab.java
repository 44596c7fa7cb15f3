package io.harvesterhci.vgpu.lab.e2e;

import static io.harvesterhci.vgpu.lab.e2e.Lab.SYSTEM;
import static io.harvesterhci.vgpu.lab.e2e.Lab.ctl;
import static io.harvesterhci.vgpu.lab.e2e.Lab.eventually;
import static io.harvesterhci.vgpu.lab.e2e.Lab.get;
import static io.harvesterhci.vgpu.lab.e2e.Lab.kubectl;
import static io.harvesterhci.vgpu.lab.e2e.Lab.patch;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;

/** Tests that share one lab. Each ends by checking that no vGPU was taken from a VM, and by clearing up. */
@ExtendWith(KeepLogsOfFailures.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class SharedLab {
    static final String Q4 = "NVIDIA A2-4Q";
    static final String Q8 = "NVIDIA A2-8Q";
    static final String WHEN_IDLE = "vgpu.harvesterhci.io/when-idle";
    static final String ALLOW_LOSS = "vgpu.harvesterhci.io/allow-vgpu-loss";
    static final String KUBEVIRT = "kubevirt/kubevirt";
    static final String MANAGER = "deployment/harvester-vgpu-manager";

    final GpuNode node = new GpuNode("node1");

    /** The arguments of {@code lab/ctl up}. */
    abstract List<String> lab();

    /** The nodes on which the tests make vGPUs. */
    List<GpuNode> gpuNodes() {
        return List.of(node);
    }

    int managers() {
        return 1;
    }

    @BeforeAll
    void up() {
        Lab.start(Lab.concat(lab(), "--set", "manager.replicas=" + managers()).toArray(String[]::new));
    }

    @AfterAll
    void down() {
        ctl("down");
    }

    @AfterEach
    void clearUp() {
        // A manager that a test has stopped starts while the vGPUs go.
        askForManagers(managers());
        kubectl("annotate", "sriovgpudevices,vgpudevices", "--all", WHEN_IDLE + "-");
        kubectl("delete", "vm,vmi", "--all");
        for (JsonNode slot : get("vgpudevices").path("items")) {
            if (slot.at("/spec/enabled").asBoolean()) {
                node.disable(slot.at("/metadata/name").asText());
            }
        }
        gpuNodes().forEach(each -> eventually(() -> assertThat(each.vgpus()).isEmpty()));
        awaitManagers(managers());
        eventually(() -> assertThat(
                        get(KUBEVIRT, SYSTEM).at("/metadata/annotations").toString())
                .doesNotContain("vgpu.harvesterhci.io"));
        setPermitList("null");
        node.awaitAllocatable(Q4, 0);
        gpuNodes().forEach(each -> assertThat(each.journal()).noneMatch(line -> line.startsWith("VIOLATION")));
    }

    static JsonNode permitList() {
        return get(KUBEVIRT, SYSTEM).at("/spec/configuration/permittedHostDevices");
    }

    static void setPermitList(String list) {
        patch(KUBEVIRT, "{'spec': {'configuration': {'permittedHostDevices': " + list + "}}}");
    }

    /** Past the guard that would keep the entries of existing vGPUs. */
    static void overwritePermitList(String list) {
        patch(
                KUBEVIRT,
                "{'metadata': {'annotations': {'%s': 'true'}}, 'spec': {'configuration': {'permittedHostDevices': %s}}}"
                        .formatted(ALLOW_LOSS, list));
    }

    static String permitFor(String type) {
        return "{'mdevNameSelector': '%s', 'resourceName': '%s', 'externalResourceProvider': true}"
                .formatted(type, GpuNode.resourceOf(type));
    }

    static void scaleManager(int replicas) {
        askForManagers(replicas);
        awaitManagers(replicas);
    }

    private static void askForManagers(int replicas) {
        patch(MANAGER, "{'spec': {'replicas': " + replicas + "}}");
    }

    private static void awaitManagers(int replicas) {
        eventually(() -> assertThat(get("pods", SYSTEM, "--selector=app.kubernetes.io/component=manager")
                        .path("items"))
                .hasSize(replicas));
        kubectl("rollout", "status", SYSTEM, "--timeout=5m", MANAGER);
    }

    /** "type reason: message" for each Event about an object. */
    static List<String> eventsOf(String object) {
        return get("events", "--all-namespaces", "--field-selector=involvedObject.name=" + object)
                .path("items")
                .valueStream()
                .map(event -> "%s %s: %s"
                        .formatted(
                                event.path("type").asText(),
                                event.path("reason").asText(),
                                event.path("message").asText()))
                .toList();
    }

    /** Waits until the audit log of the add-on's writes has stood still for longer than two rescans. */
    static void awaitQuiet() {
        Path audit = Lab.STATE.resolve("log/writes.log");
        assertThat(audit).content().contains("vgpudevices");
        AtomicLong size = new AtomicLong();
        await().atMost(Duration.ofMinutes(2))
                .during(Duration.ofSeconds(22))
                .until(() -> Files.size(audit) == size.getAndSet(Files.size(audit)));
    }

    static String leader() {
        return get("lease", SYSTEM, "harvester-vgpu-manager")
                .at("/spec/holderIdentity")
                .asText();
    }
}

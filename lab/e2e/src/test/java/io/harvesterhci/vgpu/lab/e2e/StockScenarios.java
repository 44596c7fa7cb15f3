package io.harvesterhci.vgpu.lab.e2e;

import static io.harvesterhci.vgpu.lab.e2e.Attempt.toApply;
import static io.harvesterhci.vgpu.lab.e2e.Attempt.toAsk;
import static io.harvesterhci.vgpu.lab.e2e.Attempt.toDisable;
import static io.harvesterhci.vgpu.lab.e2e.Lab.SYSTEM;
import static io.harvesterhci.vgpu.lab.e2e.Lab.ctl;
import static io.harvesterhci.vgpu.lab.e2e.Lab.eventually;
import static io.harvesterhci.vgpu.lab.e2e.Lab.get;
import static io.harvesterhci.vgpu.lab.e2e.Lab.json;
import static io.harvesterhci.vgpu.lab.e2e.Lab.kubectl;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * One cluster's way from Harvester's own controller to the add-on, in order. The first node is taken over, and the
 * second stays with that controller, whose webhooks therefore go on judging everything.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@ExtendWith(KeepLogsOfFailures.class)
abstract class StockScenarios {
    static final String STOCK_PODS = "app.kubernetes.io/name=harvester-pcidevices-controller";
    static final String STOCK_SET = "daemonset/harvester-pcidevices-controller";
    static final String STOCKS_REFUSAL = "validator.pcidevices.harvesterhci.io";

    final GpuNode node = new GpuNode("node1");
    final GpuNode other = new GpuNode("node2");
    final Vm veteran = new Vm("veteran");

    /** The arguments of {@code lab/ctl up}, for two nodes. */
    abstract List<String> lab();

    abstract String type();

    String resource() {
        return GpuNode.resourceOf(type());
    }

    /** Runs before anything is enabled. */
    void prepare() {}

    @BeforeAll
    void runAVmUnderStockAlone() {
        Lab.start(
                Lab.concat(List.of("--addon-off"), lab().toArray(String[]::new)).toArray(String[]::new));
        prepare();
        eventually(() -> node.setGpuEnabled(true));
        for (int slot = 0; slot < 2; slot++) {
            String name = node.slot(slot);
            eventually(() -> assertThat(
                            get("vgpudevice", name).at("/status/availableTypes").has(type()))
                    .isTrue());
            eventually(() -> node.ask(name, type()));
        }
        awaitAllocatable(2);
        start(veteran);
    }

    @AfterEach
    void noVmHasLostItsVgpu() {
        assertThat(node.journal()).noneMatch(line -> line.startsWith("VIOLATION"));
    }

    @AfterAll
    void down() {
        ctl("down");
    }

    @Test
    @Order(1)
    void besideStockWeOnlyObserveReportAndGuard() {
        List<String> journal = node.journal();

        Addon.OURS.setEnabled(true);
        Addon.awaitOurs();

        node.awaitRole("Companion");
        eventually(() ->
                assertThat(node.report().at("/types/0/vgpus")).isEqualTo(json("{'total': 2, 'used': 1, 'free': 1}")));
        assertThat(node.report().at("/types/0/resourceName").asText()).isEqualTo(resource());
        String held = "vgpudevice/" + node.slotWith(veteran.deviceId());
        eventually(() ->
                assertThat(get(held).at("/metadata/annotations").toString()).contains("VM default/veteran"));
        toAsk(node.slotWith(veteran.deviceId()), type().replaceAll("Q$", "A"))
                .isRefused("Stop VM default/veteran first.");
        toDisable(held).isRefused("Stop VM default/veteran first.");
        toAsk(node.slot(2), type().toLowerCase(Locale.ROOT)).isRefused("It is spelt \"" + type() + "\"");
        assertThat(node.journal()).isEqualTo(journal);
        assertThat(ourSockets()).isEmpty();
    }

    @Test
    @Order(2)
    void takingANodeOverRecreatesAndRenamesNothing() {
        String instance = veteran.runningInstance();
        List<String> journal = node.journal();
        JsonNode permits = SharedLab.permitList();
        kubectl("label", "node", node.name(), "gpus=ours");

        Addon.configureOurs("ownedNodes: gpus=ours");

        node.awaitRole("Owner");
        assertThat(kubectl(
                        "get",
                        "pods",
                        SYSTEM,
                        "--selector=" + STOCK_PODS,
                        "--field-selector=spec.nodeName=node1,status.phase=Running",
                        "--output=name"))
                .isEmpty();
        eventually(() -> assertThat(node.awaitReason(node.slot(1), "Ready")).contains("VMs can ask for " + resource()));
        awaitAllocatable(2);
        assertThat(other.report().path("role").asText()).isEqualTo("Companion");
        awaitStock();
        assertThat(node.journal()).isEqualTo(journal);
        Vm newcomer = start(new Vm("newcomer"));
        assertThat(newcomer.deviceId()).isNotEqualTo(veteran.deviceId());
        assertThat(veteran.runningInstance()).isEqualTo(instance);
        assertThat(SharedLab.permitList()).isEqualTo(permits);

        String slot = node.slotWith(newcomer.deviceId());
        eventually(() ->
                assertThat(newcomer.allocation().findValues(resource())).containsExactly(json("['" + slot + "']")));
        newcomer.setRunStrategy("Halted");
        eventually(() -> assertThat(newcomer.allocation().isMissingNode()).isTrue());
        eventually(() -> node.disable(slot));
        awaitAllocatable(1);
    }

    Vm start(Vm vm) {
        eventually(() -> Vm.create(vm.name(), "Always", "gpus", resource()));
        eventually(vm::runningInstance);
        return vm;
    }

    void awaitAllocatable(int count) {
        eventually(() -> assertThat(get("node", node.name())
                        .at("/status/allocatable")
                        .path(resource())
                        .asInt())
                .isEqualTo(count));
    }

    /** Its webhooks let everything pass until a pod is ready. */
    static void awaitStock() {
        kubectl("rollout", "status", SYSTEM, "--timeout=5m", STOCK_SET);
        toApply(Vm.manifest("probe", "Halted", "hostDevices: [{name: a, deviceName: example.com/none}]"))
                .isRefused(STOCKS_REFUSAL);
    }

    List<String> ourSockets() {
        return Lab.onNode(node.name(), "ls", "/var/lib/kubelet/device-plugins")
                .lines()
                .filter(name -> name.matches("vgpu-.*\\.sock"))
                .toList();
    }

    static String passthroughClaim(String name, String node, String address) {
        return """
                apiVersion: devices.harvesterhci.io/v1beta1
                kind: PCIDeviceClaim
                metadata: {name: %s}
                spec: {nodeName: %s, address: "%s", userName: admin}
                """.formatted(name, node, address);
    }
}

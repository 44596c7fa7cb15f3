package io.harvesterhci.vgpu.lab.e2e;

import static io.harvesterhci.vgpu.lab.e2e.Attempt.toApply;
import static io.harvesterhci.vgpu.lab.e2e.Lab.SYSTEM;
import static io.harvesterhci.vgpu.lab.e2e.Lab.eventually;
import static io.harvesterhci.vgpu.lab.e2e.Lab.get;
import static io.harvesterhci.vgpu.lab.e2e.Lab.kubectl;
import static io.harvesterhci.vgpu.lab.e2e.Lab.patch;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

/** Harvester 1.7, which knows only mdevs on virtual functions. */
@EnabledIf(
        value = "io.harvesterhci.vgpu.lab.e2e.Lab#hasStockSchemas",
        disabledReason = "the real data has no crds/stock-devices.yaml")
class Stock17IT extends StockScenarios {
    @Override
    List<String> lab() {
        return List.of("--stock", "1.7", "node1=a2,t4", "node2=a10");
    }

    @Override
    String type() {
        return SharedLab.Q4;
    }

    @Test
    @Order(3)
    void stockStaysOffOurNodeWhenItsValuesAreSetOrResetOrItIsInstalledAnew() {
        Addon.STOCK.setValues("affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution:"
                + " {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/os, operator: Exists}]}]}}}");
        awaitStock();
        Addon.STOCK.setValues("");
        awaitStock();
        Addon.STOCK.setEnabled(false);
        Addon.STOCK.setEnabled(true);
        awaitStock();

        assertThat(get(STOCK_SET, SYSTEM).at("/status/desiredNumberScheduled").asInt())
                .isOne();
        assertThat(SharedLab.eventsOf(node.name())).noneMatch(event -> event.contains("SteppedBack"));
    }

    @Test
    @Order(4)
    void ifStockLandsAllTheSameWeStepBackAndWarnAndThenTakeTheNodeAgain() {
        GpuNode t4 = new GpuNode("node1", 1);
        t4.enableGpu();
        String instance = veteran.runningInstance();
        Map<String, String> vgpus = node.vgpus();
        assertThat(ourSockets()).isNotEmpty();
        SharedLab.scaleManager(0);

        patch(STOCK_SET, "{'spec': {'template': {'spec': {'affinity': null}}}}");

        node.awaitRole("Companion");
        eventually(() -> assertThat(ourSockets()).isEmpty());
        eventually(() -> assertThat(SharedLab.eventsOf(node.name()))
                .anyMatch(event -> event.startsWith("Warning SteppedBack"))
                .anyMatch(event ->
                        event.startsWith("Warning StockMishandles: GPU 0000:18:00.0 has the interface mdev-pf")));
        awaitStock();

        SharedLab.scaleManager(1);

        node.awaitRole("Owner");
        eventually(() -> assertThat(ourSockets()).isNotEmpty());
        assertThat(node.vgpus()).isEqualTo(vgpus);
        assertThat(veteran.runningInstance()).isEqualTo(instance);
        awaitStock();
        SharedLab.awaitQuiet();
    }

    @Test
    @Order(5)
    void aWarmVgpuGetsVmsPastStockAndMoreAreMadeOnDemand() {
        String type = "NVIDIA A2-4C";
        String resource = GpuNode.resourceOf(type);
        toApply(Vm.manifest("early", "Always", "gpus: [{name: a, deviceName: " + resource + "}]"))
                .isRefused(STOCKS_REFUSAL);

        Pool pool = new Pool("ours").set("onDemand: {types: [A2-4C, A2-8Q]}");
        pool.awaitReady();
        assertThat(pool.status().at("/warnings/0").asText()).contains("refuses a VM that asks for NVIDIA A2-8Q");

        eventually(() -> Vm.create("pair", "Always", "gpus", resource, resource));
        eventually(new Vm("pair")::runningInstance);
        assertThat(node.vgpus().values()).containsExactlyInAnyOrder(type(), type, type);
    }

    @Test
    @Order(6)
    void onStocksNodeAPoolOnlyAdds() {
        Pool pool = new Pool("stocks").set("vgpus: [{type: A10-12Q, count: 2}]");
        pool.awaitReady();
        Map<String, String> made = other.vgpus();
        assertThat(made.values()).containsExactly("NVIDIA A10-12Q", "NVIDIA A10-12Q");

        assertThat(pool.set("vgpus: [{type: A10-24Q, count: 1}]").awaitReason("AddsOnly"))
                .contains("removes nothing");
        pool.delete();

        eventually(() -> assertThat(get("sriovgpudevice", other.gpu())
                        .at("/metadata/labels")
                        .toString())
                .doesNotContain("stocks"));
        assertThat(other.vgpus()).isEqualTo(made);
        assertThat(get("vgpudevice", other.slot(1)).at("/spec/enabled").asBoolean())
                .isTrue();
    }

    @Test
    @Order(7)
    void stockDeletesTheLayoutOfOurDisabledGpuOnlyIfItAsksForNothing() {
        GpuNode t4 = new GpuNode("node1", 1);
        kubectl("delete", "vgpupools", "--all");
        eventually(() -> t4.setGpuEnabled(false));
        t4.awaitReason(t4.gpu(), "Disabled");

        Lab.apply("""
                apiVersion: devices.harvesterhci.io/v1beta1
                kind: MigConfiguration
                metadata: {name: %s}
                spec: {nodeName: node1, gpuAddress: "%s", profileSpec: [{name: MIG 1g.5gb, id: 19, requested: 1}]}
                """.formatted(t4.gpu(), t4.address()));

        eventually(() ->
                assertThat(kubectl("logs", SYSTEM, other.pod(STOCK_PODS))).contains("keeps this MigConfiguration"));
        patch("migconfiguration/" + t4.gpu(), "{'spec': {'profileSpec': []}}");
        eventually(() -> assertThat(get("migconfigurations").path("items")).isEmpty());
    }

    @Test
    @Order(8)
    void ourNodeCanBeDeletedAndKeepsWhatWasAskedOfIt() {
        kubectl("delete", "node", node.name(), "--timeout=3m");

        assertThat(get("sriovgpudevice", node.gpu()).at("/spec/enabled").asBoolean())
                .isTrue();
    }
}

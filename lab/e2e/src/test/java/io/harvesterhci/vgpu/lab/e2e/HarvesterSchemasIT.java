package io.harvesterhci.vgpu.lab.e2e;

import static io.harvesterhci.vgpu.lab.e2e.Lab.apply;
import static io.harvesterhci.vgpu.lab.e2e.Lab.eventually;
import static io.harvesterhci.vgpu.lab.e2e.Lab.get;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

@EnabledIf(
        value = "io.harvesterhci.vgpu.lab.e2e.Lab#hasStockSchemas",
        disabledReason = "the real data has no crds/stock-devices.yaml")
class HarvesterSchemasIT extends CoreScenarios {

    @Override
    List<String> lab() {
        return List.of("--stock-schemas", "node1=a2,a100");
    }

    @Test
    void leavesThoseSchemasInForce() {
        assertThat(get("crd", "vgpudevices.devices.harvesterhci.io").toString())
                .contains("ParentGPUDevice")
                .doesNotContain("observedGeneration");
        assertThat(get("sriovgpudevice", node.gpu()).path("status").fieldNames())
                .toIterable()
                .containsExactlyInAnyOrder("vfAddresses", "vGPUDevices");
    }

    @Test
    void aMigConfigurationWithoutLabelsIsFollowedFromTheStartAndItsConditionIsInTheVgpuNode() {
        GpuNode a100 = new GpuNode("node1", 1);
        apply("""
            apiVersion: devices.harvesterhci.io/v1beta1
            kind: MigConfiguration
            metadata: {name: node1-000018000}
            spec:
              nodeName: node1
              gpuAddress: "0000:18:00.0"
              enabled: true
              profileSpec: [{name: MIG 7g.40gb, id: 0, requested: 1}]
            """);

        a100.enableGpu();

        eventually(() -> assertThat(
                        a100.entry(a100.gpu()).at("/mig/conditions/0/reason").asText())
                .isEqualTo("Ready"));
        assertThat(get("migconfiguration", a100.gpu()).at("/status/status").asText())
                .isEqualTo("synced");
        assertThat(a100.journal())
                .filteredOn(line -> line.startsWith("sriov-manage") && line.endsWith(a100.address()))
                .hasSize(1);
        a100.setGpuEnabled(false);
        a100.awaitReason(a100.gpu(), "Disabled");
    }
}

package io.harvesterhci.vgpu.lab.e2e;

import static io.harvesterhci.vgpu.lab.e2e.Lab.apply;
import static io.harvesterhci.vgpu.lab.e2e.Lab.eventually;
import static io.harvesterhci.vgpu.lab.e2e.Lab.get;
import static io.harvesterhci.vgpu.lab.e2e.Lab.json;
import static io.harvesterhci.vgpu.lab.e2e.Lab.kubectl;
import static io.harvesterhci.vgpu.lab.e2e.SharedLab.Q4;
import static io.harvesterhci.vgpu.lab.e2e.SharedLab.Q8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

/** Harvester's schemas, which drop our conditions, without its controller. With passthrough on, ours replace them. */
@EnabledIf(
        value = "io.harvesterhci.vgpu.lab.e2e.Lab#hasStockSchemas",
        disabledReason = "the real data has no crds/stock-devices.yaml")
@Tag("release")
class HarvesterSchemasIT extends SharedLab {

    @Override
    List<String> lab() {
        return List.of("--stock-schemas", "node1=a2,a100", "--set", "passthrough.enabled=false");
    }

    @BeforeEach
    void enableGpu() {
        node.enableGpu();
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
    void aHeldVgpuOutlastsItsAgentAndARetypeWaitsForTheVm() {
        JsonNode offered = get("vgpudevice", node.slot(15)).at("/status/availableTypes");
        assertThat(offered).hasSize(15);
        assertThat(offered.path(Q4).asText()).isEqualTo("nvidia-746");
        node.provide(1, Q4);
        Vm vm = Vm.start("retyped", Q4);
        JsonNode status = get("vgpudevice", node.slot(0)).path("status");
        assertThat(status.path("vGPUStatus").asText()).isEqualTo("vGPUConfigured");
        assertThat(node.vgpus())
                .containsEntry(
                        status.path("uuid").asText(),
                        status.path("configureVGPUTypeName").asText());
        List<String> journal = node.journal();

        node.restartAgent();
        kubectl("annotate", "vgpudevice/" + node.slot(0), WHEN_IDLE + "=true");
        node.ask(0, Q8);
        assertThat(node.awaitReason(node.slot(0), "InUse")).contains("VM default/retyped");
        assertThat(node.journal()).isEqualTo(journal);

        vm.delete();
        node.awaitAllocatable(Q8, 1);
        node.awaitAllocatable(Q4, 0);
        assertThat(node.vgpus().values()).containsExactly(Q8);
        eventually(() -> assertThat(permitList()).isEqualTo(json("{'mediatedDevices': [" + permitFor(Q8) + "]}")));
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
        eventually(() -> assertThat(get("vgpudevices").path("items"))
                .as("those of the A2")
                .hasSize(16));
    }
}

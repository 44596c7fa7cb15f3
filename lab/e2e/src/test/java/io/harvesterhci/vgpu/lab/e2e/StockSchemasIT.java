package io.harvesterhci.vgpu.lab.e2e;

import static io.harvesterhci.vgpu.lab.e2e.Lab.get;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

@EnabledIf(value = "hasSchemas", disabledReason = "the real data has no crds/stock-devices.yaml")
class StockSchemasIT extends CoreScenarios {
    static boolean hasSchemas() {
        return Files.exists(Lab.REAL_DATA.resolve("crds/stock-devices.yaml"));
    }

    @Override
    List<String> lab() {
        return List.of("--stock-schemas", "node1=a2");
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
}

package io.harvesterhci.vgpu.lab.e2e;

import static io.harvesterhci.vgpu.lab.e2e.Lab.eventually;
import static io.harvesterhci.vgpu.lab.e2e.Lab.kubectl;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class OwnSchemasIT extends CoreScenarios {
    @Override
    List<String> lab() {
        return List.of("node1=a2");
    }

    @Test
    void kubectlCanWaitForAndShowTheState() {
        node.ask(0, Q4);
        kubectl("wait", "vgpudevice/" + node.slot(0), "--for=condition=Ready", "--timeout=3m");
        scaleManager(0);
        node.ask(1, "a2-4q");
        node.awaitReason(node.slot(1), "UnknownType");

        assertThat(table("sriovgpudevices"))
                .contains(
                        "NAME NODE ADDRESS ENABLED READY REASON AGE",
                        "node1-000008000 node1 0000:08:00.0 true True Ready");
        eventually(() -> assertThat(table("vgpudevices"))
                .contains(
                        "NAME NODE ADDRESS ENABLED TYPE READY REASON AGE",
                        "node1-000008004 node1 0000:08:00.4 true NVIDIA A2-4Q True Ready",
                        "node1-000008005 node1 0000:08:00.5 true False UnknownType"));
        eventually(() -> assertThat(table("vgpunodes"))
                .contains("NAME GPUS VGPUS USED FREE READY REASON AGE", "node1 1 1 0 1 False UnknownType"));
    }

    private static String table(String kind) {
        return kubectl("get", kind).replaceAll(" +", " ");
    }
}

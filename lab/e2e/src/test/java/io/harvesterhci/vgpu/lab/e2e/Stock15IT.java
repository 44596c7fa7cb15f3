package io.harvesterhci.vgpu.lab.e2e;

import static io.harvesterhci.vgpu.lab.e2e.Attempt.toApply;
import static io.harvesterhci.vgpu.lab.e2e.Lab.ctl;
import static io.harvesterhci.vgpu.lab.e2e.Lab.eventually;
import static io.harvesterhci.vgpu.lab.e2e.Lab.get;
import static io.harvesterhci.vgpu.lab.e2e.Lab.kubectl;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

/** Harvester 1.5.0, which upper-cases resource names. */
@EnabledIf(
        value = "io.harvesterhci.vgpu.lab.e2e.Lab#hasStockSchemas",
        disabledReason = "the real data has no crds/stock-devices.yaml")
@Tag("release")
class Stock15IT extends StockScenarios {
    @Override
    List<String> lab() {
        return List.of("--stock", "1.5.0", "node1=rtx5000-ada", "node2=");
    }

    @Override
    String type() {
        return "NVIDIA RTX5000-Ada-8Q";
    }

    @Override
    String resource() {
        return "nvidia.com/NVIDIA_RTX5000-ADA-8Q";
    }

    @Override
    void prepare() {
        node.sim("kernel", "mdev");
        ctl("reboot", node.name());
    }

    @Test
    @Order(3)
    void theOldNameOutlivesARebootAndIsGivenToNewVgpus() {
        node.rebootUnder(veteran);
        eventually(() -> node.ask(2, type()));

        awaitAllocatable(2);
        assertThat(SharedLab.permitList().findValuesAsText("resourceName")).containsExactly(resource());
        toApply(Vm.manifest("modern", "Halted", "gpus: [{name: a, deviceName: " + GpuNode.resourceOf(type()) + "}]"))
                .isRefused("It is spelt \"" + resource() + "\"");
    }

    @Test
    @Order(4)
    void whenStockHasNoPodLeftItsFinalizersHoldUpNoVm() {
        eventually(() -> assertThat(
                        get("vmi", veteran.name()).at("/metadata/finalizers").toString())
                .contains("wrangler.cattle.io"));
        kubectl("label", "node", other.name(), "gpus=ours");
        other.awaitRole("Owner");

        veteran.setRunStrategy("Halted");

        eventually(() -> assertThat(get("vmi").path("items")).isEmpty());
    }

    @Test
    @Order(5)
    void aNodeIsNotHandedBackWhileStockWouldTakeAVmsVgpu() {
        start(veteran);
        String instance = veteran.runningInstance();
        String slot = node.slotWith(veteran.deviceId());
        kubectl("annotate", "vgpudevice/" + slot, SharedLab.WHEN_IDLE + "=true");
        node.disable(slot);
        node.awaitReason(slot, "InUse");

        kubectl("label", "node", node.name(), "gpus-");

        eventually(() -> assertThat(SharedLab.eventsOf(node.name()))
                .anyMatch(event -> event.matches("Warning HandBackBlocked: .*VM default/veteran.*")));
        assertThat(node.pod(STOCK_PODS)).isEmpty();
        node.ask(slot, type());
        node.awaitRole("Companion");
        eventually(() -> assertThat(node.pod(STOCK_PODS)).isNotEmpty());
        awaitStock();
        assertThat(veteran.runningInstance()).isEqualTo(instance);
    }
}

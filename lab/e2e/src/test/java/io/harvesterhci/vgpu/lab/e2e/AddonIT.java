package io.harvesterhci.vgpu.lab.e2e;

import static io.harvesterhci.vgpu.lab.e2e.Attempt.toApply;
import static io.harvesterhci.vgpu.lab.e2e.Attempt.toDisable;
import static io.harvesterhci.vgpu.lab.e2e.Attempt.toPatch;
import static io.harvesterhci.vgpu.lab.e2e.Lab.eventually;
import static io.harvesterhci.vgpu.lab.e2e.Lab.get;
import static io.harvesterhci.vgpu.lab.e2e.Lab.json;
import static io.harvesterhci.vgpu.lab.e2e.Lab.kubectl;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Harvester's switch, for the add-on and for the driver. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class AddonIT extends RecoveryScenarios {
    @Override
    List<String> lab() {
        return List.of("node1=a2-small");
    }

    @Test
    void withTheManagerDownItCanBeSwitchedOffUnderAVmAndOneBehindTheGateIsLetGo() {
        node.provide(2, Q4);
        Vm holder = Vm.start("holder", Q4);
        String instance = holder.runningInstance();
        Vm.wishing("gated", "near-rdma", Q4);
        eventually(() -> assertThat(gates()).containsExactly("vgpu.harvesterhci.io/making-vgpu"));
        scaleManager(0);

        Addon.OURS.setEnabled(false);

        assertThat(get("pods").path("items")).hasSize(2);
        assertThat(gates()).isEmpty();
        eventually(() -> assertThat(Addon.ourParts()).isEmpty());
        Addon.OURS.setEnabled(true);
        Addon.awaitOurs();
        eventually(new Vm("gated")::runningInstance);
        assertThat(holder.runningInstance()).isEqualTo(instance);
    }

    @Test
    void soIsOneWhenThePoliciesGoAndWithThemTheManagersRightToOpenGates() {
        node.provide(1, Q4);
        Vm.wishing("gated", "near-rdma", Q4);
        eventually(() -> assertThat(gates()).isNotEmpty());

        Addon.configureOurs("admission: {policies: false}");

        eventually(new Vm("gated")::runningInstance);
        Addon.configureOurs("");
    }

    private static List<String> gates() {
        return get("pods").findValues("schedulingGates").stream()
                .flatMap(gates -> gates.findValuesAsText("name").stream())
                .toList();
    }

    /** F10 and F28. */
    @Test
    void theDriverStaysUnderAVmAndWhileItIsAwayTheIntentStays() {
        node.provide(1, Q4);
        Map<String, String> before = node.vgpus();
        Vm vm = Vm.start("pinned", Q4);
        toDisable(Addon.DRIVER.object()).isRefused("VM default/pinned", "Without the driver");
        kubectl("cordon", node.name());
        eventually(() -> assertThat(eventsOf(node.name()))
                .anyMatch(event -> event.matches("Warning PinnedByVMs: .*VM default/pinned.*")));
        kubectl("uncordon", node.name());
        vm.setRunStrategy("Halted");
        eventually(() -> assertThat(get("vmi").path("items")).isEmpty());

        Addon.DRIVER.setEnabled(false);

        eventually(() -> assertThat(node.awaitReason(node.gpu(), "NoDriver"))
                .contains("Enable the nvidia-driver-toolkit add-on"));
        assertThat(node.vgpus()).isEmpty();
        assertThat(permitList()).isEqualTo(json("{'mediatedDevices': [" + permitFor(Q4) + "]}"));

        Addon.DRIVER.setEnabled(true);
        vm.setRunStrategy("Always");

        eventually(vm::runningInstance);
        assertThat(node.vgpus()).isEqualTo(before);
    }

    /** Those schemas stay, so this comes last. */
    @Test
    @Order(Integer.MAX_VALUE)
    void harvestersSchemasMayReplaceOursWhileWeRun() {
        assumeTrue(Lab.hasStockSchemas(), "the real data has no crds/stock-devices.yaml");
        node.provide(1, Q4);
        Vm vm = Vm.start("before-schemas", Q4);

        kubectl(
                "apply",
                "--server-side",
                "--force-conflicts",
                "--field-manager=stock",
                "-f",
                Lab.REAL_DATA.resolve("crds/stock-devices.yaml").toString());

        eventually(
                () -> assertThat(get("vgpudevice", node.slot(0)).path("status").has("conditions"))
                        .isFalse());
        node.provide(2, Q4);
        assertThat(Vm.start("after-schemas", Q4).deviceId()).isNotEqualTo(vm.deviceId());
        toDisable("vgpudevice/" + node.slot(0)).isRefused("VM default/before-schemas");
        toPatch("vgpudevice/" + node.slot(0), "{'spec': {'nodeName': null}}").isRefused("cannot be changed");
        toApply(StockScenarios.passthroughClaim(node.gpu(), node.name(), node.address()))
                .isRefused("Disable SRIOVGPUDevice " + node.gpu());
        awaitQuiet();
    }
}

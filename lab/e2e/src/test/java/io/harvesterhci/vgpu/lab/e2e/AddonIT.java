package io.harvesterhci.vgpu.lab.e2e;

import static io.harvesterhci.vgpu.lab.e2e.Attempt.toApply;
import static io.harvesterhci.vgpu.lab.e2e.Attempt.toDelete;
import static io.harvesterhci.vgpu.lab.e2e.Attempt.toDisable;
import static io.harvesterhci.vgpu.lab.e2e.Attempt.toPatch;
import static io.harvesterhci.vgpu.lab.e2e.Lab.SYSTEM;
import static io.harvesterhci.vgpu.lab.e2e.Lab.ctl;
import static io.harvesterhci.vgpu.lab.e2e.Lab.eventually;
import static io.harvesterhci.vgpu.lab.e2e.Lab.get;
import static io.harvesterhci.vgpu.lab.e2e.Lab.json;
import static io.harvesterhci.vgpu.lab.e2e.Lab.kubectl;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Harvester's switch, from a cluster that has only the manifest. */
class AddonIT extends SharedLab {
    private static final String PARTS = "deployments,daemonsets,jobs,services,secrets,clusterroles,roles,"
            + "validatingwebhookconfigurations,mutatingwebhookconfigurations,"
            + "validatingadmissionpolicies,validatingadmissionpolicybindings";

    @Override
    List<String> lab() {
        return List.of("node1=a2", "--addon-off");
    }

    @BeforeEach
    void switchOn() {
        Addon.OURS.setEnabled(true);
        Addon.awaitOurs();
        node.awaitRole("Owner");
        node.enableGpu();
    }

    @Test
    void newValuesAndANewVersionAreRolledOutUnderARunningVm() {
        node.provide(2, Q4);
        Vm vm = Vm.start("upgraded", Q4);
        String instance = vm.runningInstance();
        List<String> journal = node.journal();
        Path www = Lab.STATE.resolve("www");

        Addon.configureOurs("logLevel: debug");
        Command.run(
                        "",
                        List.of(
                                Lab.DIRECTORY.resolve("../deploy/package").toString(),
                                "--no-build",
                                "--version",
                                "0.1.1",
                                "--registry",
                                "localhost",
                                "--url",
                                "http://127.0.0.1:8080/charts",
                                "--out",
                                www.toString()))
                .succeeded();
        ctl("import", www.resolve("harvester-vgpu-0.1.1-image.tar").toString());
        Addon.OURS.edit("{'version': '0.1.1'}");
        Addon.awaitOurs();

        assertThat(get(node.agent(), SYSTEM).at("/spec/containers/0").toString())
                .contains("localhost/harvester-vgpu:0.1.1", "--log-level=debug");
        toDisable("vgpudevice/" + node.slotWith(vm.deviceId())).isRefused("VM default/upgraded");
        assertThat(node.journal()).isEqualTo(journal);
        assertThat(vm.runningInstance()).isEqualTo(instance);
        assertThat(Vm.start("after-upgrade", Q4).deviceId()).isNotEqualTo(vm.deviceId());
    }

    /** F10. */
    @Test
    void switchingOffIsRefusedUnderAVmAndWhenForcedLeavesAllButTheAddOnItself() {
        node.provide(2, Q4);
        Vm vm = Vm.start("holder", Q4);
        String instance = vm.runningInstance();
        List<String> journal = node.journal();
        List<JsonNode> specs = specs();
        assertThat(parts()).contains("validatingwebhookconfiguration");
        toDisable(Addon.OURS.object()).isRefused("VM default/holder", "vgpu.harvesterhci.io/force-disable=true");
        toDelete(Addon.OURS.object()).isRefused("VM default/holder");

        Addon.OURS.forceOff();

        eventually(() -> assertThat(parts() + node.agent()).isEmpty());
        assertThat(specs()).isEqualTo(specs);

        switchOn();

        node.awaitAllocatable(Q4, 2);
        assertThat(node.journal()).isEqualTo(journal);
        assertThat(Vm.start("second", Q4).deviceId()).isNotEqualTo(vm.deviceId());
        assertThat(vm.runningInstance()).isEqualTo(instance);
    }

    @Test
    void itCanBeSwitchedOffWhileIdleAndWhileTheManagerIsDown() {
        node.provide(1, Q4);
        assertThat(toDisable(Addon.OURS.object()).isAdmitted()).contains("patched");
        Vm.start("holder", Q4);
        scaleManager(0);

        Addon.OURS.setEnabled(false);

        eventually(() -> assertThat(parts()).isEmpty());
        switchOn();
    }

    @Test
    void aVmThatWaitsBehindTheGateIsLetGoWhenTheAddOnIsSwitchedOff() {
        node.provide(1, Q4);
        Vm.wishing("gated", "near-rdma", Q4);
        eventually(() -> assertThat(gates()).containsExactly("vgpu.harvesterhci.io/making-vgpu"));
        scaleManager(0);

        Addon.OURS.setEnabled(false);

        assertThat(get("pods").path("items")).hasSize(1);
        assertThat(gates()).isEmpty();
        eventually(() -> assertThat(parts()).isEmpty());
        switchOn();
        eventually(new Vm("gated")::runningInstance);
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
        return get("pods").at("/items/0/spec/schedulingGates").findValuesAsText("name");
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

    @Test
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
        // That kind did not exist when the manager started.
        toApply(StockScenarios.passthroughClaim(node.gpu(), node.name(), node.address()))
                .isRefused("Disable SRIOVGPUDevice " + node.gpu());
        awaitQuiet();
    }

    private static String parts() {
        return kubectl(
                "get", PARTS, "--all-namespaces", "--selector=app.kubernetes.io/name=harvester-vgpu", "--output=name");
    }

    private static List<JsonNode> specs() {
        return get("sriovgpudevices,vgpudevices,kubevirts", SYSTEM).findValues("spec");
    }
}

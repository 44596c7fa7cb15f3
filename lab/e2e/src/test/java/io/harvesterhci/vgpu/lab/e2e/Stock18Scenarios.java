package io.harvesterhci.vgpu.lab.e2e;

import static io.harvesterhci.vgpu.lab.e2e.Attempt.toApply;
import static io.harvesterhci.vgpu.lab.e2e.Lab.apply;
import static io.harvesterhci.vgpu.lab.e2e.Lab.eventually;
import static io.harvesterhci.vgpu.lab.e2e.Lab.get;
import static io.harvesterhci.vgpu.lab.e2e.Lab.json;
import static io.harvesterhci.vgpu.lab.e2e.Lab.kubectl;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Harvester 1.8, which knows only vendor VFIO, and serves vGPUs through claims. */
abstract class Stock18Scenarios extends StockScenarios {
    private static final String T4_TYPE = "GRID T4-4Q";

    private final GpuNode t4 = new GpuNode("node1", 1);

    @Override
    String type() {
        return "NVIDIA L40S-12Q";
    }

    @Test
    @Order(3)
    void eachVgpuOfOursHasTheDeviceAndClaimThatStocksFormAndValidatorLookFor() {
        String slot = t4.gpu() + "-00";
        String resource = GpuNode.resourceOf(T4_TYPE);
        eventually(() -> assertThat(claims()).containsExactly(node.slotWith(veteran.deviceId())));
        t4.awaitReason(t4.gpu(), "Disabled");
        t4.enableGpu();
        toApply(Vm.manifest("older", "Always", "gpus: [{name: a, deviceName: " + resource + "}]"))
                .isRefused(STOCKS_REFUSAL);

        eventually(() -> t4.ask(slot, T4_TYPE));

        eventually(() -> assertThat(get("pcideviceclaim", slot)
                        .at("/status/passthroughEnabled")
                        .asBoolean())
                .isTrue());
        assertThat(get("pcideviceclaim", slot).at("/spec/userName").asText()).isEqualTo("admin");
        assertThat(get("pcidevice", slot).at("/status/resourceName").asText()).isEqualTo(resource);
        eventually(() -> Vm.create("older", "Always", "gpus", resource));
        Vm older = new Vm("older");
        eventually(() -> assertThat(older.allocation())
                .isEqualTo(json("{'hostdevices': {'%s': ['%s']}}".formatted(resource, slot))));

        older.delete();
        eventually(() -> t4.disable(slot));

        eventually(() -> assertThat(kubectl("get", "pcidevices,pcideviceclaims", "--output=name"))
                .doesNotContain(slot));
        t4.setGpuEnabled(false);
        t4.awaitReason(t4.gpu(), "Disabled");
        SharedLab.awaitQuiet();
    }

    @Test
    @Order(4)
    void aPlaceholderGetsAVmPastStockAndItsVgpuIsMadeOnDemand() {
        String resource = "nvidia.com/NVIDIA_L40S-12A";
        String manifest = Vm.manifest("asking", "Always", "gpus: [{name: a, deviceName: " + resource + "}]");
        toApply(manifest).isRefused(STOCKS_REFUSAL);
        Pool pool = new Pool("ours").set("nodeSelector: {matchLabels: {gpus: ours}}, onDemand: {types: [L40S-12A]}");
        pool.awaitReady();
        assertThat(node.vgpus()).hasSize(1);

        eventually(() -> apply(manifest));
        Vm asking = new Vm("asking");
        String pair = "gpus: [{name: a, deviceName: %1$s}, {name: b, deviceName: %1$s}]".formatted(resource);
        toApply(Vm.manifest("pair", "Halted", pair)).isAdmittedWithWarning("Moved gpus to hostDevices");
        eventually(asking::runningInstance);

        asking.delete();
        pool.delete();
        eventually(() -> assertThat(node.vgpus()).hasSize(1));
        eventually(
                () -> assertThat(kubectl("get", "pcidevices", "--output=name")).doesNotContain("on-demand"));
        eventually(() -> assertThat(claims()).hasSize(1));
    }

    /** F25. */
    @Test
    @Order(5)
    void passthroughAndVgpusExcludeEachOtherOnOneCard() {
        toApply(HostDevice.pci(node.slot(2)).claim())
                .isRefused(
                        "0000:08:00.6 belongs to a GPU that is shared as vGPUs",
                        "Disable SRIOVGPUDevice " + node.gpu());
        toApply(HostDevice.pci(node.gpu()).claim()).isRefused("Disable SRIOVGPUDevice " + node.gpu());

        GpuNode whole = new GpuNode(other.name(), 1);
        apply(HostDevice.pci(whole.gpu()).claim());
        Attempt.toPatch("sriovgpudevice/" + whole.gpu(), "{'spec': {'enabled': true}}")
                .isRefused("is claimed for passthrough", "deleting PCIDeviceClaim " + whole.gpu());
        HostDevice.pci(whole.gpu()).awaitEnabled();
    }

    /** Those of the first node. */
    private List<String> claims() {
        return get("pcideviceclaims")
                .path("items")
                .valueStream()
                .map(claim -> claim.at("/metadata/name").asText())
                .filter(name -> name.startsWith(node.name()))
                .toList();
    }
}

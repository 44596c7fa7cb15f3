package io.harvesterhci.vgpu.lab.kernel;

import static io.harvesterhci.vgpu.lab.kernel.GuestNode.eventually;
import static io.harvesterhci.vgpu.lab.kernel.Host.Model.A2;
import static io.harvesterhci.vgpu.lab.kernel.Host.Model.L40S;
import static io.harvesterhci.vgpu.lab.kernel.Host.Model.T4;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.harvesterhci.vgpu.lab.kernel.Host.Model;
import java.io.IOException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/** A vGPU's life on each interface, and what befalls GPUs. It leaves a vGPU on each. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class VgpuScenarios {
    private static final List<Model> MODELS = List.of(Model.values());

    private final GuestNode node;
    private final Map<Model, String> ids = new EnumMap<>(Model.class);
    private final Map<Model, Guest.Holder> holders = new EnumMap<>(Model.class);

    VgpuScenarios(GuestNode node) {
        this.node = node;
    }

    @Test
    @Order(1)
    void aSpecBecomesAVgpuOnEachInterfaceAndIsAdvertised() throws IOException {
        MODELS.forEach(model -> node.awaitReason(model.gpu(), "Disabled"));
        node.setGpusEnabled(true);
        for (Model model : MODELS) {
            node.awaitReason(model.gpu(), "Ready");
            ask(model);
        }

        for (Model model : MODELS) {
            node.awaitReason(model.slot(), "Ready");
            ids.put(model, node.cluster.entry(model.slot()).at("/vgpu/deviceId").asText());
            awaitAdvertised(model, "Healthy");
        }
        assertThat(node.vgpusInTheKernel()).containsExactlyInAnyOrderElementsOf(ids.values());
        assertThat(node.cluster.get("kubevirt kubevirt --namespace kubevirt").findValuesAsText("resourceName"))
                .containsExactlyInAnyOrderElementsOf(
                        MODELS.stream().map(Model::resource).toList());
    }

    /** The agent rescans once an hour, so nothing else tells it. */
    @Test
    @Order(2)
    void aUeventWakesTheAgentInItsOwnNetworkNamespace() throws IOException {
        assertThat(node.guest.run("readlink /proc/$(pidof java)/ns/net"))
                .isNotEqualTo(node.guest.run("readlink /proc/1/ns/net"));
        node.awaitRest();

        node.host.write("bus/mdev/devices/" + ids.get(A2) + "/remove", "1");

        // Sooner than anything that comes round by itself.
        await().atMost(Duration.ofSeconds(25))
                .untilAsserted(() -> assertThat(node.vgpusInTheKernel()).contains(ids.get(A2)));
        node.awaitReason(A2.slot(), "Ready");
    }

    @Test
    @Order(3)
    void whatAllocateNamesCanBeOpenedAndIsNotGivenOutAgain() throws IOException {
        for (Model model : MODELS) {
            allocateAndOpen(model);
        }

        node.kubelet.forgetPods();

        for (Model model : MODELS) {
            assertThatThrownBy(() -> node.kubelet.allocate(model.resource(), ids.get(model)))
                    .hasMessageMatching(".*(is still open in process|is unhealthy).*");
            assertThat(node.awaitReason(model.slot(), "StillOpen"))
                    .contains(holders.get(model).description());
            awaitAdvertised(model, "Unhealthy");
        }
    }

    @Test
    @Order(4)
    void anOpenVgpuWithNoPodIsHeldAndGoesOnlyWhenItIsClosed() throws IOException {
        for (Model model : MODELS) {
            node.cluster.kubectl("annotate vgpudevice " + model.slot() + " vgpu.harvesterhci.io/when-idle=true");
            node.cluster.patchSpec("vgpudevice/" + model.slot(), "\"enabled\": false");
        }

        for (Model model : MODELS) {
            assertThat(node.awaitReason(model.slot(), "InUse"))
                    .contains(holders.get(model).description());
        }
        node.awaitRest();
        assertThat(node.guest.run("dmesg")).doesNotContain("VIOLATION");
        assertThat(node.vgpusInTheKernel()).containsExactlyInAnyOrderElementsOf(ids.values());

        for (Model model : MODELS) {
            holders.get(model).close();
            wakeAgent(model);
        }
        eventually(() -> assertThat(node.vgpusInTheKernel()).isEmpty());
        MODELS.forEach(model -> eventually(
                () -> assertThat(node.kubelet.devicesOf(model.resource())).isEmpty()));
    }

    @Test
    @Order(5)
    void anOutsidersUnbindThatWaitsForAVmStopsNothingElse() throws IOException {
        for (Model model : MODELS) {
            ask(model);
        }
        for (Model model : MODELS) {
            node.awaitReason(model.slot(), "Ready");
            ids.put(model, node.cluster.entry(model.slot()).at("/vgpu/deviceId").asText());
            awaitAdvertised(model, "Healthy");
        }
        allocateAndOpen(A2);
        node.kubelet.forgetPods();

        BooleanSupplier unbound = node.host.beginWrite("bus/pci/drivers/nvidia/unbind", node.host.addressOf(A2));
        eventually(
                () -> assertThat(node.host.list("bus/pci/devices/0000:01:10.0")).doesNotContain("physfn"));
        wakeAgent(A2);

        eventually(() -> assertThat(
                        node.cluster.entry(A2.gpu()).at("/conditions/0/message").asText())
                .contains("waits for the VM"));
        assertThat(node.cluster.get("vgpunode guest").at("/status/gpus")).hasSize(MODELS.size());
        assertThat(node.cluster.get("sriovgpudevices").path("items")).hasSize(MODELS.size());
        eventually(() ->
                assertThat(node.kubelet.devicesOf(A2.resource())).noneMatch(device -> device.endsWith(" Healthy")));
        node.cluster.patchSpec("vgpudevice/" + T4.slot(), "\"enabled\": false");
        node.awaitReason(T4.slot(), "Disabled");
        ask(T4);
        node.awaitReason(T4.slot(), "Ready");
        assertThat(unbound.getAsBoolean()).isFalse();

        holders.get(A2).close();
        node.awaitReason(A2.gpu(), "Ready");
        awaitAdvertised(A2, "Healthy");
    }

    @Test
    @Order(6)
    void missingVfioModulesAreNamed() throws IOException {
        node.guest.run("rmmod vfio_iommu_type1");
        wakeAgent(T4);

        assertThat(node.awaitReason(T4.gpu(), "NoVFIO")).contains("modprobe vfio_iommu_type1");
        assertThatThrownBy(() -> node.host.open(ids.get(T4))).hasMessageContaining("no type 1 IOMMU");

        node.guest.run("modprobe vfio_iommu_type1");
    }

    @Test
    @Order(7)
    void anXidInTheKernelsLogMakesItsGpuUnhealthy() {
        node.guest.run("echo 'NVRM: Xid (PCI:0000:03:00): 79, GPU has fallen off the bus' >/dev/kmsg");

        awaitAdvertised(L40S, "Unhealthy");
        assertThat(node.awaitReason(L40S.gpu(), "FatalXID")).contains("XID 79");
        awaitAdvertised(A2, "Healthy");
    }

    @Test
    @Order(8)
    void aGpuThatIsUnpluggedIsMissingAndKeepsItsSettings() throws IOException {
        node.guest.tellMonitor("device_del gpu1");

        node.awaitReason(A2.gpu(), "GPUMissing");
        eventually(() ->
                assertThat(node.kubelet.devicesOf(A2.resource())).noneMatch(device -> device.endsWith(" Healthy")));
        assertThat(node.host.list("bus/pci/devices")).noneMatch(address -> address.startsWith("0000:01:"));
        assertThat(node.cluster
                        .get("vgpudevice " + A2.slot())
                        .at("/spec/enabled")
                        .asBoolean())
                .isTrue();

        node.guest.tellMonitor("device_add igb,id=gpu1,bus=port1,romfile=");
        awaitAdvertised(A2, "Healthy");
    }

    private void ask(Model model) throws IOException {
        node.cluster.kubectl("wait --for create --timeout 2m vgpudevice/" + model.slot());
        node.cluster.patchSpec(
                "vgpudevice/" + model.slot(), "\"enabled\": true, \"vGPUTypeName\": \"" + model.typeName + "\"");
    }

    private void allocateAndOpen(Model model) throws IOException {
        holders.put(model, node.allocateAndOpen(model.resource(), ids.get(model)));
    }

    private void wakeAgent(Model model) throws IOException {
        node.wakeAgent(node.host.addressOf(model));
    }

    private void awaitAdvertised(Model model, String health) {
        node.awaitAdvertised(model.resource(), ids.get(model), health);
    }
}

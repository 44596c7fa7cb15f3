package io.harvesterhci.vgpu.lab.kernel;

import static io.harvesterhci.vgpu.lab.kernel.Host.Model.A2;
import static io.harvesterhci.vgpu.lab.kernel.Host.Model.L40S;
import static io.harvesterhci.vgpu.lab.kernel.Host.Model.T4;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.ContainerResponse;
import io.harvesterhci.vgpu.lab.kernel.Host.Model;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.AfterTestExecutionCallback;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The agent's image on a real kernel, against the lab's API server. A start is slow, so the tests are one story. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class AgentIT {
    private static final List<Model> MODELS = List.of(Model.values());
    private static final Map<Model, String> FIRST_SLOTS =
            Map.of(A2, "guest-000001100", T4, "guest-000002000-00", L40S, "guest-000003100");

    private final Map<Model, String> ids = new EnumMap<>(Model.class);
    private final Map<Model, Guest.Holder> holders = new EnumMap<>(Model.class);
    private Path directory;
    private Cluster cluster;
    private Guest guest;
    private KernelHost host;
    private GuestKubelet kubelet;
    private boolean failed;

    @RegisterExtension
    final AfterTestExecutionCallback notesFailure =
            context -> failed |= context.getExecutionException().isPresent();

    @BeforeAll
    void start(@TempDir Path temporary) throws IOException {
        directory = temporary;
        cluster = new Cluster(directory);
        boot("iommu");
        startAgent();
    }

    @BeforeEach
    void skipAfterAFailure() {
        assumeFalse(failed, "an earlier part of the story has failed");
    }

    @AfterEach
    void keepTheAgentsLogAndWhatIsStuckInTheKernel(TestInfo test) throws IOException {
        Files.writeString(
                Files.createDirectories(Guest.LOGS)
                        .resolve(test.getTestMethod().orElseThrow().getName() + ".log"),
                guest.run("cat /run/agent.log; grep -ls '^State:.D' /proc/[0-9]*/task/*/status | sed s/status/stack/"
                        + " | xargs -r tail -n 12 || true"));
    }

    @AfterAll
    void stop() throws IOException {
        try (Cluster lab = cluster;
                Guest machine = guest;
                GuestKubelet client = kubelet) {
            // Only closes them.
        }
    }

    @Test
    @Order(1)
    void aSpecBecomesAVgpuOnEachInterfaceAndIsAdvertised() throws IOException {
        MODELS.forEach(model -> awaitReason(gpu(model), "Disabled"));
        setGpusEnabled(true);
        for (Model model : MODELS) {
            awaitReason(gpu(model), "Ready");
            ask(model);
        }

        for (Model model : MODELS) {
            awaitReason(slot(model), "Ready");
            ids.put(model, cluster.entry(slot(model)).at("/vgpu/deviceId").asText());
            awaitAdvertised(model, "Healthy");
        }
        assertThat(vgpusInTheKernel()).containsExactlyInAnyOrderElementsOf(ids.values());
        assertThat(cluster.get("kubevirt kubevirt --namespace kubevirt").findValuesAsText("resourceName"))
                .containsExactlyInAnyOrderElementsOf(
                        MODELS.stream().map(AgentIT::resource).toList());
    }

    /** The agent rescans once an hour, so nothing else tells it. */
    @Test
    @Order(2)
    void aUeventWakesTheAgentInItsOwnNetworkNamespace() throws IOException {
        assertThat(guest.run("readlink /proc/$(pidof java)/ns/net")).isNotEqualTo(guest.run("readlink /proc/1/ns/net"));
        awaitRest();

        host.write("bus/mdev/devices/" + ids.get(A2) + "/remove", "1");

        // Sooner than anything that comes round by itself.
        await().atMost(Duration.ofSeconds(25))
                .untilAsserted(() -> assertThat(vgpusInTheKernel()).contains(ids.get(A2)));
        awaitReason(slot(A2), "Ready");
    }

    @Test
    @Order(3)
    void aRebootBringsBackTheSameIds() throws IOException {
        kubelet.close();
        guest.reboot();
        assertThat(vgpusInTheKernel()).isEmpty();

        startAgent();

        MODELS.forEach(model -> awaitAdvertised(model, "Healthy"));
        assertThat(vgpusInTheKernel()).containsExactlyInAnyOrderElementsOf(ids.values());
    }

    @Test
    @Order(4)
    void whatAllocateNamesCanBeOpenedAndIsNotGivenOutAgain() throws IOException {
        for (Model model : MODELS) {
            allocateAndOpen(model);
        }

        kubelet.forgetPods();

        for (Model model : MODELS) {
            assertThatThrownBy(() -> kubelet.allocate(resource(model), ids.get(model)))
                    .hasMessageMatching(".*(is still open in process|is unhealthy).*");
            assertThat(awaitReason(slot(model), "StillOpen")).contains(holderOf(model));
            awaitAdvertised(model, "Unhealthy");
        }
    }

    @Test
    @Order(5)
    void anOpenVgpuWithNoPodIsHeldAndGoesOnlyWhenItIsClosed() throws IOException {
        for (Model model : MODELS) {
            cluster.kubectl("annotate vgpudevice " + slot(model) + " vgpu.harvesterhci.io/when-idle=true");
            cluster.patchSpec("vgpudevice/" + slot(model), "\"enabled\": false");
        }

        for (Model model : MODELS) {
            assertThat(awaitReason(slot(model), "InUse")).contains(holderOf(model));
        }
        awaitRest();
        assertThat(guest.run("dmesg")).doesNotContain("VIOLATION");
        assertThat(vgpusInTheKernel()).containsExactlyInAnyOrderElementsOf(ids.values());

        for (Model model : MODELS) {
            holders.get(model).close();
            wakeAgent(model);
        }
        eventually(() -> assertThat(vgpusInTheKernel()).isEmpty());
        MODELS.forEach(model ->
                eventually(() -> assertThat(kubelet.devicesOf(resource(model))).isEmpty()));
    }

    @Test
    @Order(6)
    void anOutsidersUnbindThatWaitsForAVmStopsNothingElse() throws IOException {
        for (Model model : MODELS) {
            ask(model);
        }
        for (Model model : MODELS) {
            awaitReason(slot(model), "Ready");
            ids.put(model, cluster.entry(slot(model)).at("/vgpu/deviceId").asText());
            awaitAdvertised(model, "Healthy");
        }
        allocateAndOpen(A2);
        kubelet.forgetPods();

        BooleanSupplier unbound = host.beginWrite("bus/pci/drivers/nvidia/unbind", host.addressOf(A2));
        eventually(() -> assertThat(host.list("bus/pci/devices/0000:01:10.0")).doesNotContain("physfn"));
        wakeAgent(A2);

        eventually(() -> assertThat(
                        cluster.entry(gpu(A2)).at("/conditions/0/message").asText())
                .contains("waits for the VM"));
        assertThat(cluster.get("vgpunode guest").at("/status/gpus")).hasSize(MODELS.size());
        assertThat(cluster.get("sriovgpudevices").path("items")).hasSize(MODELS.size());
        eventually(() -> assertThat(kubelet.devicesOf(resource(A2))).noneMatch(device -> device.endsWith(" Healthy")));
        cluster.patchSpec("vgpudevice/" + slot(T4), "\"enabled\": false");
        awaitReason(slot(T4), "Disabled");
        ask(T4);
        awaitReason(slot(T4), "Ready");
        assertThat(unbound.getAsBoolean()).isFalse();

        holders.get(A2).close();
        awaitReason(gpu(A2), "Ready");
        awaitAdvertised(A2, "Healthy");
    }

    @Test
    @Order(7)
    void missingVfioModulesAreNamed() throws IOException {
        guest.run("rmmod vfio_iommu_type1");
        wakeAgent(T4);

        assertThat(awaitReason(gpu(T4), "NoVFIO")).contains("modprobe vfio_iommu_type1");
        assertThatThrownBy(() -> host.open(ids.get(T4))).hasMessageContaining("no type 1 IOMMU");

        guest.run("modprobe vfio_iommu_type1");
    }

    @Test
    @Order(8)
    void anXidInTheKernelsLogMakesItsGpuUnhealthy() {
        guest.run("echo 'NVRM: Xid (PCI:0000:03:00): 79, GPU has fallen off the bus' >/dev/kmsg");

        awaitAdvertised(L40S, "Unhealthy");
        assertThat(awaitReason(gpu(L40S), "FatalXID")).contains("XID 79");
        awaitAdvertised(A2, "Healthy");
    }

    @Test
    @Order(9)
    void aGpuThatIsUnpluggedIsMissingAndKeepsItsSettings() throws IOException {
        guest.tellMonitor("device_del gpu1");

        awaitReason(gpu(A2), "GPUMissing");
        eventually(() -> assertThat(kubelet.devicesOf(resource(A2))).noneMatch(device -> device.endsWith(" Healthy")));
        assertThat(host.list("bus/pci/devices")).noneMatch(address -> address.startsWith("0000:01:"));
        assertThat(cluster.get("vgpudevice " + slot(A2)).at("/spec/enabled").asBoolean())
                .isTrue();

        guest.tellMonitor("device_add igb,id=gpu1,bus=port1,romfile=");
        awaitAdvertised(A2, "Healthy");
    }

    @Test
    @Order(10)
    void disablingAGpuRemovesItsVgpusAndItsVirtualFunctions() throws IOException {
        setGpusEnabled(false);

        MODELS.forEach(model -> awaitReason(gpu(model), "Disabled"));
        assertThat(vgpusInTheKernel()).isEmpty();
        assertThat(host.list("bus/pci/devices")).noneMatch(address -> address.matches(".*:1[01]\\.."));
    }

    @Test
    @Order(11)
    void withoutAnIommuOnlyAnMdevOnTheGpuItselfWorks() throws IOException {
        kubelet.close();
        guest.close();
        boot("no-iommu");

        JsonNode gpus = new ObjectMapper()
                .readTree(guest.run("vgpu inspect -o json 2>/dev/null"))
                .path("gpus");

        assertThat(gpus).map(gpu -> gpu.path("reason").textValue()).containsExactly("NoIOMMU", null, "NoIOMMU");
        host.write(
                "bus/pci/devices/" + host.addressOf(T4) + "/mdev_supported_types/" + T4.typeId + "/create",
                ids.get(T4));
        host.open(ids.get(T4)).run();
    }

    private void boot(String iommu) throws IOException {
        guest = new Guest(directory, iommu, "agent");
        host = new KernelHost(guest);
    }

    private void startAgent() throws IOException {
        cluster.kubectl(
                "patch node guest --subresource status --patch '{\"status\": {\"nodeInfo\": {\"bootID\": \"%s\"}}}'"
                        .formatted(guest.run("cat /proc/sys/kernel/random/boot_id")));
        kubelet = new GuestKubelet(directory, guest);
        guest.run("vgpu agent --kubelet-dir=/kubelet --node-name=guest --kubevirt=kubevirt/kubevirt"
                + " --driver-namespace=default --rescan-interval=1h >/run/agent.log 2>&1 &");
    }

    private void setGpusEnabled(boolean enabled) throws IOException {
        for (Model model : MODELS) {
            cluster.patchSpec("sriovgpudevice/" + gpu(model), "\"enabled\": " + enabled);
        }
    }

    private void ask(Model model) throws IOException {
        cluster.kubectl("wait --for create --timeout 2m vgpudevice/" + slot(model));
        cluster.patchSpec(
                "vgpudevice/" + slot(model), "\"enabled\": true, \"vGPUTypeName\": \"" + model.typeName + "\"");
    }

    /** With nothing but what Allocate answers, as in a launcher pod. */
    private void allocateAndOpen(Model model) throws IOException {
        ContainerResponse allocation = kubelet.allocate(resource(model), ids.get(model));
        assertThat(allocation.getEnvsMap().values()).containsExactly(ids.get(model));
        assertThat(allocation.getDevices(0).getHostPath()).isEqualTo("/dev/vfio/vfio");
        holders.put(model, guest.open(allocation.getDevices(1).getHostPath(), ids.get(model)));
    }

    private String holderOf(Model model) {
        return "process " + holders.get(model).pid() + " (qemu-stand-in)";
    }

    /** For a change that sends no uevent. An agent with its default settings would see it at its next rescan. */
    private void wakeAgent(Model model) throws IOException {
        host.write("bus/pci/devices/" + host.addressOf(model) + "/uevent", "change");
    }

    private List<String> vgpusInTheKernel() {
        return guest.run("ls -1 /sys/bus/mdev/devices | cat; cd /sys/bus/pci/devices;"
                        + " grep -lsvx 0 */nvidia/current_vgpu_type | cut -d/ -f1")
                .lines()
                .toList();
    }

    /** Until the agent has used next to no processor time for some seconds. */
    private void awaitRest() {
        String ticks = "awk '{ print $14 + $15 }' /proc/$(pidof java)/stat";
        eventually(() -> assertThat(Integer.parseInt(
                        guest.run("before=$(%s); sleep 3; echo $(($(%<s) - before))".formatted(ticks))))
                .isLessThan(30));
    }

    private void awaitAdvertised(Model model, String health) {
        eventually(() -> assertThat(kubelet.devicesOf(resource(model))).containsExactly(ids.get(model) + " " + health));
    }

    /** Returns the message. */
    private String awaitReason(String object, String reason) {
        JsonNode[] ready = new JsonNode[1];
        eventually(() -> {
            ready[0] = cluster.entry(object).at("/conditions/0");
            assertThat(ready[0].path("reason").asText())
                    .as("%s: %s", object, ready[0])
                    .isEqualTo(reason);
        });
        return ready[0].path("message").asText();
    }

    private static void eventually(ThrowingRunnable assertion) {
        await().atMost(Duration.ofMinutes(3))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofSeconds(1))
                .untilAsserted(assertion);
    }

    private static String gpu(Model model) {
        return "guest-00000%d000".formatted(model.ordinal() + 1);
    }

    private static String slot(Model model) {
        return FIRST_SLOTS.get(model);
    }

    private static String resource(Model model) {
        return "nvidia.com/" + model.typeName.replace(' ', '_');
    }
}

package io.harvesterhci.vgpu.scenario;

import static io.harvesterhci.vgpu.scenario.Passthrough.NVME;
import static io.harvesterhci.vgpu.scenario.Passthrough.NVME_ADDRESS;
import static io.harvesterhci.vgpu.scenario.Passthrough.USB_KEY;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.lab.simulator.HostDevices;
import io.kubevirt.v1.VirtualMachine;
import io.kubevirt.v1.VirtualMachineInstance;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the webhooks make of a VM's PCI and USB devices, and what the manager claims for it. */
class PassthroughVmAdmissionTest {
    private static final String TWIN = "node1-000016000";
    private static final String VIDEO = "node1-000007000";
    private static final String AUDIO = "node1-000007001";
    private static final String DEVICES = "/spec/template/spec/domain/devices";

    private World world = Passthrough.world("nvme", "nvme", "radeon", "usb-key");
    private final Passthrough devices = world.passthrough;
    private final String pooled = devices.resourceOf(NVME);

    // P01, P08
    @Test
    void eachEntryGetsTheResourceOfTheDeviceThatItNamesAndKeepsItsPlace() {
        devices.claim(NVME).passthrough.claim(TWIN).settle();

        JsonNode stored = mutate(null, vm(entry(TWIN, pooled), entry("any", pooled), entry(NVME, pooled)));

        assertThat(listOf(stored))
                .containsExactly(TWIN + " samsung.com/" + TWIN, "any " + pooled, NVME + " samsung.com/" + NVME);
        assertThat(mutate(stored, stored)).isEqualTo(stored);
    }

    // P01
    @Test
    void aRunningVmKeepsItsEntriesAndItsNextInstanceGetsTheDevice() {
        devices.claim(NVME).settle();
        world.harvester.addVmWith("db", "Always", "hostDevices: [" + entry(NVME, pooled) + "]");
        JsonNode running = world.api.json(VirtualMachine.class, "db");
        JsonNode instance = world.api.json(VirtualMachineInstance.class, "db");

        assertThat(mutate(running, running)).isEqualTo(running);
        assertThat(listOf(mutate(null, instance))).containsExactly(NVME + " samsung.com/" + NVME);

        world.api.remove(VirtualMachineInstance.class, "db");
        assertThat(listOf(mutate(running, running))).containsExactly(NVME + " samsung.com/" + NVME);
    }

    @Test
    void anEntryStaysForADeviceThatIsUnclaimedOrHasKeptItsPooledName() {
        world.host.bind(NVME_ADDRESS, "vfio-pci");
        devices.claim(NVME).api.edit(PCIDeviceClaim.class, NVME, "status: {passthroughEnabled: true}");
        world.settle();
        JsonNode vm = vm(entry(NVME, pooled), entry(TWIN, pooled));

        assertThat(mutate(null, vm)).isEqualTo(vm);
    }

    // P03
    @Test
    void aSiblingIsAppendedAndClaimedOnceForTheSameUser() {
        devices.claim(VIDEO).api.edit(PCIDeviceClaim.class, VIDEO, "spec: {userName: ada}");
        world.settle();

        JsonNode stored = mutate(null, vm(entryOf(VIDEO)));
        assertThat(listOf(stored)).containsExactly(VIDEO + " amd.com/" + VIDEO, AUDIO + " amd.com/" + AUDIO);
        assertThat(judge(stored)).isEqualTo("admitted");

        world.api.edit(VirtualMachine.class, "db", stored);
        world.settle();
        assertThat(devices.claimOf(AUDIO).at("/spec/userName").asText()).isEqualTo("ada");
        assertThat(List.of(devices.state(VIDEO), devices.state(AUDIO))).allMatch(state -> state.startsWith("Ready"));

        assertThat(devices.release(AUDIO).settle().passthrough.claimOf(AUDIO).isMissingNode())
                .isTrue();
    }

    @Test
    void aSiblingIsAppendedWhenAStoppedVmGainsADeviceAndNotWhenARunningOneDoes() {
        devices.claim(VIDEO).settle();
        JsonNode before = vm(entryOf(USB_KEY));
        JsonNode after = vm(entryOf(USB_KEY), entryOf(VIDEO));
        assertThat(listOf(mutate(before, after))).hasSize(3);
        assertThat(mutate(after, after)).isEqualTo(after);

        world.harvester.addVmWith("db", "Always", "");

        assertThat(mutate(before, after)).isEqualTo(after);
    }

    @Test
    void whilePciDevicesHasPodsAVmNeverHasAResourceThatNoDeviceHas() {
        world.harvester.installPciDevices("v1.8.1", "nodeSelector: {rack: b}");
        devices.claim(VIDEO).settle();
        String pooledAudio = devices.resourceOf(AUDIO);

        JsonNode stored = mutate(null, vm(entryOf(VIDEO)));
        assertThat(listOf(stored)).endsWith(AUDIO + " " + pooledAudio);
        world.harvester.addVmWith("db", "Always", "hostDevices: " + stored.at(DEVICES + "/hostDevices"));
        assertThat(listOf(mutate(null, world.api.json(VirtualMachineInstance.class, "db"))))
                .endsWith(AUDIO + " amd.com/" + AUDIO);

        world.api.edit(VirtualMachine.class, "db", stored);
        JsonNode noteRemoved = world.settle().api.json(VirtualMachine.class, "db");
        assertThat(listOf(mutate(stored, noteRemoved))).endsWith(AUDIO + " amd.com/" + AUDIO);
    }

    // P02
    @Test
    void aProtectedDeviceIsNeitherAppendedNorClaimedWhateverTheVmsNoteSays() {
        devices.claim(NVME).settle().passthrough.simulator().mergeGroups(NVME_ADDRESS, HostDevices.SYSTEM_DISK);
        devices.reboot().settle();
        JsonNode vm = vm(entryOf(NVME));
        assertThat(mutate(null, vm)).isEqualTo(vm);

        world.api.edit(VirtualMachine.class, "db", vm);
        world.annotate(
                VirtualMachine.class,
                "db",
                Keys.AWAITED_DEVICES_ANNOTATION,
                Passthrough.nameOf(HostDevices.SYSTEM_DISK) + " " + TWIN);

        assertThat(world.settle().api.list("PCIDeviceClaim")).hasSize(1);
    }

    // P08
    @Test
    void aVmThatCannotStartIsAdmittedWithTheCause() {
        devices.claim(NVME).settle();
        world.api.edit(PCIDevice.class, "node2-000006000", "status: {nodeName: node2, resourceName: a.com/disk}");
        world.api.edit(PCIDeviceClaim.class, "node2-000006000", "spec: {nodeName: node2}");

        assertThat(judge(vm(entryOf(NVME)))).isEqualTo("admitted");
        assertThat(judge(vm(entry("a", "a.com/none")))).startsWith("admitted: No device has the resource");
        assertThat(judge(vm(entryOf(USB_KEY)))).startsWith("admitted: No claimed device");
        assertThat(judge(vm(entryOf(NVME), entryOf(NVME))))
                .startsWith("admitted")
                .contains("listed twice");
        assertThat(judge(vm(entryOf(NVME), entry("b", "samsung.com/" + NVME)))).startsWith("admitted: No node has all");
        assertThat(judge(vm(entryOf(NVME), entry("b", "a.com/disk"))))
                .startsWith("admitted: No node has all")
                .contains("node1", "node2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            l40s     | v1.8.1 | false | nvidia.com/NVIDIA_L40S-4Q | null             | hostDevices
            l40s     | v1.8.1 | true  | nvidia.com/NVIDIA_L40S-4Q | null             | gpus
            l40s     | v1.7.1 | false | nvidia.com/NVIDIA_L40S-4Q | null             | gpus
            l40s     | v1.8.1 | false | nvidia.com/NVIDIA_L40S-4Q | {enabled: true}  | gpus
            l40s     | v1.8.1 | false | intel.com/gvt             | null             | gpus
            a2-small | v1.8.1 | false | nvidia.com/NVIDIA_A2-4Q   | null             | gpus
            a2-small | v1.8.1 | false | nvidia.com/NVIDIA_A2-4Q   | {enabled: false} | hostDevices
            """)
    void withPciDevicesParkedGpusMoveOnlyOnAStoppedVmThatLosesNoDisplay(
            String model, String tag, boolean running, String resource, String display, String list) {
        world = World.withGpuEnabled(model);
        world.harvester.parkPciDevices(tag);
        world.harvester.addVmWith(
                "db",
                "Always",
                "gpus: [{deviceName: %s, virtualGPUOptions: {display: %s}}]".formatted(resource, display));
        if (!running) {
            world.api.remove(VirtualMachineInstance.class, "db");
        }
        JsonNode vm = world.api.json(VirtualMachine.class, "db");

        assertThat(mutate(vm, vm).at(DEVICES).fieldNames()).toIterable().containsExactly(list);
    }

    private String entryOf(String name) {
        return entry(name, devices.resourceOf(name));
    }

    private static String entry(String name, String resource) {
        return "{name: %s, deviceName: %s}".formatted(name, resource);
    }

    private static JsonNode vm(String... hostDevices) {
        return FakeApiServer.yaml("""
                kind: VirtualMachine
                metadata: {namespace: default, name: db}
                spec: {template: {spec: {domain: {devices: {hostDevices: [%s]}}}}}
                """.formatted(String.join(", ", hostDevices)));
    }

    private JsonNode mutate(JsonNode before, JsonNode after) {
        String fields = "{namespace: default, name: db, kind: {kind: " + after.path("kind") + "}}";
        return Review.of(world.harvester.admission()::mutate, fields, before, after)
                .stored();
    }

    private String judge(JsonNode vm) {
        return world.harvester.judge("VirtualMachine", "db", null, vm);
    }

    private static List<String> listOf(JsonNode object) {
        return object.findValue("hostDevices")
                .valueStream()
                .map(entry -> entry.path("name").asText() + " "
                        + entry.path("deviceName").asText())
                .toList();
    }
}

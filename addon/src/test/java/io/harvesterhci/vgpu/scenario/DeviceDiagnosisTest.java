package io.harvesterhci.vgpu.scenario;

import static io.harvesterhci.vgpu.scenario.Passthrough.NIC;
import static io.harvesterhci.vgpu.scenario.Passthrough.NVME;
import static io.harvesterhci.vgpu.scenario.Passthrough.USB_KEY;
import static io.harvesterhci.vgpu.scenario.World.Q4;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.ConditionBuilder;
import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.DeviceEntry;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.api.passthrough.USBDeviceClaim;
import io.harvesterhci.vgpu.cluster.doctor.finding.Audience;
import io.harvesterhci.vgpu.cluster.doctor.finding.ClusterFinding;
import io.harvesterhci.vgpu.core.gpu.naming.Names;
import io.harvesterhci.vgpu.lab.simulator.HostDevices;
import io.kubevirt.v1.VirtualMachineInstance;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Passthrough in doctor, status, why, blockers, the console and the metrics. */
class DeviceDiagnosisTest extends DevicesCase {
    private String metrics() throws IOException {
        return MetricsTest.ofManager(world, true);
    }

    @Test
    void protectedClaimedAndHeldDevicesAreNoFindingAlsoWithoutAGpu() throws IOException {
        open(runOn(Passthrough.world("nvme", "i350"), "db", NVME));

        assertThat(findings()).isEmpty();
        assertThat(metrics()).doesNotContain("vgpu_device_fault{");
        assertThat(why("db")).isEqualTo("VM default/db: It asks for no vGPU. Passed through to it: " + NVME + ".\n");
        assertThat(terminal.json("why db").path("resources")).isEmpty();
        assertThat(whyForTenant("db")).contains(OWN_NAME);
    }

    @ParameterizedTest
    @CsvSource({
        "PCIDevice, Protected Suspended DeviceMissing DeviceChanged Replugged GroupNotViable ServedElsewhere InUse",
        "PCIDevice, Enabling Disabling WaitingForPermit PermitBlocked PermitConflict NoKubeVirt HolderUnknown",
        "USBDevice, StillOpen InvalidSpec NotRegistered NoIOMMU NoVFIO BindFailed Unreadable",
        "SRIOVNetworkDevice, Protected Suspended DeviceMissing DeviceChanged ServedElsewhere InUse InvalidSpec",
        "SRIOVNetworkDevice, VFsFailed PassedThrough HolderUnknown Unreadable"
    })
    void everyReasonOfADeviceHasAStepThatFitsIt(String kind, String reasons) throws IOException {
        open(new World("nvme"));
        for (String reason : reasons.split(" ", -1)) {
            Condition ready =
                    new ConditionBuilder().withType("Ready").withReason(reason).build();
            DeviceEntry entry = new DeviceEntry(kind, NVME, null, null, false, false, null, false, List.of(ready));

            assertThat(ClusterFinding.of(entry, Audience.COMMAND_LINE)
                            .orElseThrow()
                            .nextStep())
                    .as(reason)
                    .doesNotContain("GPU", "own version");
            assertThat(ClusterFinding.of(entry, Audience.CONSOLE).orElseThrow().nextStep())
                    .as(reason)
                    .doesNotContain("GPU", "kubectl vgpu");
        }
    }

    // P03
    @Test
    void aGroupThatIsNotViableIsOneFindingEverywhereAndItsStepMendsIt() throws IOException {
        open("radeon");
        devices.claim(VIDEO).settle();
        assertThat(findings()).containsExactly("GroupNotViable Device " + VIDEO);
        assertThat(metrics()).contains("vgpu_device_fault{device=\"" + VIDEO + "\",reason=\"GroupNotViable\"} 1");

        addVm(world, "desk", "Scheduling", devices.resourceOf(VIDEO));
        assertThat(findings()).containsExactly("GroupNotViable Device " + VIDEO, "NoDevice VM default/desk");
        assertThat(why("desk")).contains("0000:07:00.1 (snd_hda_intel)", "kubectl vgpu devices claim " + VIDEO + "\n");

        succeed("devices claim " + VIDEO);
        assertThat(findings()).isEmpty();
    }

    @Test
    void aNicThatCannotHaveItsCountIsAFinding() throws IOException {
        open("x520");

        devices.setVfs(NIC, 999).settle();

        assertThat(findings()).containsExactly("InvalidSpec NIC " + NIC);
    }

    @Test
    void aClaimThatNothingWillActOnIsAFinding() throws IOException {
        open(new World("a2").settle());
        world.api.edit(PCIDeviceClaim.class, NVME, "spec: {nodeName: node1, address: '0000:06:00.0'}");
        world.api.edit(USBDeviceClaim.class, "node9-064f-2af9-001002", "spec: {userName: admin}");

        assertThat(findings()).containsExactly("NotServed Device " + NVME, "NotServed Device node9-064f-2af9-001002");
        assertThat(terminal.vgpu("doctor").output())
                .contains("passthrough.enabled to true", "There is no node \"node9\"");
        assertThat(metrics()).contains("reason=\"NotServed\"} 1");
        assertThat(refusalOf("devices claim " + NVME)).contains("nothing would act on " + NVME);

        succeed("devices release " + NVME + " node9-064f-2af9-001002");
        assertThat(findings()).isEmpty();
    }

    @Test
    void aClaimThatIsNamedAfterNoDeviceIsAFinding() throws IOException {
        open("nvme", "a2");

        world.api.edit(PCIDeviceClaim.class, "my-drive", "spec: {nodeName: node1, address: '0000:06:00.0'}");
        world.settle();

        assertThat(findings()).containsExactly("NotServed Device my-drive");
    }

    @Test
    void aNodeThatIsDownIsTheOneFindingOfItsDevices() throws IOException {
        open("radeon");
        devices.claim(VIDEO).settle();

        world.api.edit(Node.class, World.NODE, "status: {conditions: [{type: Ready, status: Unknown}]}");

        assertThat(findings()).containsExactly("NodeNotReady Node node1");
        assertThat(listed(VIDEO).path("stale").asBoolean()).isTrue();
    }

    @Test
    void whyNamesWhatKeepsAVmFromItsDevice() throws IOException {
        open(runOn(Passthrough.world("nvme", "nvme", "usb-key"), "db", NVME));
        String disk = Passthrough.nameOf(HostDevices.SYSTEM_DISK);

        assertThat(waitFor(OWN_NAME)).startsWith("DeviceHeld").contains("held by VM default/db");
        assertThat(waitFor("samsung.com/" + TWIN)).startsWith("NotClaimed").contains("devices claim " + TWIN);
        assertThat(waitFor(devices.resourceOf(disk))).startsWith("Protected").contains("mounted");
        assertThat(waitFor(devices.resourceOf(TWIN)))
                .startsWith("UnknownResource")
                .contains("served as " + OWN_NAME);
        assertThat(waitFor("Samsung.com/node1-00006000"))
                .startsWith("UnknownResource")
                .contains(OWN_NAME);
        assertThat(waitFor(OWN_NAME, OWN_NAME)).startsWith("TooFewDevices");

        devices.claim(USB_KEY).settle().passthrough.simulator().unplugUsb("1-1");
        world.settle();
        assertThat(waitFor(devices.resourceOf(USB_KEY))).startsWith("DeviceMissing");
    }

    @Test
    void whyNamesTheNodesOfDevicesThatNoOneNodeHas() throws IOException {
        open("nvme");
        devices.claim(NVME).settle();
        String other = "node2-000006000";
        world.api.edit(PCIDevice.class, other, "status: {nodeName: node2, resourceName: intel.com/X}");
        world.api.edit(PCIDeviceClaim.class, other, "{spec: {nodeName: node2}, status: {passthroughEnabled: true}}");

        assertThat(waitFor(OWN_NAME, "intel.com/X"))
                .startsWith("DifferentNodes")
                .contains("intel.com/X is on node2", OWN_NAME + " is on node1");
    }

    @Test
    void aVmWithAFreeVgpuIsToldOfItsDevice() throws IOException {
        open(runOn(Passthrough.world("a2", "nvme").enableGpu().ask(Q4, 0), "db", NVME));

        assertThat(waitFor(Names.resource(Q4), OWN_NAME)).startsWith("DeviceHeld");
        assertThat(findings()).containsExactly("NoDevice VM default/waiter");
    }

    @Test
    void aStoppedVmIsWarnedAndIsNoFinding() throws IOException {
        open("nvme", "a2");
        addVm(world, "db", null, OWN_NAME);

        assertThat(why("db")).contains("not running", "is not claimed", "devices claim " + NVME);
        assertThat(findings()).isEmpty();
    }

    // P10
    @Test
    void aVmHasLostAUsbDeviceUntilItIsRestarted() throws IOException {
        open(runOn(Passthrough.world("usb-key"), "licence", USB_KEY));

        devices.simulator().unplugUsb("1-1");
        world.settle();
        assertThat(why("licence")).contains("It has lost device " + USB_KEY, "Put the device back");

        devices.simulator()
                .plugUsb(
                        "1-6",
                        devices.device(USB_KEY)
                                .at("/metadata/annotations")
                                .path(Keys.USB_SERIAL_ANNOTATION)
                                .asText());
        world.settle();
        assertThat(findings()).containsExactly("Replugged Device " + USB_KEY, "DeviceLost VM default/licence");
        assertThat(why("licence")).contains("Next: Restart the VM");

        stop("licence");
        assertThat(findings()).isEmpty();
    }

    @Test
    void aVmWithADeviceBlocksMaintenanceUntilItHasEnded() throws IOException {
        open(runOn(Passthrough.world("nvme"), "db", NVME));
        world.api.edit(Node.class, World.NODE, "spec: {unschedulable: true}");

        assertThat(terminal.json("blockers node1").path("blockers"))
                .isEqualTo(FakeApiServer.yaml(
                        "[{holder: VM default/db, vgpus: [], types: [], reclaimed: false, devices: [%s]}]"
                                .formatted(NVME)));
        assertThat(succeed("doctor").output()).contains("cannot be moved: VM default/db");

        world.api.remove(VirtualMachineInstance.class, "db");
        assertThat(succeed("blockers node1").output()).startsWith("Nothing holds");
    }

    /** "Reason: message next step" of a VM that waits for these. */
    private String waitFor(String... resources) {
        addVm(world, "waiter", "Scheduling", resources);
        JsonNode why = terminal.json("why waiter");
        assertThat(why.path("state").asText()).as(why.toString()).isEqualTo("Waiting");
        return why.path("reason").asText() + ": " + why.path("message").asText() + " "
                + why.path("nextStep").asText();
    }
}

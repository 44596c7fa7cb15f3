package io.harvesterhci.vgpu.scenario;

import static io.harvesterhci.vgpu.scenario.Passthrough.NIC;
import static io.harvesterhci.vgpu.scenario.Passthrough.NVME;
import static io.harvesterhci.vgpu.scenario.Passthrough.NVME_ADDRESS;
import static io.harvesterhci.vgpu.scenario.Passthrough.USB_KEY;
import static io.harvesterhci.vgpu.scenario.World.GPU;
import static io.harvesterhci.vgpu.scenario.World.Q4;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.app.Run;
import io.harvesterhci.vgpu.cluster.doctor.device.ClusterDevices;
import io.harvesterhci.vgpu.lab.simulator.HostDevices;
import io.harvesterhci.vgpu.lab.simulator.HostPrograms;
import io.kubevirt.v1.VirtualMachine;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** {@code vgpu devices} and its subcommands. */
class DevicesCommandTest extends DevicesCase {
    private static final String POOLED = "samsung.com/POOLED";
    private static final String VF = "node1-000005102";

    @Test
    void theListSaysWhatEachDeviceIsAndWhoHasIt() throws IOException {
        open(runOn(Passthrough.world("nvme", "nvme", "x520", "usb-key"), "db", NVME));

        String list = succeed("devices --node node1").output();

        assertThat(list)
                .containsPattern(NVME + " +0000:06:00.0 +vfio-pci +held by VM default/db +" + OWN_NAME + " .*Samsung")
                .containsPattern(TWIN + " +0000:16:00.0 +nvme +free +- ")
                .containsPattern(NIC + " +0000:05:00.0 .* free .*SR-IOV NIC")
                .containsPattern(USB_KEY + " +/dev/bus/usb/001/002 .* free ")
                .containsPattern("Protected\n(.*\n)*" + Passthrough.nameOf(HostDevices.SYSTEM_DISK) + ": .*mounted");
        assertThat(listed(NVME).path("holder").asText()).isEqualTo("VM default/db");
        assertThat(refusalOf("devices --node node9")).contains("no node \"node9\"; there are: node1");
    }

    @Test
    void theChipsetIsListedOnlyOnRequestOrOnceItIsClaimed() throws IOException {
        open(besidePciDevices());
        listAsPciDevicesDoes("node1-0000001f3", "0000:00:1f.3", "vendorId: '8086', classId: 0c05");

        assertThat(succeed("devices").output())
                .contains(NVME, "--all also lists 1 ")
                .doesNotContain("00:1f.3");
        assertThat(succeed("devices --all").output()).contains("00:1f.3");
        devices.claim("node1-0000001f3");
        assertThat(succeed("devices").output()).contains("00:1f.3");
    }

    @Test
    void aClaimHasItsOwnerAndUserAndEndsWithTheEntryForAVm() throws IOException {
        open("nvme", "usb-key");

        assertThat(succeed("devices claim " + NVME + " " + USB_KEY).output())
                .contains(
                        "hostDevices:\n  - name: " + NVME + "\n    deviceName: " + OWN_NAME + "\n",
                        "deviceName: kubevirt.io/" + USB_KEY);

        assertThat(devices.healthy(OWN_NAME)).containsExactly(NVME_ADDRESS);
        for (String name : List.of(NVME, USB_KEY)) {
            assertThat(devices.claimOf(name).at("/spec/userName").asText()).isEqualTo("admin");
            assertThat(devices.claimOf(name).at("/metadata/ownerReferences/0/uid"))
                    .isEqualTo(devices.device(name).at("/metadata/uid"));
        }
        assertThat(terminal.json("devices claim " + NVME)
                        .at("/hostDevices/0/deviceName")
                        .asText())
                .isEqualTo(OWN_NAME);
        assertThat(terminal.api.writes).hasSize(2);
    }

    @Test
    void aDeviceIsFoundByItsAddressOnANodeAndAWrongNameGetsTheNearest() throws IOException {
        open("nvme", "x520");

        assertThat(refusalOf("devices claim node1-00006000")).contains("the nearest is " + NVME);
        assertThat(refusalOf("devices claim 0000:06:00.0")).contains("add --node", NVME);
        assertThat(refusalOf("devices claim " + NIC)).contains("that is a NIC");
        assertThat(refusalOf("devices vfs --node node1 enp5s1 2")).contains("the nearest is enp5s0");
        assertThat(succeed("devices claim --dry-run " + NVME).output()).contains("Would create PCIDeviceClaim " + NVME);
        assertThat(terminal.api.writes).isEmpty();

        succeed("devices --node node1 claim 06:00.0 --user ada");
        assertThat(devices.claimOf(NVME).at("/spec/userName").asText()).isEqualTo("ada");
    }

    // P02
    @Test
    void oneProtectedDeviceLeavesAllUnclaimed() throws IOException {
        open("nvme");

        assertThat(refusalOf("devices claim " + NVME + " " + Passthrough.nameOf(HostDevices.SYSTEM_DISK)))
                .contains("is protected", "mounted");
    }

    // P03
    @Test
    void anIommuGroupIsClaimedAndReleasedAsAWhole() throws IOException {
        open("radeon");

        assertThat(succeed("devices claim " + VIDEO).errors())
                .contains("shares its IOMMU group with " + AUDIO, "claimed too");
        assertThat(List.of(devices.state(VIDEO), devices.state(AUDIO))).allMatch(state -> state.startsWith("Ready"));

        assertThat(succeed("devices release " + VIDEO).errors()).contains(AUDIO, "released too");
        assertThat(devices.simulator().passedThrough()).isEmpty();
    }

    @Test
    void claimingAgainLiftsASuspension() throws IOException {
        open("nvme");
        devices.claim(NVME);
        world.annotate(PCIDeviceClaim.class, NVME, Keys.SUSPENDED_ANNOTATION, "It was the host's.")
                .settle();
        assertThat(findings()).containsExactly("Suspended Device " + NVME);

        succeed("devices claim " + NVME);

        assertThat(devices.healthy(OWN_NAME)).hasSize(1);
    }

    @Test
    void aGpuThatWasEnabledByHandIsSwitchedOffOnlyWhenIdleAndOnRequest() throws IOException {
        open(Passthrough.world("a2").enableGpu().ask(Q4, 0).settle());
        run("desk", "Always", Q4);
        assertThat(listed(GPU).path("state").asText()).isEqualTo("shared");
        assertThat(refusalOf("devices claim --disable-gpu " + GPU)).contains("held by VM default/desk");
        stop("desk");
        assertThat(refusalOf("devices claim " + GPU)).contains("--disable-gpu");
        assertThat(refusalOf("devices claim --disable-gpu " + GPU + " node1-000003000"))
                .as("with the system disk, the GPU stays on")
                .contains("is protected");

        succeed("devices claim --disable-gpu " + GPU);

        assertThat(world.vgpus()).isEmpty();
        assertThat(devices.state(GPU)).startsWith("Ready");
        assertThat(findings()).as("a GPU that is passed through is no fault").isEmpty();
        assertThat(succeed("status").output()).contains("PassedThrough");
    }

    @Test
    void aPoolGivesItsIdleGpuUpWithoutAFlag() throws IOException {
        open(new Pools("a2")
                .apply("p", "vgpus: [{type: A2-4Q, count: 1}]")
                .settle()
                .world
                .passthrough
                .switchOn()
                .settle());

        assertThat(succeed("devices claim " + GPU).errors()).contains("Pool p switches GPU " + GPU + " off");

        assertThat(devices.state(GPU)).startsWith("Ready");
    }

    // P11
    @Test
    void aHeldDeviceIsReleasedOnlyOnRequestAndOnceItIsIdle() throws IOException {
        open(runOn(Passthrough.world("nvme"), "db", NVME));
        assertThat(refusalOf("devices release " + NVME)).contains("held by VM default/db", "--when-idle");

        assertThat(succeed("devices release --when-idle " + NVME).output()).contains("once it is idle");
        assertThat(listed(NVME).path("state").asText()).isEqualTo("releasing");
        assertThat(devices.simulator().passedThrough()).isNotEmpty();

        stop("db");
        assertThat(devices.simulator().passedThrough()).isEmpty();
        assertThat(succeed("devices release " + NVME).errors()).contains("is not claimed");
    }

    // P01
    @Test
    void pinningAnAdoptedClaimNamesTheVmsThatUseItsPooledName() throws IOException {
        open(new World("nvme"));
        listAsPciDevicesDoes(NVME, NVME_ADDRESS, "vendorId: 144d, deviceId: a808");
        enableAsPciDevicesDoes(NVME);
        world.host.bind(NVME_ADDRESS, "vfio-pci");
        devices.switchOn().settle();
        addVm(world, "db", null, POOLED);
        assertThat(succeed("devices").output()).contains(POOLED + " (pooled)");

        Run run = succeed("devices pin " + NVME);

        assertThat(run.errors()).contains("These VMs ask for " + POOLED + ": default/db");
        assertThat(run.output()).contains("deviceName: " + OWN_NAME);
        assertThat(world.kubelet.resources).containsOnlyKeys(OWN_NAME);
        assertThat(why("db")).contains("That device is served as " + OWN_NAME);
    }

    // P12
    @Test
    void aNicGetsItsCountAndOneVfItsSettings() throws IOException {
        open("x520");

        assertThat(succeed("devices vfs " + NIC + " 2 --vf 1 --mac 02:00:00:00:00:0A")
                        .output())
                .contains(VF);
        succeed("devices vfs --node node1 enp5s0 --vf 1 --trust");

        assertThat(new HostPrograms(world.host)
                        .run(List.of("nsenter --net=/proc/1/ns/net ip -json link show dev enp5s0".split(" ")))
                        .output())
                .containsOnlyOnce("02:00:00:00:00:0a")
                .containsOnlyOnce("\"trust\":true");
        assertThat(refusalOf("devices vfs " + NIC + " --vf 2 --trust")).contains("no VF 2 among 2");
        assertThat(terminal.vgpu("devices vfs " + NIC + " --vf 0 --mac 01:00:00:00:00:01")
                        .errors())
                .contains("unicast");
        succeed("devices claim " + VF);
        assertThat(refusalOf("devices vfs " + NIC + " 4")).contains("release these first: " + VF);
    }

    // P11
    @Test
    void onANodeOfPciDevicesTheVmsSayWhichDeviceIsHeld() throws IOException {
        open(besidePciDevices());
        listAsPciDevicesDoes(TWIN, "0000:16:00.0", "vendorId: 144d");
        List.of(NVME, TWIN).forEach(this::enableAsPciDevicesDoes);
        addVm(world, "db", "Running", POOLED);
        assertThat(refusalOf("devices release --when-idle " + TWIN))
                .as("it may be either")
                .contains("held by VM default/db");

        world.api.edit(
                VirtualMachine.class,
                "db",
                "metadata: {annotations: {%s: '{\"hostdevices\":{\"%s\":[\"%s\"]}}'}}"
                        .formatted(Keys.ALLOCATION_ANNOTATION, POOLED, NVME));

        assertThat(terminal.json("blockers node1").at("/blockers/0/devices").toString())
                .isEqualTo("[\"" + NVME + "\"]");
        assertThat(listed(TWIN).path("state").asText()).isEqualTo("claimed");
        succeed("devices release " + TWIN);
        assertThat(devices.claimOf(TWIN).isMissingNode()).isTrue();
        assertThat(findings()).isEmpty();
    }

    @Test
    void onANodeOfPciDevicesNothingIsClaimedThatWasNotNamed() throws IOException {
        open(besidePciDevices());
        listAsPciDevicesDoes(NVME, NVME_ADDRESS, "iommuGroup: '7'");
        listAsPciDevicesDoes(TWIN, "0000:16:00.0", "iommuGroup: '7'");

        assertThat(refusalOf("devices claim " + NVME)).contains(TWIN, "does not know whether the host needs that");
    }

    @Test
    void aReaderWithoutTheRightsOrAClusterWithoutTheKindsStillGetsAnswers() throws IOException {
        open(runOn(Passthrough.world("nvme"), "db", NVME));

        Run asViewer = succeed("devices --context=viewer");
        assertThat(asViewer.output()).contains("held by VM default/db", OWN_NAME);
        assertThat(asViewer.errors()).contains("you may not list pcideviceclaims");
        assertThat(succeed("doctor --context=viewer").output()).contains("skip  Devices (you may not list");
        assertThat(refusalOf("devices release --context=viewer " + NVME)).contains("harvester-vgpu-admin");

        stop("db");
        devices.release(NVME).settle();
        terminal.api.deletedCrds.addAll(ClusterDevices.KINDS.stream()
                .map(HasMetadata::getFullResourceName)
                .toList());
        assertThat(terminal.vgpu("doctor").output()).contains("ok    Devices");
        assertThat(succeed("devices").errors()).isEmpty();
    }

    @Test
    void completionOffersTheDevicesThatFitTheCommand() throws IOException {
        open(runOn(Passthrough.world("nvme", "nvme", "x520"), "db", NVME));

        assertThat(complete("devices")).contains("claim", "release", "pin", "vfs");
        assertThat(complete("devices claim")).contains(TWIN).doesNotContain(NVME, NIC);
        assertThat(complete("devices release")).containsExactly(NVME, ":4");
        assertThat(complete("devices vfs")).containsExactly(NIC, ":4");
    }

    private List<String> complete(String words) {
        String line = "__complete --kubeconfig " + directory.resolve("config") + " " + words + " ";
        return Run.of(line.split(" ", -1)).output().lines().toList();
    }

    /** It has listed the drive. */
    private World besidePciDevices() {
        world = new World("nvme", "a2").settle();
        world.harvester.installPciDevices("v1.8.1", "");
        world.harvester.setPciDevicesPod(true);
        listAsPciDevicesDoes(NVME, NVME_ADDRESS, "vendorId: 144d");
        return world.passthrough.switchOn().settle();
    }

    private void listAsPciDevicesDoes(String name, String address, String fields) {
        String device = "{metadata: {labels: {nodename: node1}}, status: {address: '%s', nodeName: node1,"
                + " resourceName: %s, %s}}";
        world.api.edit(PCIDevice.class, name, device.formatted(address, POOLED, fields));
    }

    private void enableAsPciDevicesDoes(String name) {
        devices.claim(name).api.edit(PCIDeviceClaim.class, name, "status: {passthroughEnabled: true}");
    }
}

package io.harvesterhci.vgpu.scenario;

import static io.harvesterhci.vgpu.scenario.Passthrough.NIC;
import static io.harvesterhci.vgpu.scenario.Passthrough.NVME;
import static io.harvesterhci.vgpu.scenario.Passthrough.USB_KEY;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.api.passthrough.ScanNode;
import io.harvesterhci.vgpu.api.passthrough.USBDeviceClaim;
import io.harvesterhci.vgpu.kube.pcidevices.PciDevicesDaemonSet;
import io.kubevirt.v1.KubeVirt;
import io.kubevirt.v1.VirtualMachine;
import io.kubevirt.v1.VirtualMachineInstance;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What the manager does for passed-through devices: on their VMs, on their Node, and once that is deleted. */
class PassthroughManagerTest {
    private static final String PINNED = "samsung.com/" + NVME;

    private final World world = Passthrough.world("nvme", "x520", "usb-key");
    private final Passthrough devices = world.passthrough;

    @Test
    void aVmShowsItsPciDevicesUntilItStops() {
        devices.claim(NVME).settle().passthrough.runVm("db", "Always", NVME);
        assertThat(allocation()).isEqualTo("{\"hostdevices\":{\"%s\":[\"%s\"]}}".formatted(PINNED, NVME));

        world.api.remove(VirtualMachineInstance.class, "db");
        devices.stopVm("db").settle();

        assertThat(allocation()).isEmpty();
    }

    @Test
    void aVmThatARebootLeavesStoppedIsToldAndACordonedNodeNamesIt() {
        devices.claim(USB_KEY).settle().passthrough.runVm("db", "Manual", USB_KEY);
        world.api.edit(Node.class, World.NODE, "spec: {unschedulable: true}");
        assertThat(world.settle().api.events).anyMatch(event -> event.matches(".*PinnedByVMs.*VM default/db.*"));

        world.api.edit(VirtualMachineInstance.class, "db", "status: {phase: Failed}");
        devices.reboot().settle();

        assertThat(world.api.events).anyMatch(event -> event.startsWith("Warning StoppedByReboot db"));
    }

    @Test
    void anInstanceThatWaitsForItsPermitIsWokenByTheClaim() {
        world.api.edit(KubeVirt.class, "kubevirt", "spec: {configuration: {permittedHostDevices: {usb: []}}}");
        world.harvester.addVmWith("db", "Always", "hostDevices: [{name: a, deviceName: " + PINNED + "}]");
        world.api.edit(VirtualMachineInstance.class, "db", """
                status:
                  phase: Pending
                  conditions: [{type: Synchronized, message: is not permitted in permittedHostDevices}]
                """);
        assertThat(world.settle().api.writes).doesNotContain("patch VirtualMachineInstance db");

        assertThat(devices.claim(NVME).settle().api.writes).contains("patch VirtualMachineInstance db");
    }

    @Test
    void aLauncherWhoseUsbDeviceVanishedAsItStartedIsReplaced() {
        String resource = devices.claim(USB_KEY).settle().passthrough.resourceOf(USB_KEY);
        world.harvester.addVmWith("db", "Always", "hostDevices: [{name: a, deviceName: " + resource + "}]");
        world.api.edit(VirtualMachineInstance.class, "db", "status: {phase: Scheduling, nodeName: null}");

        world.api.edit(Pod.class, "launcher", """
                metadata: {namespace: default, ownerReferences: [{kind: VirtualMachineInstance, name: db, uid: %s}]}
                spec: {nodeName: node1, containers: [{resources: {limits: {%s: '1'}}}]}
                status:
                  containerStatuses:
                    - state: {waiting: {reason: CreateContainerError, message: 'lstat /dev/bus/usb/001/002: gone'}}
                """.formatted(
                        world.api.json(VirtualMachineInstance.class, "db").at("/metadata/uid"), resource));

        assertThat(world.settle().api.writes).contains("delete Pod launcher");
    }

    @Test
    void theSchedulerIsToldOfADeviceThatIsLeaving() {
        devices.claim(NVME).settle().api.edit(Node.class, World.NODE, "status: {allocatable: {" + PINNED + ": '1'}}");

        devices.release(NVME).settle();

        assertThat(world.api
                        .json(Node.class, World.NODE)
                        .at("/status/allocatable")
                        .path(PINNED)
                        .asText())
                .isEqualTo("0");
    }

    @Test
    void aDeletedNodeKeepsItsClaimsAndVfCountsUntilItIsRetired() {
        devices.claim(NVME)
                .passthrough
                .claim(USB_KEY)
                .passthrough
                .setVfs(NIC, 2)
                .settle();
        world.api.edit(ScanNode.class, World.NODE, "spec: {}");

        world.api.remove(Node.class, World.NODE);
        world.run(Duration.ofMinutes(2));
        assertThat(objects()).containsExactlyInAnyOrder(NVME, NVME, USB_KEY, USB_KEY, NIC);
        String byPciDevices =
                "{kind: {kind: USBDeviceClaim}, userInfo: {username: '" + PciDevicesDaemonSet.ACCOUNT + "'}}";
        assertThat(Review.of(world.harvester.admission()::validate, byPciDevices, devices.claimOf(USB_KEY), null)
                        .verdict())
                .startsWith("refused");

        world.registerNode();
        world.settle();
        assertThat(Stream.of(NVME, USB_KEY, NIC).map(devices::state)).allMatch(state -> state.startsWith("Ready"));

        world.api.remove(Node.class, World.NODE);
        world.annotate(VGPUNode.class, World.NODE, Keys.RETIRE_ANNOTATION, "true")
                .settle();
        assertThat(objects()).isEmpty();
    }

    @Test
    void aClaimsFinalizerIsLeftToTheAgentOrPodThatServesIt() {
        world.harvester.installPciDevices("v1.8.1", "nodeSelector: {rack: b}");
        devices.claim(NVME).passthrough.claim(USB_KEY).settle();
        world.api.edit(Node.class, "node2", "metadata: {labels: {rack: b}}");
        String deleted = "metadata: {finalizers: [%s], deletionTimestamp: '2030-01-01T00:00:00Z'}";
        world.api.edit(
                PCIDeviceClaim.class,
                "stray",
                deleted.formatted(PCIDeviceClaim.FINALIZER) + "\nspec: {nodeName: node1}");
        world.api.edit(
                PCIDeviceClaim.class,
                "node2-000006000",
                deleted.formatted(PCIDeviceClaim.FINALIZER) + "\nspec: {nodeName: node2}");
        world.api.edit(USBDeviceClaim.class, "node2-064f-2af9-001002", deleted.formatted(USBDeviceClaim.FINALIZER));
        world.agentUp = false;

        devices.release(NVME).passthrough.release(USB_KEY).settle();
        assertThat(claims()).containsExactly(NVME, "node2-000006000", USB_KEY, "node2-064f-2af9-001002");

        world.harvester.parkPciDevices("v1.8.1");
        world.settle();
        assertThat(claims()).containsExactly(NVME, USB_KEY);
    }

    @Test
    void theManagerLeavesTheAgentsDeviceAloneThoughAnOldReportGivesAVgpuItsGroup() {
        World both = Passthrough.world("a2-small", "nvme")
                .enableGpu()
                .ask(World.Q4, 0)
                .settle();
        both.agentUp = false;

        both.api.edit(
                PCIDevice.class,
                NVME,
                "status: {iommuGroup: '"
                        + both.report().findValue("vgpu").path("iommuGroup").asInt() + "'}");

        assertThat(both.settle().passthrough.device(NVME).isObject()).isTrue();
    }

    private String allocation() {
        return world.api
                .json(VirtualMachine.class, "db")
                .at("/metadata/annotations")
                .path(Keys.ALLOCATION_ANNOTATION)
                .asText();
    }

    private List<String> claims() {
        return namesOf("PCIDeviceClaim", "USBDeviceClaim");
    }

    private List<String> objects() {
        return namesOf("PCIDevice", "PCIDeviceClaim", "USBDevice", "USBDeviceClaim", "SRIOVNetworkDevice", "ScanNode");
    }

    private List<String> namesOf(String... kinds) {
        return Stream.of(kinds)
                .flatMap(kind -> world.api.list(kind).stream())
                .map(object -> object.at("/metadata/name").asText())
                .toList();
    }
}

package io.harvesterhci.vgpu.scenario;

import static io.harvesterhci.vgpu.scenario.Passthrough.NIC;
import static io.harvesterhci.vgpu.scenario.Passthrough.NVME;
import static io.harvesterhci.vgpu.scenario.Passthrough.NVME_ADDRESS;
import static io.harvesterhci.vgpu.scenario.Passthrough.USB_KEY;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.api.passthrough.SRIOVNetworkDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDeviceClaim;
import io.harvesterhci.vgpu.lab.simulator.HostDevices;
import io.kubevirt.v1.VirtualMachineInstance;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The webhook's verdicts on claims, devices and NICs, from what the agent really reports of the simulator. */
class PassthroughAdmissionTest {
    private static final String ADMITTED = "admitted";
    private static final String VF = "node1-000005102";

    private final World world = Passthrough.world("nvme", "x520", "usb-key");
    private final Passthrough devices = world.passthrough;

    // P06
    @Test
    void aClaimOfAFreeDeviceIsAdmittedWithoutAnOwnerOrAWarning() {
        assertThat(claim(NVME_ADDRESS)).isEqualTo(ADMITTED);
        assertThat(world.harvester.judge(USBDeviceClaim.class, USB_KEY, "spec: {userName: admin}"))
                .isEqualTo(ADMITTED);
    }

    // P02
    @Test
    void theHostsDiskItsUplinkAndWhatSharesTheirGroupAreRefusedWithWhatUsesThem() {
        assertThat(claim(HostDevices.SYSTEM_DISK)).startsWith("refused").contains("the disk sda");
        assertThat(claim(HostDevices.MANAGEMENT_NIC)).startsWith("refused").contains("mgmt-br");

        devices.simulator().mergeGroups(NVME_ADDRESS, HostDevices.SYSTEM_DISK);
        devices.reboot().settle();

        assertThat(claim(NVME_ADDRESS)).startsWith("refused").contains("shares IOMMU group", "the disk sda");
    }

    // P02
    @Test
    void aClaimCannotBeNamedAfterOneDeviceAndAddressAnother() {
        String disk = Passthrough.nameOf(HostDevices.SYSTEM_DISK);
        assertThat(claim(NVME, HostDevices.SYSTEM_DISK))
                .startsWith("refused")
                .contains("spec.address to " + NVME_ADDRESS);
        assertThat(claim(disk, NVME_ADDRESS)).startsWith("refused");

        devices.claim(NVME);

        assertThat(claim(NVME, HostDevices.SYSTEM_DISK)).startsWith("refused");
        assertThat(world.harvester.judge(PCIDeviceClaim.class, NVME, "spec: {disableResourcePooling: true}"))
                .isEqualTo(ADMITTED);
    }

    @Test
    void aClaimNeedsItsDeviceAnIommuGroupAndNoClaimedUsbDeviceBelow() {
        assertThat(claim("0000:77:00.0")).startsWith("refused: There is no PCIDevice \"node1-000077000\"");
        assertThat(world.harvester.judge(USBDeviceClaim.class, "node1-1111-2222-001009", "spec: {}"))
                .startsWith("refused: There is no USBDevice");

        world.api.edit(PCIDevice.class, NVME, "status: {iommuGroup: null}");
        assertThat(claim(NVME_ADDRESS)).startsWith("refused").contains("no IOMMU group");

        devices.claim(USB_KEY);
        assertThat(claim(HostDevices.USB_CONTROLLER)).startsWith("refused").contains(USB_KEY);
    }

    // P11
    @ParameterizedTest
    @CsvSource({"PCIDevice, " + NVME, "USBDevice, " + USB_KEY})
    void aHeldDeviceIsNotReleasedOrDeletedUnlessTheReleaseMayWait(String kind, String name) {
        Class<?> claimKind = name.equals(NVME) ? PCIDeviceClaim.class : USBDeviceClaim.class;
        devices.claim(name).settle().passthrough.runVm("db", "Always", name);

        assertThat(world.harvester.judge(claimKind, name, null))
                .startsWith("refused")
                .contains("Stop VM default/db", Keys.WHEN_IDLE_ANNOTATION);
        assertThat(world.harvester.judge(kind, name, devices.device(name), null))
                .startsWith("refused")
                .contains("Stop VM default/db");

        world.annotate(claimKind, name, Keys.WHEN_IDLE_ANNOTATION, "true");
        assertThat(world.harvester.judge(claimKind, name, null))
                .startsWith(ADMITTED)
                .contains("once it is idle");
    }

    @Test
    void anIdleDeviceIsReleasedWithAWordAboutTheStoppedVmsThatAskForIt() {
        devices.claim(USB_KEY).settle().passthrough.runVm("licence", "Halted", USB_KEY);

        world.api.remove(VirtualMachineInstance.class, "licence");

        assertThat(world.harvester.judge(USBDeviceClaim.class, USB_KEY, null))
                .startsWith(ADMITTED)
                .contains("VM default/licence");
        assertThat(world.harvester.judge(USBDevice.class, USB_KEY, null))
                .startsWith("refused")
                .contains("Delete USBDeviceClaim");
        assertThat(world.harvester.judge(USBDeviceClaim.class, USB_KEY, "spec: {userName: eve}"))
                .startsWith("refused");
    }

    // P10
    @Test
    void aMissingDeviceCanBeReleasedEvenUnderItsVm() {
        devices.claim(USB_KEY).settle().passthrough.runVm("licence", "Always", USB_KEY);

        devices.simulator().unplugUsb("1-1");
        world.settle();

        assertThat(world.harvester.judge(USBDeviceClaim.class, USB_KEY, null)).startsWith(ADMITTED);
        assertThat(world.harvester.judge(USBDevice.class, USB_KEY, null)).isEqualTo(ADMITTED);
    }

    // P11
    @Test
    void vfsAreNotRecutWhileOneIsClaimedOrHeldUnlessTheChangeMayWait() {
        devices.setVfs(NIC, 2).settle();
        assertThat(setVfs(4)).isEqualTo(ADMITTED);

        devices.claim(VF).settle();
        assertThat(setVfs(4)).startsWith("refused").contains("Delete PCIDeviceClaim " + VF);

        devices.runVm("router", "Always", VF);
        assertThat(List.of(setVfs(0), setVfs(4), world.harvester.judge(SRIOVNetworkDevice.class, NIC, null)))
                .allMatch(verdict -> verdict.startsWith("refused") && verdict.contains("Stop VM default/router"));

        world.annotate(SRIOVNetworkDevice.class, NIC, Keys.WHEN_IDLE_ANNOTATION, "true");
        assertThat(setVfs(4)).startsWith(ADMITTED).contains("waits");

        devices.setVfs(NIC, 4).settle().annotate(SRIOVNetworkDevice.class, NIC, Keys.WHEN_IDLE_ANNOTATION, null);
        assertThat(setVfs(2)).isEqualTo(ADMITTED);
    }

    @Test
    void vfsAreNotRemovedWhileTheHostUsesOne() {
        devices.setVfs(NIC, 2).settle().passthrough.simulator().bond("0000:05:10.2", "data");
        world.settle();
        assertThat(setVfs(0)).startsWith("refused").contains("data-bo");
    }

    @Test
    void badInputGetsItsCause() {
        assertThat(List.of(setVfs(-1), setVfs(64))).allMatch(verdict -> verdict.matches("refused.* from 0 to 63."));
        assertThat(world.harvester.judge(SRIOVNetworkDevice.class, NIC, "spec: {address: '0000:04:00.0'}"))
                .contains("cannot be changed");
        assertThat(annotate(SRIOVNetworkDevice.class, NIC, Keys.VF_SETTINGS_ANNOTATION, "{\"0\": {\"mac\": \"x\"}}"))
                .startsWith("refused")
                .contains("no unicast MAC address");
        assertThat(annotate(SRIOVNetworkDevice.class, NIC, Keys.VF_SETTINGS_ANNOTATION, "{\"0\": {\"trust\": true}}"))
                .isEqualTo(ADMITTED);
        assertThat(Stream.of("disk", "a.com/b c", "nvidia.com/NVIDIA_A2-4Q"))
                .allMatch(name -> annotate(PCIDevice.class, NVME, Keys.OVERRIDE_RESOURCE_ANNOTATION, name)
                        .contains("cannot be a device's resource"));
        assertThat(annotate(PCIDevice.class, NVME, Keys.OVERRIDE_RESOURCE_ANNOTATION, "example.com/disk"))
                .isEqualTo(ADMITTED);
    }

    @Test
    void onANodeOfPciDevicesNothingIsJudged() {
        world.harvester.installPciDevices("v1.8.1", "");
        world.settle();

        assertThat(List.of(claim("0000:77:00.0"), setVfs(-1))).containsOnly(ADMITTED);
    }

    @Test
    void aNodeWithoutAnAgentGetsTheRulesOncePciDevicesHasNoPods() {
        String name = "node2-000006000";
        world.harvester.parkPciDevices("v1.8.1");
        world.api.edit(Node.class, "node2", "{}");
        world.api.edit(
                PCIDevice.class,
                name,
                "status: {nodeName: node2, address: '0000:06:00.0', iommuGroup: '3', resourceName: a.com/disk}");
        String spec = "spec: {nodeName: node2, address: '0000:06:00.0'}";
        assertThat(world.harvester.judge(PCIDeviceClaim.class, name, spec))
                .startsWith(ADMITTED)
                .contains("nothing acts on this claim");

        world.api.edit(PCIDeviceClaim.class, name, spec);
        world.harvester.addVmWith("db", "Always", "hostDevices: [{name: a, deviceName: a.com/disk}]");
        world.api.edit(VirtualMachineInstance.class, "db", "status: {nodeName: node2}");

        assertThat(world.harvester.judge(PCIDeviceClaim.class, name, null))
                .startsWith("refused")
                .endsWith("Stop VM default/db first.");
    }

    @Test
    void withPassthroughOffAClaimIsAdmittedAndToldSo() {
        assertThat(new World("nvme")
                        .settle()
                        .harvester
                        .judge(PCIDeviceClaim.class, NVME, "spec: {nodeName: node1, address: '0000:06:00.0'}"))
                .startsWith(ADMITTED)
                .contains("nothing acts on this claim", "passthrough.enabled");
    }

    @Test
    void theAddonAndTheCrdsStayWhileDevicesAreHeldOrClaimed() {
        devices.claim(NVME).settle().passthrough.runVm("db", "Always", NVME);

        assertThat(world.harvester.judge(
                        "Addon",
                        "harvester-vgpu",
                        FakeApiServer.yaml("spec: {enabled: true, chart: harvester-vgpu}"),
                        null))
                .startsWith("refused")
                .contains("VM default/db");
        assertThat(List.of(deleteCrd("pcideviceclaims"), deleteCrd("pcidevices")))
                .allMatch(verdict -> verdict.startsWith("refused") && verdict.contains(NVME));
        assertThat(deleteCrd("usbdevices")).isEqualTo(ADMITTED);
    }

    private String deleteCrd(String plural) {
        String name = plural + ".devices.harvesterhci.io";
        return world.harvester.judge(
                "CustomResourceDefinition", name, FakeApiServer.yaml("metadata: {name: " + name + "}"), null);
    }

    private String claim(String address) {
        return claim(Passthrough.nameOf(address), address);
    }

    private String claim(String name, String address) {
        return world.harvester.judge(PCIDeviceClaim.class, name, "spec: {nodeName: node1, address: '" + address + "'}");
    }

    private String setVfs(int count) {
        return world.harvester.judge(SRIOVNetworkDevice.class, NIC, "spec: {numVFs: " + count + "}");
    }

    private String annotate(Class<?> kind, String name, String key, String value) {
        return world.harvester.judge(kind, name, "metadata: {annotations: {%s: '%s'}}".formatted(key, value));
    }
}

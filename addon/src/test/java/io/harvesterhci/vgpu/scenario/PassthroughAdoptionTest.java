package io.harvesterhci.vgpu.scenario;

import static io.harvesterhci.vgpu.scenario.Passthrough.NIC;
import static io.harvesterhci.vgpu.scenario.Passthrough.NIC_ADDRESS;
import static io.harvesterhci.vgpu.scenario.Passthrough.NVME;
import static io.harvesterhci.vgpu.scenario.Passthrough.NVME_ADDRESS;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.api.passthrough.SRIOVNetworkDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDevice;
import io.harvesterhci.vgpu.deviceplugin.Assignment;
import io.harvesterhci.vgpu.lab.simulator.Errno;
import io.harvesterhci.vgpu.lab.simulator.Fault;
import io.harvesterhci.vgpu.lab.simulator.HostDevices;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What pcidevices, or an earlier release, has left on a node. */
class PassthroughAdoptionTest {
    private static final String POOLED = "samsung.com/AS_AN_OLDER_LIST_HAD_IT";

    private final World world = new World("nvme", "x520", "usb-key");
    private final Passthrough devices = world.passthrough;

    @BeforeEach
    void listTheDriveAsPciDevicesDoes() {
        world.api.edit(PCIDevice.class, NVME, """
                metadata: {labels: {nodename: node1}}
                status: {address: '0000:06:00.0', nodeName: node1, vendorId: 144d, deviceId: a808,
                  resourceName: %s, description: Drive}
                """.formatted(POOLED));
    }

    @Test
    void aHeldDriveKeepsItsObjectsNameAndBindingAndIsPinnedOnlyWhenIdle() throws Errno {
        JsonNode uid = devices.device(NVME).at("/metadata/uid");
        serveAsPciDevicesDoes();
        Runnable close = world.host.open(NVME_ADDRESS, "db");
        world.kubelet.assignments.add(new Assignment("default", "launcher-db", POOLED, NVME_ADDRESS));
        world.journal.clear();

        devices.switchOn().settle();
        assertThat(devices.healthy(POOLED)).containsExactly(NVME_ADDRESS);
        assertThat(devices.device(NVME).at("/metadata/uid")).isEqualTo(uid);

        world.api.edit(PCIDeviceClaim.class, NVME, "spec: {disableResourcePooling: true}");
        assertThat(world.settle().passthrough.state(NVME)).startsWith("InUse");
        assertThat(world.kubelet.resources).containsOnlyKeys(POOLED);
        assertThat(world.journal).isEmpty();

        close.run();
        world.kubelet.assignments.clear();
        assertThat(world.settle().kubelet.resources).containsOnlyKeys("samsung.com/" + NVME);
        assertThat(devices.release(NVME).settle().passthrough.resourceOf(NVME)).isEqualTo(POOLED);
    }

    @Test
    void aDriveThatPciDevicesBoundByItsIdLeavesVfioAndAnEventSaysIfItsDriverFails() {
        serveAsPciDevicesDoes();
        world.writeSysfs("bus/pci/drivers/vfio-pci/new_id", "144d a808");
        world.host.setFault(Fault.HOST_DRIVER_FAILS, true);
        devices.switchOn().settle();

        devices.release(NVME).settle();

        assertThat(devices.simulator().passedThrough()).isEmpty();
        assertThat(devices.claimOf(NVME).isMissingNode()).isTrue();
        assertThat(world.api.events).anyMatch(event -> event.startsWith("Warning NoDriver " + NVME));
    }

    @Test
    void aBadOverrideChangesNothingAndSaysSo() {
        serveAsPciDevicesDoes();
        devices.switchOn().settle();

        world.annotate(PCIDevice.class, NVME, Keys.OVERRIDE_RESOURCE_ANNOTATION, "nvidia.com/NVIDIA_A2-4Q")
                .settle();

        assertThat(devices.claimOf(NVME).at("/status/conditions/0/reason").asText())
                .isEqualTo("InvalidSpec");
        assertThat(devices.healthy(POOLED)).hasSize(1);
    }

    @Test
    void anUpgradeBindsAndUnbindsNothing() {
        world.settle();
        devices.claim(NVME);
        world.api.edit(
                SRIOVNetworkDevice.class,
                NIC,
                "{metadata: {labels: {nodename: node1}}, spec: {nodeName: node1, address: '0000:05:00.0', numVFs: 4}}");
        world.host.bind(HostDevices.USB_CONTROLLER, "vfio-pci");
        world.journal.clear();

        devices.switchOn().settle().restartAgent();
        world.settle();

        assertThat(world.journal).isEmpty();
        assertThat(List.of(devices.state(NVME), devices.state(NIC))).allMatch(state -> state.startsWith("Suspended"));
        assertThat(devices.setVfs(NIC, 2).settle().passthrough.simulator().vfsOf(NIC_ADDRESS))
                .hasSize(2);
    }

    @Test
    void aUsbDeviceKeepsTheObjectThatPciDevicesMadeEvenIfItsNumberHasChanged() {
        String name = "node1-064f-2af9-001007";
        world.api.edit(USBDevice.class, name, """
                metadata: {labels: {nodename: node1}}
                status: {nodeName: node1, devicePath: /dev/bus/usb/001/007,
                  resourceName: kubevirt.io/%s, description: Key}
                """.formatted(name));

        devices.claim(name).passthrough.switchOn().settle();

        assertThat(world.api.list("USBDevice")).hasSize(1);
        assertThat(devices.startVm("licence", name)).containsValue("1:2");
    }

    @Test
    void onACompanionNodeNothingIsListedOrBound() {
        world.harvester.setPciDevicesPod(true);

        devices.claim(NVME).passthrough.switchOn().settle();

        assertThat(world.journal).containsExactly("driver READY");
        assertThat(world.api.writes).noneMatch(write -> write.matches(".* (PCI|USB|SRIOVNetwork)Device.*"));
        assertThat(world.report().path("features").toString()).contains("Passthrough");
    }

    @Test
    void theOverrideIsClearedBeforeTheReportLetsPciDevicesIn() {
        devices.switchOn().settle().passthrough.claim(NVME).settle();
        List<String> overridesOnceCompanion = new ArrayList<>();
        world.api.afterWrite = () -> {
            if (world.report().path("role").asText().equals("Companion")) {
                overridesOnceCompanion.add(devices.simulator().overrideOf(NVME_ADDRESS));
            }
        };

        world.harvester.setPciDevicesPod(true);
        world.settle();

        assertThat(overridesOnceCompanion).containsOnly("");
        assertThat(devices.simulator().passedThrough()).containsExactly(NVME_ADDRESS);
        assertThat(world.kubelet.resources).isEmpty();
    }

    private void serveAsPciDevicesDoes() {
        world.host.bind(NVME_ADDRESS, "vfio-pci");
        devices.claim(NVME)
                .api
                .edit(PCIDeviceClaim.class, NVME, "status: {passthroughEnabled: true, kernelDriverToUnbind: nvme}");
    }
}

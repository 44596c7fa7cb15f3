package io.harvesterhci.vgpu.lab.kernel;

import static io.harvesterhci.vgpu.lab.kernel.GuestNode.eventually;
import static io.harvesterhci.vgpu.lab.kernel.HostContract.function;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.ContainerResponse;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/** Passthrough from a claim to a process that has the device open, and back. It leaves some devices claimed. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class PassthroughScenarios {
    static final String KEPT_VF = "0000:04:10.2";
    static final String FIRST_OF_GROUP = "0000:07:00.0";
    static final String SECOND_OF_GROUP = "0000:07:00.1";
    static final String MOUNTED_DRIVE = "0000:06:00.0";
    static final String KEY = "guest-08e6-4433-001002";
    static final String KEY_RESOURCE = "kubevirt.io/" + KEY;
    static final List<String> VF_SETTINGS = List.of("02:00:00:00:00:01 true", "02:00:00:00:00:02 false");

    private static final String DRIVE = "0000:05:00.0";
    private static final String VF = "0000:04:10.0";
    private static final String UPLINK = "0000:00:0a.0";
    private static final String NIC = "guest-eth1";
    private static final Map<String, String> HOST_DRIVERS = Map.of(DRIVE, "nvme", VF, "igbvf");

    private final GuestNode node;
    private final Map<String, Guest.Holder> holders = new HashMap<>();

    PassthroughScenarios(GuestNode node) {
        this.node = node;
    }

    // P02
    @Test
    @Order(1)
    void theNicWithTheDefaultRouteIsRefused() {
        eventually(() -> assertThatThrownBy(() -> claim(UPLINK, "--dry-run=server"))
                .hasMessageContaining("Its interface eth0 carries the host's default route"));
    }

    @Test
    @Order(2)
    void aDiskThatWasMountedSinceTheLastReportIsRefusedOnTheNode() throws IOException {
        // So that admission cannot learn of it.
        node.guest.run("kill -STOP $(pidof java); modprobe -a crc32c_generic ext4");
        String disk = "/dev/" + node.host.diskOf(MOUNTED_DRIVE);
        node.guest.run("mke2fs %s && mount -t ext4 %<s /mnt".formatted(disk));
        claim(MOUNTED_DRIVE);
        node.guest.run("kill -CONT $(pidof java)");

        eventually(() -> assertThat(node.cluster
                        .entry(nameOf(MOUNTED_DRIVE))
                        .at("/conditions/0/message")
                        .asText())
                .contains("of which /mnt is mounted"));
        assertThat(driverOf(MOUNTED_DRIVE)).isEqualTo("nvme");
    }

    // P12
    @Test
    @Order(3)
    void aDriveAndVfsWithTheirSettingsAreBoundAndAdvertised() throws IOException {
        node.cluster.kubectl("annotate sriovnetworkdevice " + NIC + """
                 'vgpu.harvesterhci.io/vf-settings=\
                {"0": {"mac": "02:00:00:00:00:01", "trust": true}, "1": {"mac": "02:00:00:00:00:02"}}'\
                """);
        node.cluster.patchSpec("sriovnetworkdevice/" + NIC, "\"numVFs\": 2");
        node.cluster.create("""
                {apiVersion: devices.harvesterhci.io/v1beta1, kind: USBDeviceClaim, metadata: {name: %s},
                 spec: {userName: admin}}
                """.formatted(KEY));
        claim(DRIVE);
        claim(FIRST_OF_GROUP);
        // Admission refuses these until the VFs have their objects.
        eventually(() -> claim(VF));
        eventually(() -> claim(KEPT_VF));

        for (String address : List.of(DRIVE, VF, KEPT_VF)) {
            node.awaitAdvertised(resourceOf(address), address, "Healthy");
            assertThat(driverOf(address)).isEqualTo("vfio-pci");
        }
        assertThat(node.host.vfSettingsOf("eth1")).isEqualTo(VF_SETTINGS);
        assertThat(driverOf(SECOND_OF_GROUP)).as("the drive's twin").isEqualTo("nvme");
    }

    // P03
    @Test
    @Order(4)
    void aGroupThatIsNotViableIsExplainedAndOpensOnceAllOfItIsClaimed() throws IOException {
        assertThat(node.awaitReason(nameOf(FIRST_OF_GROUP), "GroupNotViable")).contains(SECOND_OF_GROUP + " (nvme)");
        node.awaitAdvertised(resourceOf(FIRST_OF_GROUP), FIRST_OF_GROUP, "Unhealthy");
        assertThatThrownBy(() -> node.host.open(FIRST_OF_GROUP)).hasMessageContaining("not viable");

        claim(SECOND_OF_GROUP);

        node.awaitAdvertised(resourceOf(FIRST_OF_GROUP), FIRST_OF_GROUP, "Healthy");
        node.host.open(FIRST_OF_GROUP).run();
    }

    // P10
    @Test
    @Order(5)
    void aUsbDeviceKeepsItsObjectAndItsResourceInAnotherPort() throws IOException {
        node.awaitAdvertised(KEY_RESOURCE, KEY, "Healthy");
        String uid = node.cluster.get("usbdevice " + KEY).at("/metadata/uid").asText();

        node.host.replugUsb("1-1", "1-2");

        String path = "/dev/bus/usb/001/003";
        eventually(() -> assertThat(node.cluster.get("usbdevices").path("items"))
                .map(item -> item.at("/metadata/uid").asText() + " "
                        + item.at("/status/devicePath").asText())
                .containsExactly(uid + " " + path));

        node.awaitAdvertised(KEY_RESOURCE, KEY, "Healthy");
        ContainerResponse allocation = node.kubelet.allocate(KEY_RESOURCE, KEY);
        assertThat(allocation.getEnvsMap().values()).containsExactly("1:3");
        assertThat(allocation.getDevices(0).getHostPath()).isEqualTo(path);
        assertThat(node.guest.run("stat -c %u:%g " + path)).isEqualTo("107:107");
    }

    // P11
    @Test
    @Order(6)
    void anOpenFunctionStaysBoundAndGoesBackToItsDriverOnceItIsClosed() throws IOException {
        for (String address : HOST_DRIVERS.keySet()) {
            holders.put(address, node.allocateAndOpen(resourceOf(address), address));
        }
        node.kubelet.forgetPods();
        String claims = "pcideviceclaim " + nameOf(DRIVE) + " " + nameOf(VF);

        node.cluster.kubectl("annotate " + claims + " vgpu.harvesterhci.io/when-idle=true");
        node.cluster.kubectl("delete --wait=false " + claims);

        for (String address : HOST_DRIVERS.keySet()) {
            assertThat(node.awaitReason(nameOf(address), "StillOpen"))
                    .contains(holders.get(address).description());
        }
        node.awaitRest();
        for (String address : HOST_DRIVERS.keySet()) {
            assertThat(driverOf(address)).isEqualTo("vfio-pci");
            holders.get(address).close();
        }
        node.wakeAgent(DRIVE);

        eventually(() -> assertThat(node.cluster.get("pcideviceclaims").findValuesAsText("address"))
                .doesNotContain(DRIVE, VF));
        for (String address : HOST_DRIVERS.keySet()) {
            assertThat(driverOf(address)).isEqualTo(HOST_DRIVERS.get(address));
            assertThat(node.host.read(function(address) + "driver_override")).isEqualTo("(null)");
        }
        assertThat(node.guest.run("cat /sys/" + function(VF) + "net/*/address")).isEqualTo("02:00:00:00:00:01");
        assertThat(node.host.list("class/block")).contains(node.host.diskOf(DRIVE));
    }

    /** That of a new claim, which has one of its own. */
    static String resourceOf(String address) {
        return (address.startsWith("0000:04:") ? "intel.com/" : "red.com/") + nameOf(address);
    }

    private static String nameOf(String address) {
        return "guest-" + address.replaceAll("[:.]", "");
    }

    private void claim(String address, String... options) throws IOException {
        node.cluster.create("""
                {apiVersion: devices.harvesterhci.io/v1beta1, kind: PCIDeviceClaim, metadata: {name: %s},
                 spec: {address: "%s", nodeName: guest, userName: admin}}
                """.formatted(nameOf(address), address), options);
    }

    private String driverOf(String address) throws IOException {
        return node.host.linkName(function(address) + "driver");
    }
}

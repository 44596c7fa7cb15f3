package io.harvesterhci.vgpu.cli.offline;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.app.Run;
import io.harvesterhci.vgpu.host.devices.FakeHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InspectDevicesTest {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String HARVESTER_MOUNTS = """
            62 1 7:0 / / ro,relatime shared:1 - ext2 /dev/loop0 ro
            63 62 0:24 / /run rw,nosuid,nodev shared:14 - tmpfs tmpfs rw,mode=755
            64 63 8:4 / /run/initramfs/cos-state ro,relatime shared:15 - ext4 /dev/sda4 ro
            65 62 8:5 / /usr/local rw,relatime shared:2 - ext4 /dev/sda5 rw
            66 62 8:5 /.state/opt.bind /opt rw,relatime shared:2 - ext4 /dev/sda5 rw
            """;

    @TempDir
    Path root;

    /** P02: the management port and its twin have the same ids. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void protectsARealServersBootDiskAndManagementPort(boolean withMounts) throws Exception {
        Path capture = Path.of(System.getProperty("real.data"), "full-host.tar.gz");
        assumeTrue(Files.exists(capture), "the real data has no full-host.tar.gz");
        assertThat(new ProcessBuilder("tar", "-xzf", capture.toString(), "-C", root.toString())
                        .start()
                        .waitFor())
                .isZero();
        if (withMounts) {
            new FakeHost(root).write("proc/1/mountinfo", HARVESTER_MOUNTS);
        }

        JsonNode output = JSON.readTree(inspect("-o", "json"));

        assertThat(output.path("pci").findValuesAsText("address")).hasSize(226).isSorted();
        Map<String, JsonNode> pci = output.path("pci")
                .valueStream()
                .collect(toMap(entry -> entry.path("address").asText(), entry -> entry));
        assertThat(pci.get("0000:03:00.0").path("protected").asText())
                .isEqualTo(
                        withMounts
                                ? "It has the disk sda, of which /, /run/initramfs/cos-state, /usr/local are mounted."
                                : "It has the disk sda, which has Harvester's system partitions.");
        assertThat(pci.get("0000:04:00.1").path("protected").asText()).contains("eno50", "mgmt-br");
        assertThat(pci.get("0000:04:00.0").path("protected").isNull()).isTrue();
        assertThat(pci.get("0000:05:00.0").path("protected").isNull()).isTrue();
        assertThat(pci.get("0000:08:00.0").path("protected").asText()).isEqualTo("It has virtual functions.");
        assertThat(output.path("nics").findValuesAsText("interface")).containsExactly("eno49", "eno50");
        assertThat(output.path("usb").findValuesAsText("classType")).containsExactly("Hub", "Hub", "Hub");
        assertThat(output.path("gpus")).hasSize(1);
        assertThat(JSON.readTree(inspectBundle(snapshot(), "-o", "json").output()))
                .isEqualTo(output);
    }

    @Test
    void printsTablesAndThenWhyDevicesAreProtected() {
        smallServer();

        assertThat(inspect()).isEqualTo("""
                No NVIDIA GPU found.

                PCI            PCI ID      GROUP   DRIVER     PROTECTED   DESCRIPTION
                0000:04:00.0   0002:0001   0       ixgbe      yes         Ethernet controller: Vendor 0002 Device 0001
                0000:06:00.0   0002:0002   1       xhci_hcd   no          USB controller: Vendor 0002 Device 0002

                USB                    USB ID      PORT             CLASS   PROTECTED   DESCRIPTION
                /dev/bus/usb/003/002   fffd:0001   0000:06:00.0/2   HID     no          Unknown fffd:0001

                NIC            INTERFACE   VFS       PROTECTED
                0000:04:00.0   eth0        0 of 63   yes

                0000:04:00.0: Its interface eth0 carries the management network, mgmt-br.
                """);
    }

    @Test
    void unknownValuesAreNullAndAnUnreadableFunctionIsProtected() throws IOException {
        smallServer().write("sys/bus/pci/devices/0000:06:00.0/device", "none");

        assertThat(JSON.readTree(inspect("-o", "json")).<ObjectNode>deepCopy().<JsonNode>without("gpus"))
                .isEqualTo(JSON.readTree("""
                {"pci": [{"address": "0000:04:00.0", "pciId": "0002:0001", "classId": "0200", "iommuGroup": 0,
                          "numaNode": null, "driver": "ixgbe", "parent": null, "resourceName": "unknown.com/0001",
                          "description": "Ethernet controller: Vendor 0002 Device 0001",
                          "protected": "Its interface eth0 carries the management network, mgmt-br."},
                         {"address": "0000:06:00.0", "pciId": null, "classId": null, "iommuGroup": null,
                          "numaNode": null, "driver": null, "parent": null, "resourceName": null, "description": null,
                          "protected": "Cannot read /sys/bus/pci/devices/0000:06:00.0/device: \
                \\"none\\" is not a number. See the kernel log."}],
                 "usb": [{"devicePath": "/dev/bus/usb/003/002", "usbId": "fffd:0001", "controller": "0000:06:00.0",
                          "port": "0000:06:00.0/2", "serial": null, "classType": "HID",
                          "description": "Unknown fffd:0001", "protected": null}],
                 "nics": [{"address": "0000:04:00.0", "interface": "eth0", "pciId": "0002:0001", "driver": "ixgbe",
                           "numVFs": 0, "totalVFs": 63, "description": "Ethernet controller: Vendor 0002 Device 0001",
                           "protected": "Its interface eth0 carries the management network, mgmt-br."}]}"""));
    }

    @Test
    void aUsbDevicesOwnWordsStayOneLineOfText() throws IOException {
        FakeHost host = smallServer();
        host.write("sys/bus/usb/devices/3-2/product", "\033[2J\"Key\"\n0000:04:00.0: free\u202e %s");
        host.write("sys/bus/usb/devices/3-2/serial", "\0\n");

        assertThat(inspect()).contains("Unknown fffd:0001 [[2J\"Key\" 0000:04:00.0: free  %s]\n");
        assertThat(JSON.readTree(inspect("-o", "json")).at("/usb/0/serial").isNull())
                .isTrue();
    }

    @Test
    void aBundleHasNoSerialNumberAddressOrMountOption() throws IOException {
        FakeHost host = smallServer();
        String dongle = host.usb("sys/devices/pci0000:00/0000:00:06.0/0000:06:00.0/usb3", "3-1", "0bda:8153", "ff");
        host.write(dongle + "/serial", "SERIAL77");
        host.write(host.port(dongle + "/3-1:1.0", "enx00e04c680001") + "/address", "00:e0:4c:68:00:01");
        host.write("proc/1/net/route", "enx00e04c680001 00000000 0102A8C0 3 0 0 0 00000000");
        host.write("proc/1/net/ipv6_route", "20010db8 40 0 00 0 0 0 0 1 eth0");
        host.mounts(
                "40 1 0:50 / /share rw - cifs //files/alice username=alice",
                "41 1 8:1 / /a rw - ext4 /dev/sda1 key=alice");

        String snapshot = snapshot();

        assertThat(snapshot).doesNotContain("SERIAL77", "00e04c680001", "00:e0:4c", "0102A8C0", "20010db8", "alice");
        assertThat(inspectBundle(snapshot).output())
                .contains("/003/003: Its interface enx000000000000 carries the host's default route.");
    }

    @Test
    void aBundleFromAnAgentThatRecordedOnlyGpusSaysSo() throws IOException {
        Run run = inspectBundle("{\"directories\": {}, \"files\": {}, \"links\": {}, \"errors\": {}}");

        assertThat(run.exitCode()).isOne();
        assertThat(run.errors()).contains("recorded only its GPUs");
    }

    private FakeHost smallServer() {
        FakeHost host = new FakeHost(root);
        String nic = host.function("0000:04:00.0", "0002:0001", "0200", "ixgbe");
        host.write(nic + "/sriov_totalvfs", "63");
        host.over(host.port(nic, "eth0"), "mgmt-br", true);
        host.usb(host.function("0000:06:00.0", "0002:0002", "0c03", "xhci_hcd") + "/usb3", "3-2", "fffd:0001", "03");
        return host;
    }

    private String inspect(String... options) {
        Run run = run("--host-root=" + root, options);
        assertThat(run.exitCode()).as(run.errors()).isZero();
        return run.output();
    }

    private String snapshot() {
        return Run.of("snapshot", "--host-root", root.toString()).output();
    }

    private Run inspectBundle(String snapshot, String... options) throws IOException {
        String bundle = "{\"bundleFormat\": 1, \"hosts\": {\"node1\": " + snapshot + "}}";
        return run("--bundle=" + Files.writeString(root.resolve("bundle.json"), bundle), options);
    }

    private static Run run(String source, String... options) {
        return Run.of(Stream.concat(Stream.of("inspect", "--devices", source), Stream.of(options))
                .toArray(String[]::new));
    }
}

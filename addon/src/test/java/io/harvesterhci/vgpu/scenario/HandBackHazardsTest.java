package io.harvesterhci.vgpu.scenario;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.api.passthrough.SRIOVNetworkDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDeviceClaim;
import io.kubevirt.v1.VirtualMachine;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What keeps pcidevices off a node that has passthrough. The agent is stopped, and its report is given. */
class HandBackHazardsTest {
    private static final String DISK = "node1-000006000";
    private static final String KEY = "node1-0951-1666-001002";
    private static final String NIC = "node1-eno2";
    private static final String POOLED = "samsung.com/PM9A3";
    private static final String HELD = "used: true, holder: {namespace: default, pod: p, virtualMachine: db}";

    private final World world = new World("a2");

    @BeforeEach
    void ownANodeWithABoundDiskAKeyAndANic() {
        world.harvester.installPciDevices("v1.8.1", "");
        world.harvester.own("!spare");
        world.settle().agentUp = false;
        world.api.edit(VGPUNode.class, World.NODE, "status: {features: [Passthrough]}");
        world.api.edit(
                PCIDevice.class,
                DISK,
                "status: {nodeName: node1, kernelDriverInUse: vfio-pci, resourceName: %s}".formatted(POOLED));
        world.api.edit(
                USBDevice.class,
                KEY,
                "status: {nodeName: node1, devicePath: /dev/bus/usb/001/002, resourceName: kubevirt.io/%s}"
                        .formatted(KEY));
        String owner = "{metadata: {ownerReferences: [{name: %s}]}, spec: {%s}}";
        world.api.edit(PCIDeviceClaim.class, DISK, owner.formatted(DISK, "nodeName: node1"));
        world.api.edit(USBDeviceClaim.class, KEY, owner.formatted(KEY, ""));
        world.api.edit(
                SRIOVNetworkDevice.class, NIC, "{spec: {nodeName: node1, numVFs: 1}, status: {vfAddresses: [a]}}");
        report(HELD, HELD, HELD);
    }

    static Stream<Arguments> hazards() {
        String deleted = "metadata: {deletionTimestamp: '2026-01-01T00:00:00Z', finalizers: [%s]}";
        return Stream.of(
                arguments(PCIDeviceClaim.class, "node2-000001000", "spec: {}", "node2-000001000 has no owner"),
                arguments(USBDeviceClaim.class, KEY, "metadata: {ownerReferences: null}", "not serve " + KEY),
                arguments(
                        PCIDeviceClaim.class,
                        DISK,
                        deleted.formatted(PCIDeviceClaim.FINALIZER),
                        "release " + DISK + ", in use by VM default/db"),
                arguments(USBDeviceClaim.class, KEY, deleted.formatted(USBDeviceClaim.FINALIZER), "release " + KEY),
                arguments(PCIDeviceClaim.class, DISK, null, "on vfio-pci without a claim"),
                arguments(SRIOVNetworkDevice.class, NIC, "spec: {numVFs: 0}", "Set its numVFs back to 1"),
                arguments(SRIOVNetworkDevice.class, NIC, null, "remove the virtual functions of " + NIC),
                arguments(USBDevice.class, KEY, "status: {status: orphaned}", "forget the unplugged " + KEY),
                arguments(
                        PCIDevice.class,
                        DISK,
                        "metadata: {annotations: {%s: a.com/b}}".formatted(Keys.OVERRIDE_RESOURCE_ANNOTATION),
                        "to a.com/b"));
    }

    @ParameterizedTest
    @MethodSource("hazards")
    void theNodeStaysOursAndSaysWhy(Class<?> kind, String name, String patch, String harm) {
        if (patch == null) {
            world.api.remove(kind, name);
        } else {
            world.api.edit(kind, name, patch);
        }

        assertThat(whyKept()).contains(harm);
    }

    @ParameterizedTest
    @CsvSource({"Protected, nvme", "Suspended, nvme", "InUse, nvidia", "DeviceChanged, vfio-pci"})
    void aClaimThatWeRefuseIsNotLeftForPciDevicesToBind(String reason, String driver) {
        world.api.edit(PCIDevice.class, DISK, "status: {kernelDriverInUse: %s}".formatted(driver));
        report("conditions: [{type: Ready, status: 'False', reason: %s}]".formatted(reason), "", "");

        assertThat(whyKept()).contains("refuses as " + reason, "Delete the PCIDeviceClaim " + DISK);
    }

    @Test
    void theNameOfADeviceThatAVmReliesOnIsPinnedBeforeTheAgentLetsGo() {
        List<String> writes = world.api.writes;
        writes.clear();

        assertThat(whyKept()).isEmpty();

        assertThat(world.api.json(PCIDevice.class, DISK).findValuesAsText(Keys.OVERRIDE_RESOURCE_ANNOTATION))
                .containsExactly(POOLED);
        assertThat(writes).containsSubsequence("patch PCIDevice " + DISK, "patch Node node1");
    }

    @Test
    void beforeEightAResourceOfItsOwnKeepsTheNodeWhileAStoppedVmNamesIt() {
        world.harvester.installPciDevices("v1.7.1", "");
        world.api.edit(PCIDevice.class, DISK, "status: {resourceName: samsung.com/%s}".formatted(DISK));
        report("", "", "");
        world.api.edit(VirtualMachine.class, "db", """
                metadata: {namespace: default}
                spec: {template: {spec: {domain: {devices: {hostDevices: [{name: a, deviceName: samsung.com/%s}]}}}}}
                """.formatted(DISK));

        assertThat(whyKept()).contains("named by VM default/db", "before Harvester 1.8");
        world.api.remove(VirtualMachine.class, "db");
        assertThat(whyKept()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"v1.8.1, false", "v1.9.0, true", "master-head, true"})
    void aRepluggedUsbDeviceIsRenamedOnlyFromNine(String tag, boolean isKept) {
        world.harvester.installPciDevices(tag, "");
        world.api.edit(USBDevice.class, KEY, "status: {devicePath: /dev/bus/usb/001/007}");

        assertThat(whyKept().contains("plugged in again")).isEqualTo(isKept);
    }

    @Test
    void aNodeWithClaimsIsTakenOverOnceItsAgentHasPassthrough() {
        world.api.edit(Node.class, World.NODE, "metadata: {labels: {%s: null}}".formatted(Keys.OWNED_LABEL));
        world.api.edit(VGPUNode.class, World.NODE, "status: {role: Companion, features: []}");

        assertThat(label()).isEmpty();

        world.api.edit(VGPUNode.class, World.NODE, "status: {features: [Passthrough]}");

        assertThat(label()).isEqualTo("true");
    }

    @Test
    void pciDevicesIsNotRestartedOnOtherNodesWhileItWouldUnbindTheirDevices() {
        world.api.edit(Node.class, "node2", "metadata: {labels: {spare: 'yes'}}");
        world.api.edit(PCIDevice.class, "node2-000006000", "status: {nodeName: node2, kernelDriverInUse: vfio-pci}");
        world.api.edit(PCIDeviceClaim.class, "node2-000006000", "spec: {nodeName: node2}");
        world.harvester.removePciDevices();
        world.harvester.installPciDevices("v1.8.1", "");

        assertThat(world.settle().harvester.cluster.coexistence().avoidsTakenNodes())
                .isFalse();
        assertThat(world.api.events)
                .anyMatch(event -> event.matches("Warning PassthroughInUse node1: .*has no owner.*"));
        world.api.edit(
                PCIDeviceClaim.class, "node2-000006000", "metadata: {ownerReferences: [{name: node2-000006000}]}");
        assertThat(world.settle().harvester.cluster.coexistence().avoidsTakenNodes())
                .isTrue();
    }

    private void report(String disk, String key, String nic) {
        String entries = """
                status:
                  devices:
                    - {kind: PCIDevice, name: %s, %s}
                    - {kind: USBDevice, name: %s, %s}
                    - {kind: SRIOVNetworkDevice, name: %s, %s}""";
        world.api.edit(VGPUNode.class, World.NODE, entries.formatted(DISK, disk, KEY, key, NIC, nic));
    }

    /** Empty if the hand-back begins. */
    private String whyKept() {
        world.api.edit(Node.class, World.NODE, "metadata: {labels: {spare: 'yes'}}");
        if (label().equals("handing-back")) {
            return "";
        }
        assertThat(label()).isEqualTo("true");
        return world.api.events.stream()
                .filter(event -> event.startsWith("Warning HandBackBlocked node1"))
                .findFirst()
                .orElseThrow();
    }

    private String label() {
        return world.settle()
                .api
                .json(Node.class, World.NODE)
                .at("/metadata/labels")
                .path(Keys.OWNED_LABEL)
                .asText();
    }
}

package io.harvesterhci.vgpu.scenario;

import static io.harvesterhci.vgpu.scenario.Passthrough.NIC;
import static io.harvesterhci.vgpu.scenario.Passthrough.NIC_ADDRESS;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.external.VlanConfig;
import io.harvesterhci.vgpu.api.passthrough.SRIOVNetworkDevice;
import io.harvesterhci.vgpu.deviceplugin.Assignment;
import io.harvesterhci.vgpu.kube.object.Patches;
import io.harvesterhci.vgpu.lab.simulator.Errno;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NicPassthroughTest {
    private static final String VF_ADDRESS = "0000:05:10.2";
    private static final String VF = "node1-000005102";
    private static final String MAC = "02:00:00:00:00:01";

    private final World world = Passthrough.world("x520", "i350");
    private final Passthrough devices = world.passthrough;

    @AfterEach
    void nothingWasTakenFromAVmOrFromTheHost() {
        assertThat(world.journal.violations()).isEmpty();
    }

    @Test
    void vfsThatExistAreAdoptedAndTheManagementNicGetsNoObject() throws Errno {
        assertThat(world.api.list("SRIOVNetworkDevice"))
                .map(nic -> nic.at("/metadata/name").asText() + " " + nic.at("/spec/numVFs") + " "
                        + nic.at("/status/status").asText())
                .containsExactly(
                        "node1-enp21s0 2 sriovNetworkDeviceEnabled", "node1-enp5s0 0 sriovNetworkDeviceDisabled");

        devices.simulator().setVfCount(NIC_ADDRESS, 3);

        assertThat(world.settle()
                        .api
                        .json(SRIOVNetworkDevice.class, NIC)
                        .at("/spec/numVFs")
                        .asInt())
                .isEqualTo(3);
        assertThat(vfCount()).isEqualTo(3);
    }

    @Test
    void vfsAreMadeListedRecutAndRemoved() {
        devices.setVfs(NIC, 2).settle();
        assertThat(world.api
                        .json(SRIOVNetworkDevice.class, NIC)
                        .at("/status/vfPCIDevices/1")
                        .asText())
                .isEqualTo(VF);
        assertThat(devices.device(VF)
                        .at("/metadata/labels")
                        .path(Keys.PARENT_NIC_LABEL)
                        .asText())
                .isEqualTo(NIC);

        devices.setVfs(NIC, 4).settle();
        assertThat(vfCount()).isEqualTo(4);

        devices.setVfs(NIC, 0).settle();
        assertThat(vfCount()).isZero();
        assertThat(devices.device(VF).isMissingNode()).isTrue();
    }

    @Test
    void vfsAreNotRecutWhileOneIsHeldOrClaimed() {
        devices.setVfs(NIC, 2)
                .settle()
                .passthrough
                .claim(VF)
                .settle()
                .passthrough
                .startVm("router", VF);

        devices.setVfs(NIC, 4).settle();
        assertThat(devices.state(NIC)).startsWith("InUse").contains("VM default/router");

        devices.stopVm("router").settle();
        assertThat(devices.state(NIC)).startsWith("InUse").contains("Release " + VF);

        devices.release(VF).settle();
        assertThat(vfCount()).isEqualTo(4);
    }

    @Test
    void vfsAreNotRemovedWhileAPodAnotherPluginOrTheHostHasOne() {
        devices.setVfs(NIC, 2).settle();
        world.kubelet.assignments.add(new Assignment("default", "dpdk", "intel.com/sriov", VF_ADDRESS));
        assertThat(devices.setVfs(NIC, 0).settle().passthrough.state(NIC)).contains("pod default/dpdk");

        world.kubelet.assignments.clear();
        world.kubelet.ofOtherPlugins.put("intel.com/sriov", Set.of(VF_ADDRESS));
        assertThat(world.settle().passthrough.state(NIC)).startsWith("ServedElsewhere");

        world.kubelet.ofOtherPlugins.clear();
        devices.simulator().bond(VF_ADDRESS, "data");
        assertThat(world.settle().passthrough.state(NIC)).startsWith("Protected");
        assertThat(vfCount()).isEqualTo(2);
    }

    @Test
    void theUplinkOfAVlanConfigGetsNoVfs() {
        world.api.edit(VlanConfig.class, "data", """
                metadata: {annotations: {network.harvesterhci.io/matched-nodes: '["node1"]'}}
                spec: {uplink: {nics: [enp5s0]}}
                """);

        assertThat(devices.setVfs(NIC, 2).settle().passthrough.state(NIC))
                .startsWith("Protected")
                .contains("data");
        assertThat(vfCount()).isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 64})
    void aCountOutOfRangeRemovesNoVf(int count) {
        devices.setVfs(NIC, 2).settle();

        assertThat(devices.setVfs(NIC, count).settle().passthrough.state(NIC))
                .startsWith("InvalidSpec")
                .contains("0 to 63");
        assertThat(vfCount()).isEqualTo(2);
    }

    // P05, P12
    @Test
    void vfsTheirSettingsAndTheirBindingsReturnAfterARebootInThatOrder() {
        devices.setVfs(NIC, 2).settle().passthrough.simulator().setVf(VF_ADDRESS, MAC, true);
        devices.claim(VF).run(Duration.ofMinutes(2));
        world.journal.clear();

        devices.reboot().settle();

        assertThat(world.journal)
                .containsSubsequence(
                        "sriov_numvfs 0000:05:00.0 2",
                        "vf " + VF_ADDRESS + " mac " + MAC + " trust on",
                        "bind " + VF_ADDRESS + " vfio-pci");
        assertThat(world.api.events).noneMatch(event -> event.startsWith("Warning"));
        assertThat(devices.healthy("intel.com/" + VF)).containsExactly(VF_ADDRESS);
        assertThat(settings()).isEqualTo("{\"1\":{\"mac\":\"" + MAC + "\",\"trust\":true}}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"plugin", "pod", "host"})
    void theSettingsOfAVfThatIsAnothersAreNeitherAdoptedNorChanged(String user) {
        devices.setVfs(NIC, 2).settle();
        switch (user) {
            case "plugin" -> world.kubelet.ofOtherPlugins.put("intel.com/sriov", Set.of(VF_ADDRESS));
            case "pod" ->
                world.kubelet.assignments.add(new Assignment("default", "dpdk", "intel.com/sriov", VF_ADDRESS));
            default -> devices.simulator().bond(VF_ADDRESS, "data");
        }

        devices.simulator().setVf(VF_ADDRESS, MAC, true);
        world.run(Duration.ofMinutes(2));
        assertThat(settings()).isEqualTo("{}");

        setSettings("{\"1\": {\"trust\": false}}");
        assertThat(devices.simulator().vfsOf(NIC_ADDRESS).get(1).trusted()).isTrue();
    }

    // P12
    @Test
    void anAddressThatIsSetByHandIsAdoptedThoughTheVfsDriverHasMadeUpAnother() {
        devices.setVfs(NIC, 2).settle().passthrough.simulator().setVf(VF_ADDRESS, MAC, false);

        world.run(Duration.ofMinutes(2));

        assertThat(settings()).isEqualTo("{\"1\":{\"mac\":\"" + MAC + "\"}}");
    }

    @Test
    void vfsThatShareTheirNicsIommuGroupCanBeRemovedAgain() {
        devices.simulator().mergeGroups("0000:15:00.0", "0000:15:00.1");
        devices.reboot().settle();

        assertThat(devices.entry("node1-000015001").path("protected").asText()).contains("shares IOMMU group");
        assertThat(world.harvester.judge(SRIOVNetworkDevice.class, "node1-enp21s0", "spec: {numVFs: 0}"))
                .isEqualTo("admitted");
    }

    @Test
    void aNewSettingWaitsForTheVfsVm() {
        devices.setVfs(NIC, 2)
                .settle()
                .passthrough
                .claim(VF)
                .settle()
                .passthrough
                .startVm("router", VF);

        setSettings("{\"1\": {\"mac\": \"" + MAC + "\"}}");
        assertThat(world.journal).noneMatch(line -> line.contains(MAC));

        devices.stopVm("router").settle();
        assertThat(world.journal).anyMatch(line -> line.contains(MAC));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "null",
                "[]",
                "{\"a\": {}}",
                "{\"0\": null}",
                "{\"0\": {\"mac\": \"01:00:00:00:00:01; ls\"}}",
                "{\"0\": {\"trusted\": true}}"
            })
    void settingsThatCannotBeReadAreReportedAndKept(String text) {
        devices.setVfs(NIC, 2).settle();

        setSettings(text);

        assertThat(devices.state(NIC)).startsWith("InvalidSpec").contains("such as");
        assertThat(settings()).isEqualTo(text);
    }

    // P04
    @Test
    void anotherNicAtTheAddressGetsNoVfs() {
        devices.setVfs(NIC, 2)
                .settle()
                .passthrough
                .claim(VF)
                .settle()
                .passthrough
                .simulator()
                .renumber(NIC_ADDRESS, "x520");

        devices.reboot().settle();

        assertThat(devices.state(NIC)).startsWith("DeviceChanged").contains("It is now at 0000:06:00.0");
        assertThat(devices.state(VF)).startsWith("DeviceMissing");
        assertThat(vfCount()).isZero();
    }

    private void setSettings(String text) {
        ObjectNode patch = Patches.empty();
        Patches.annotations(patch).put(Keys.VF_SETTINGS_ANNOTATION, text);
        world.api.edit(SRIOVNetworkDevice.class, NIC, patch);
        world.settle();
    }

    private String settings() {
        return world.api
                .json(SRIOVNetworkDevice.class, NIC)
                .at("/metadata/annotations")
                .path(Keys.VF_SETTINGS_ANNOTATION)
                .asText();
    }

    private int vfCount() {
        return devices.simulator().vfsOf(NIC_ADDRESS).size();
    }
}

package io.harvesterhci.vgpu.lab.harvester.stock.webhook;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.lab.harvester.kube.Json;
import io.harvesterhci.vgpu.lab.harvester.kube.Kind;
import io.harvesterhci.vgpu.lab.harvester.stock.FakeCluster;
import io.harvesterhci.vgpu.lab.harvester.stock.common.Form;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PassthroughRulesTest {
    private final FakeCluster cluster = new FakeCluster();
    private final DeviceRules rules = new DeviceRules(Form.V1_8, cluster);

    @BeforeEach
    void listDevices() {
        cluster.add(Kind.NODE, "node1", "spec: {}");
        for (String name : List.of("video", "audio")) {
            cluster.add(
                    Kind.PCI_DEVICE,
                    name,
                    "status: {nodeName: node1, iommuGroup: '4', address: %1$s, resourceName: x/%1$s}".formatted(name));
        }
        cluster.add(Kind.CLAIM, "video", "spec: {nodeName: node1, userName: ada}");
        cluster.add(Kind.USB_DEVICE, "key", "status: {nodeName: node1, resourceName: x/key, enabled: true}");
    }

    @Test
    void aNicWithAClaimedVfCanBeRecutButNeitherDisabledNorDeleted() {
        assertThat(rules.updateNic(nic(2), nic(4))).isEmpty();
        assertThat(rules.updateNic(nic(2), nic(0))).contains("port has the claimed VF video");
        assertThat(rules.delete(nic(2), "admin")).isPresent();
    }

    @Test
    void aUsbClaimKeepsItsUserItsDeviceAndItsControllerAndAStoppedVmKeepsIt() {
        ObjectNode claim = cluster.add(
                Kind.USB_CLAIM, "key", "{spec: {userName: ada}, status: {nodeName: node1, pciAddress: audio}}");
        assertThat(rules.updateUsbClaim(claim, Kind.USB_CLAIM.named("key"))).isPresent();
        assertThat(rules.delete(cluster.get(Kind.USB_DEVICE, "key"), "admin")).isPresent();
        assertThat(rules.createClaim(Kind.CLAIM.named("audio"))).contains("audio is the controller of key");
        assertThat(rules.delete(claim, "admin")).isEmpty();

        assertThat(new VmRules(Form.V1_8, cluster).refusal(vm("{name: key, deviceName: x/key}")))
                .isEmpty();

        assertThat(rules.delete(claim, "admin")).contains("key is named by the VM desktop");
    }

    @Test
    void theRestOfAGroupIsClaimedForTheSameUserUnlessTheVmAlsoHasAUsbDevice() {
        Siblings siblings = new Siblings(cluster);
        assertThat(siblings.claim(vm("{name: video}, {name: key}"))).isEmpty();

        assertThat(siblings.claim(vm("{name: video}")).findValuesAsText("deviceName"))
                .containsExactly("x/audio");

        assertThat(Json.text(cluster.get(Kind.CLAIM, "audio"), "/spec/userName"))
                .isEqualTo("ada");
    }

    private ObjectNode nic(int count) {
        return cluster.add(
                Kind.NIC, "port", "{spec: {nodeName: node1, numVFs: " + count + "}, status: {vfPCIDevices: [video]}}");
    }

    private ObjectNode vm(String devices) {
        return cluster.add(
                Kind.VM, "desktop", "spec: {template: {spec: {domain: {devices: {hostDevices: [" + devices + "]}}}}}");
    }
}

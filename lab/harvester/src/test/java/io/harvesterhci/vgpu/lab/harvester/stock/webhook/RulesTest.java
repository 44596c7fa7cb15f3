package io.harvesterhci.vgpu.lab.harvester.stock.webhook;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.lab.harvester.kube.Json;
import io.harvesterhci.vgpu.lab.harvester.kube.Kind;
import io.harvesterhci.vgpu.lab.harvester.kube.View;
import io.harvesterhci.vgpu.lab.harvester.stock.common.DeviceList;
import io.harvesterhci.vgpu.lab.harvester.stock.common.Form;
import io.harvesterhci.vgpu.lab.harvester.stock.common.Names;
import io.harvesterhci.vgpu.lab.harvester.stock.vm.Allocation;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RulesTest {
    private final List<ObjectNode> objects = new ArrayList<>(List.of(Kind.NODE.named("node1")));
    private final View cluster =
            kind -> objects.stream().filter(object -> Kind.of(object) == kind).toList();

    @Test
    void aVgpuIsEnabledOnlyWithATypeThatItOffered() {
        DeviceRules rules = new DeviceRules(Form.V1_7, cluster);
        ObjectNode off = device(Kind.VGPU, "slot", "status: {availableTypes: {A: nvidia-1}}");

        assertThat(rules.updateVgpu(off, device(Kind.VGPU, "slot", "spec: {enabled: true, vGPUTypeName: A}")))
                .isEmpty();
        assertThat(rules.updateVgpu(off, device(Kind.VGPU, "slot", "spec: {enabled: true, vGPUTypeName: B}")))
                .isPresent();
        assertThat(rules.updateVgpu(off, device(Kind.VGPU, "slot", "spec: {enabled: true}")))
                .isPresent();
    }

    @ParameterizedTest
    @CsvSource({"V1_5_0, gpus", "V1_7, gpus", "V1_8, hostdevices"})
    void aVgpuInAnAnnotationKeepsItselfAndItsGpuEnabled(Form form, String list) {
        objects.add(annotated(vm("gpus: []"), "{\"" + list + "\":{\"nvidia.com/A\":[\"slot\"]}}"));
        DeviceRules rules = new DeviceRules(form, cluster);
        ObjectNode on = device(Kind.VGPU, "slot", "spec: {enabled: true}");

        assertThat(rules.updateVgpu(on, Kind.VGPU.named("slot"))).contains("slot is in use by the VM desktop");
        assertThat(rules.delete(on, "admin")).isPresent();
        assertThat(rules.updateGpu(
                        device(Kind.GPU, "gpu", "spec: {enabled: true}"),
                        device(Kind.GPU, "gpu", "status: {vGPUDevices: [slot]}")))
                .isPresent();
    }

    @Test
    void anEnabledGpuCanBeDeletedOnlyAfterItsNodeAndFrom17() {
        ObjectNode gpu = device(Kind.GPU, "gpu", "spec: {enabled: true}");
        assertThat(new DeviceRules(Form.V1_7, cluster).delete(gpu, "admin")).isPresent();

        objects.clear();

        assertThat(new DeviceRules(Form.V1_7, cluster).delete(gpu, "admin")).isEmpty();
        assertThat(new DeviceRules(Form.V1_5_0, cluster).delete(gpu, "admin")).isPresent();
    }

    @Test
    void onlyStockDeletesAClaimThatAVgpuOwns() {
        DeviceRules rules = new DeviceRules(Form.V1_8, cluster);
        ObjectNode claim = device(Kind.CLAIM, "slot", "metadata: {name: slot, ownerReferences: [{kind: VGPUDevice}]}");

        assertThat(rules.delete(claim, "admin")).isPresent();
        assertThat(rules.delete(claim, Names.ACCOUNT)).isEmpty();
    }

    @Test
    void aClaimNeedsAPciDeviceWithAGroupAndNoChildren() {
        objects.add(device(Kind.PCI_DEVICE, "gpu", "status: {iommuGroup: '1'}"));
        objects.add(Kind.PCI_DEVICE.named("ungrouped"));
        ObjectNode vf = device(Kind.PCI_DEVICE, "slot", "status: {iommuGroup: '2'}");
        vf.withObject("/metadata/labels").put(Names.PARENT_LABEL, "gpu");
        objects.add(vf);
        DeviceRules rules = new DeviceRules(Form.V1_8, cluster);

        assertThat(List.of("absent", "ungrouped", "gpu", "slot"))
                .filteredOn(name -> rules.createClaim(Kind.CLAIM.named(name)).isEmpty())
                .containsExactly("slot");
    }

    @Test
    void before18AGpuNeedsAConfiguredVgpu() {
        VmRules rules = new VmRules(Form.V1_7, cluster);
        ObjectNode vm = vm("gpus: [{name: a, deviceName: nvidia.com/A}]");
        assertThat(rules.refusal(vm)).isPresent();

        objects.add(device(Kind.VGPU, "slot", "status: {configureVGPUTypeName: A}"));

        assertThat(rules.refusal(vm)).isEmpty();
        assertThat(rules.patch(vm)).isEmpty();
    }

    @Test
    void from18GpusJoinTheHostDevicesAndLoseTheirOptions() {
        ObjectNode vm = vm("gpus: [{name: a, deviceName: x, tag: t}], hostDevices: [{name: b, deviceName: z}]");

        assertThat(new VmRules(Form.V1_8, cluster).patch(vm).at("/1/value"))
                .isEqualTo(Json.object().put("name", "a").put("deviceName", "x"));
    }

    @Test
    void theSecondOfTwoGpusIsRemovedAtAnIndexThatIsGoneByThen() {
        ObjectNode vm = vm("gpus: [{name: a, deviceName: x}, {name: b, deviceName: x}]");

        assertThat(new VmRules(Form.V1_8, cluster).patch(vm).findValuesAsText("path"))
                .map(path -> path.replace(DeviceList.IN_VM, ""))
                .containsExactly("/hostDevices", "/gpus/0", "/hostDevices/-", "/gpus/1", "/hostDevices/-");
    }

    @Test
    void hostDevicesNeedPciDevicesOnOneNode() {
        objects.add(device(Kind.PCI_DEVICE, "a", "status: {resourceName: x, nodeName: node1}"));
        objects.add(device(Kind.PCI_DEVICE, "b", "status: {resourceName: x, nodeName: node2}"));
        VmRules rules = new VmRules(Form.V1_8, cluster);

        assertThat(rules.refusal(vm("hostDevices: [{name: any, deviceName: x}]")))
                .isEmpty();
        assertThat(rules.refusal(vm("hostDevices: [{name: a, deviceName: z}]"))).isPresent();
        assertThat(rules.refusal(vm("hostDevices: [{name: a, deviceName: x}, {name: b, deviceName: x}]")))
                .isPresent();
    }

    @Test
    void devicesAreRenamedAfterThoseThatTheVmHad() {
        ObjectNode vm = annotated(
                vm("gpus: [{name: a, deviceName: x}, {name: b, deviceName: x}]"),
                "{\"gpus\":{\"x\":[\"slot1\",\"slot2\"]}}");

        Allocation.ofVm(vm).renameDevices(vm);

        assertThat(DeviceList.GPUS.ofVm(vm)).map(gpu -> Json.text(gpu, "/name")).containsExactly("slot1", "slot2");
    }

    private static ObjectNode device(Kind kind, String name, String yaml) {
        ObjectNode device = kind.named(name).setAll(Json.parse(yaml));
        device.withObject("/spec").put("nodeName", "node1");
        return device;
    }

    private static ObjectNode vm(String devices) {
        return Kind.VM
                .named("desktop")
                .setAll(Json.parse("spec: {template: {spec: {domain: {devices: {" + devices + "}}}}}"));
    }

    private static ObjectNode annotated(ObjectNode vm, String allocation) {
        vm.withObject("/metadata/annotations").put(Names.ALLOCATION, allocation);
        return vm;
    }
}

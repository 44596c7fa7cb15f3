package io.harvesterhci.vgpu.scenario;

import static io.harvesterhci.vgpu.scenario.World.NODE;
import static io.harvesterhci.vgpu.scenario.World.Q4;
import static io.harvesterhci.vgpu.scenario.World.Q8;
import static io.harvesterhci.vgpu.scenario.World.describe;
import static io.harvesterhci.vgpu.scenario.World.slot;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.core.gpu.naming.Names;
import io.harvesterhci.vgpu.deviceplugin.Assignment;
import io.harvesterhci.vgpu.deviceplugin.Device;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.kubevirt.v1.KubeVirt;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One hardware writer per node, and what the other expects to find. */
class BesideStockTest {
    private static final String ADA = "NVIDIA RTX5000-Ada-8Q";
    private static final String UPPER_CASE = "nvidia.com/NVIDIA_RTX5000-ADA-8Q";
    private static final String ELSEWHERE = "nodeSelector: {rack: b}";

    private World world = World.withGpuEnabled("a2");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                                       | ''                                      | Companion
            nodeSelector: {rack: a}                  | ''                                      | Companion
            nodeSelector: {rack: b}                  | ''                                      | Owner
            ''                                       | {key: gpu, effect: NoSchedule}          | Owner
            ''                                       | {key: gpu, effect: PreferNoSchedule}    | Companion
            '' | {key: node.kubernetes.io/not-ready, effect: NoSchedule} | Companion
            tolerations: [{operator: Exists}]        | {key: gpu, effect: NoSchedule}          | Companion
            'tolerations: [{key: gpu, value: other}]' | {key: gpu, value: a2, effect: NoSchedule} | Owner
            """)
    void theRoleFollowsWherePciDevicesIsDue(String podSpec, String taint, String role) {
        world.api.edit(Node.class, NODE, "{metadata: {labels: {rack: a}}, spec: {taints: [" + taint + "]}}");

        world.harvester.installPciDevices("v1.7.1", podSpec);

        assertThat(role()).isEqualTo(role);
    }

    @Test
    void aCompanionWritesNoHardwareNoStatusOfPciDevicesAndServesNothing() {
        world.ask(Q4, 0, 1).settle().startVm("desktop", Q4);
        world.harvester.installPciDevices("v1.7.1", "");
        List<String> journal = List.copyOf(world.journal);
        world.driver.queries.clear();
        world.api.writes.clear();

        world.disable(0, 1).ask(Q4, 2).run(Duration.ofMinutes(5));

        assertThat(List.copyOf(world.journal)).isEqualTo(journal);
        assertThat(world.driver.queries).isEmpty();
        assertThat(world.kubelet.resources).isEmpty();
        assertThat(world.api.writes)
                .allMatch(write -> write.matches("status VGPU(Node|Capacity) .*|create Event .*|patch VGPUDevice .*"));
        assertThat(describe(world.report().at("/conditions/0")))
                .startsWith(
                        "WaitingForStock: node1-000008004: Waiting for the node's pcidevices-controller pod to remove");
        assertThat(world.report().at("/vgpus/used").asInt()).isOne();
    }

    @Test
    void pciDevicesThatLandsInTheMiddleOfAPassStopsTheRestOfIt() {
        world.afterHardwareChange = line -> world.harvester.setPciDevicesPod(true);

        world.ask(Q4, 0, 1, 2).settle();

        assertThat(world.vgpus()).hasSize(1);
    }

    @Test
    void pciDevicesThatLandsWhileAGpuWaitsForTheDriversToolsStopsItsCommand() {
        world = new World("a2").settle();
        world.driver.beforeLookup = () -> {
            if (!world.driver.queries.isEmpty()) {
                world.harvester.setPciDevicesPod(true);
            }
        };

        world.enableGpu();

        assertThat(world.commands).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "t4, v1.7.1, has the interface mdev-pf",
        "a2, v1.8.1, has the interface mdev-vf",
        "a2, master-head, has the interface mdev-vf",
        "l40s, v0.4.3, has the interface vendor-vfio",
        "a100, v1.7.1, has MIG"
    })
    void whatPciDevicesWillMishandleIsSaidOnce(String model, String tag, String warning) {
        world = World.withGpuEnabled(model);

        world.harvester.installPciDevices(tag, "");
        world.settle().restartAgent();
        world.settle();

        assertThat(world.report().path("warnings")).singleElement().asString().contains(warning);
        assertThat(world.api.events)
                .filteredOn(event -> event.matches("Warning (SteppedBack|StockMishandles) .*"))
                .hasSize(2);
    }

    @Test
    void aFullGpusVgpusAreNamedFromPciDevicesStatus() {
        world = World.withGpuEnabled("l40s").ask("NVIDIA L40S-48Q", 0).settle();
        world.harvester.installPciDevices("v1.8.1", "");
        world.api.edit(VGPUDevice.class, slot(0), "metadata: {annotations: null}");

        world.restartAgent();

        assertThat(world.settle().report().at("/types/0/type").asText()).isEqualTo("NVIDIA L40S-48Q");
    }

    @Test
    void anUpperCaseNameStaysEvenWhenANewerPciDevicesPermitsTheOtherSpelling() {
        world = World.withGpuEnabled("rtx5000-ada");
        permit(UPPER_CASE);
        world.ask(ADA, 0).settle();
        assertThat(world.kubelet.resources).containsOnlyKeys(UPPER_CASE);
        assertThat(world.permitList().findValuesAsText("resourceName")).containsExactly(UPPER_CASE);

        permit(UPPER_CASE, Names.resource(ADA));
        world.reboot().ask(ADA, 1).settle();

        assertThat(world.kubelet.resources).containsOnlyKeys(UPPER_CASE);
        assertThat(world.kubelet.resources.get(UPPER_CASE).devices()).hasSize(2).allMatch(Device::healthy);
    }

    @Test
    void anOldEntryThatIsLeftOverRenamesNothing() {
        world = World.withGpuEnabled("rtx5000-ada");
        permit(UPPER_CASE, Names.resource(ADA));

        world.ask(ADA, 0).settle();

        assertThat(world.kubelet.resources).containsOnlyKeys(Names.resource(ADA));
    }

    @Test
    void aVgpuThatIsHeldUnderAnotherNameGoesToNoSecondVm() {
        world = World.withGpuEnabled("rtx5000-ada").ask(ADA, 0, 1).settle();

        world.kubelet.assignments.add(new Assignment("default", "older", UPPER_CASE, "0000:08:00.4"));

        assertThat(world.settle().kubelet.healthy(ADA)).containsExactly("0000:08:00.5");
    }

    @ParameterizedTest
    @CsvSource({"v1.7.1, 0", "v1.8.0-rc1, 1", "v1.10.0, 1"})
    void claimsAreKeptFromHarvester18(String tag, int count) {
        world.harvester.installPciDevices(tag, ELSEWHERE);

        assertThat(world.ask(Q4, 0).settle().api.store(PCIDeviceClaim.class).list())
                .hasSize(count);
    }

    @Test
    void aClaimFollowsARetypeOutlivesARebootAndGoesWithItsVgpu() {
        world.harvester.installPciDevices("v1.8.1", ELSEWHERE);
        world.ask(Q4, 0).settle().ask(Q8, 0).settle();
        assertThat(world.api
                        .json(PCIDevice.class, slot(0))
                        .at("/status/resourceName")
                        .asText())
                .isEqualTo(Names.resource(Q8));

        world.api.writes.removeIf("delete VGPUCapacity nvidia-a2-4q"::equals);
        world.reboot().settle();
        assertThat(world.api.writes).noneMatch(write -> write.startsWith("delete"));

        world.disable(0).settle();
        assertThat(world.api.writes)
                .filteredOn(write -> write.startsWith("delete PCI"))
                .containsExactly("delete PCIDeviceClaim " + slot(0), "delete PCIDevice " + slot(0));
    }

    @Test
    void pciDevicesIsLeftNoClaimForAnMdevWhichItWouldServeAsAPciFunction() {
        world.harvester.installPciDevices("v1.8.1", ELSEWHERE);
        world.ask(Q4, 0).settle();

        world.harvester.setPciDevicesPod(true);

        assertThat(world.settle().api.store(PCIDeviceClaim.class).list()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"neither", "GPU", "slot"})
    void aReportThatNamesAnotherNodesObjectsChangesNothing(String ownName) {
        world.harvester.installPciDevices("v1.8.1", ELSEWHERE);
        world.ask(Q4, 0).settle();
        String own = ownName.equals("GPU") ? World.GPU : slot(0);
        String report = world.report().toString().replace("NVIDIA_A2-4Q", "FORGED-1Q");
        if (!ownName.equals("neither")) {
            report = report.replace(own, own.replace("node1", "node0"));
        }
        world.api.writes.clear();

        world.api.edit(VGPUNode.class, "node0", "status: " + report);
        world.settle();

        assertThat(world.api.writes).noneMatch(write -> write.contains("PCIDevice"));
    }

    @Test
    void aClaimThatWasEditedIsPutRightAndTheDevicesOfFunctionsThatAreGoneAreDeleted() {
        world.harvester.installPciDevices("v1.8.1", ELSEWHERE);
        world.ask(Q4, 0).settle();
        world.api.edit(
                PCIDevice.class,
                slot(5),
                "{metadata: {labels: {%s: %s}}, status: {nodeName: node1}}".formatted(Keys.PARENT_LABEL, World.GPU));
        world.api.edit(PCIDeviceClaim.class, slot(0), "spec: {address: '0000:00:00.0'}");

        assertThat(world.settle()
                        .api
                        .json(PCIDeviceClaim.class, slot(0))
                        .at("/spec/address")
                        .asText())
                .isEqualTo("0000:08:00.4");
        assertThat(world.api.store(PCIDevice.class).list()).hasSize(2);

        world.setGpuEnabled(false);
        assertThat(world.settle().api.store(PCIDevice.class).list()).isEmpty();
    }

    /** F26. */
    @Test
    void onlyObjectsOfNoNodeAreClearedAwayAndNotAtOnce() {
        world.api.edit(VGPUDevice.class, "gone-000008004", "spec: {nodeName: gone, enabled: true}");
        world.api.edit(VGPUDevice.class, "nameless", "spec: {nodeName: nowhere}");
        world.api.edit(VGPUDevice.class, "joining-000008004", "spec: {nodeName: joining}");
        world.api.edit(VGPUDevice.class, slot(0), "spec: {nodeName: typo}");

        world.run(Duration.ofSeconds(2)).api.edit(Node.class, "joining", "{}");
        world.settle();

        assertThat(world.api.writes)
                .filteredOn(write -> write.startsWith("delete"))
                .containsExactly("delete VGPUDevice nameless");
        assertThat(world.api.store(VGPUNode.class).list())
                .map(Metadata::nameOf)
                .containsExactlyInAnyOrder(NODE, "gone");
    }

    private String role() {
        return world.settle().report().path("role").asText();
    }

    private void permit(String... resources) {
        String entries = Arrays.stream(resources)
                .map("{pciVendorSelector: '10de:26b2', resourceName: %s, externalResourceProvider: true}"::formatted)
                .collect(joining(", "));
        world.api.edit(
                KubeVirt.class,
                "kubevirt",
                "spec: {configuration: {permittedHostDevices: {pciHostDevices: [" + entries + "]}}}");
    }
}

package io.harvesterhci.vgpu.scenario;

import static io.harvesterhci.vgpu.scenario.FakeApiServer.yaml;
import static io.harvesterhci.vgpu.scenario.World.Q4;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.MigConfiguration;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.pcidevices.PciDevicesDaemonSet;
import io.harvesterhci.vgpu.lab.simulator.Fault;
import io.harvesterhci.vgpu.manager.admission.Admission;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What Harvester's controller would do wrong, from its other nodes, to a node of ours. */
class StockQuirksTest {
    private static final String DEVICES = "/spec/template/spec/domain/devices";
    private static final String TWO_GPUS = """
            kind: VirtualMachine
            spec: {template: {spec: {domain: {devices: {
              hostDevices: [{name: nic, deviceName: intel.com/nic}],
              gpus: [{name: a, deviceName: nvidia.com/NVIDIA_A2-4Q, tag: first, virtualGPUOptions: {display: {}}},
                     {name: b, deviceName: nvidia.com/NVIDIA_A2-4Q}]}}}}}
            """;

    private World world = World.withGpuEnabled("a2").ask(Q4, 0).settle();

    @Test
    void from18SeveralGpusAreMovedBeforeItsMutatorFailsOnThem() {
        takeOverFrom("v1.8.1");
        JsonNode moved = yaml("""
                hostDevices: [{name: nic, deviceName: intel.com/nic},
                  {name: a, deviceName: nvidia.com/NVIDIA_A2-4Q, tag: first},
                  {name: b, deviceName: nvidia.com/NVIDIA_A2-4Q}]
                """);

        Review created = Review.of(admission()::mutate, "kind: {kind: VirtualMachine}", null, yaml(TWO_GPUS));
        Review halted = Review.ofPatch(admission()::mutate, yaml(TWO_GPUS), "spec: {runStrategy: Halted}");

        assertThat(List.of(created, halted)).allSatisfy(review -> {
            assertThat(review.stored().at(DEVICES)).isEqualTo(moved);
            assertThat(review.verdict()).startsWith("admitted: Moved gpus to hostDevices");
        });
    }

    @Test
    void theyStayBefore18AndWhileItHasNoPods() {
        takeOverFrom("v1.7.1");
        assertThat(gpusAfterAnEdit()).hasSize(2);

        world.harvester.installPciDevices("v1.8.1", "");
        world.api.edit(DaemonSet.class, "harvester-pcidevices-controller", "status: {desiredNumberScheduled: 0}");
        assertThat(gpusAfterAnEdit()).hasSize(2);
    }

    @Test
    void noOtherPciDeviceKeepsTheIommuGroupOfAVgpu() {
        takeOverFrom("v1.8.1");
        world.ask(Q4, 1).settle();
        String group = groupOf(World.slot(0));
        String status = "status: {nodeName: %s, iommuGroup: '%s'}";
        world.api.edit(PCIDevice.class, "node1-000005000", status.formatted("node1", group));
        world.api.edit(PCIDevice.class, "node1-000006000", status.formatted("node1", "9999"));
        world.api.edit(Node.class, "node2", "metadata: {}");
        world.api.edit(PCIDevice.class, "node2-000005000", status.formatted("node2", group));
        // A vGPU that cannot come back for now keeps its claim, and the group that it had before the reboot.
        world.host.setFault(Fault.CREATE_FAILS, true);
        world.writeSysfs(
                "bus/mdev/devices/"
                        + world.api
                                .json(VGPUDevice.class, World.slot(1))
                                .at("/status/uuid")
                                .asText() + "/remove",
                "1");
        world.settle().api.edit(PCIDevice.class, World.slot(1), status.formatted("node1", group));

        world.settle();

        assertThat(world.api.store(PCIDevice.class).list())
                .map(Metadata::nameOf)
                .containsExactlyInAnyOrder(World.slot(0), World.slot(1), "node1-000006000", "node2-000005000");
        assertThat(groupOf(World.slot(0))).isEqualTo(group).isNotEmpty();
        assertThat(groupOf(World.slot(1))).isEmpty();
    }

    @Test
    void itMayNotDeleteALayoutOfOurNodeThatAsksForAnything() {
        world = World.withGpuEnabled("a100-small");
        takeOverFrom("v1.7.1");
        String pciDevices = "system:serviceaccount:harvester-system:harvester-pcidevices-controller";
        assertThat(deleteLayoutAs(pciDevices)).isEqualTo("admitted");

        world.layOut("2 3g.20gb").setGpuEnabled(false);
        world.settle();

        assertThat(deleteLayoutAs(pciDevices)).startsWith("refused 403: Node node1 belongs to harvester-vgpu");
        assertThat(deleteLayoutAs("admin")).isEqualTo("admitted");
    }

    @Test
    void aDeletedNodeOfOursKeepsItsObjectsFromItAndStillGoes() {
        takeOverFrom("v1.7.1");
        world.api.edit(
                Node.class,
                World.NODE,
                "metadata: {finalizers: [wrangler.cattle.io/node-remove],"
                        + " deletionTimestamp: '2030-01-01T00:00:00Z'}");

        assertThat(deleteAs(PciDevicesDaemonSet.ACCOUNT, SRIOVGPUDevice.class, World.GPU))
                .startsWith("refused");
        assertThat(deleteAs(PciDevicesDaemonSet.ACCOUNT, VGPUDevice.class, World.slot(0)))
                .startsWith("refused");
        assertThat(world.settle().api.json(Node.class, World.NODE).at("/metadata/finalizers"))
                .isEmpty();
    }

    @Test
    void aNodeIsNotHandedBackWhileAChangeOfLayoutWaitsForAVm() {
        String type = "GRID A100-3-20C";
        world = World.withGpuEnabled("a100-small")
                .layOut("2 3g.20gb")
                .settle()
                .ask(type, 0)
                .settle();
        takeOverFrom("v1.7.1");
        world.startVm("trainer", type);
        world.harvester.addVm("trainer", "Always", type);
        world.layOut("1 7g.40gb").settle();

        world.api.edit(Node.class, World.NODE, "metadata: {labels: {spare: 'yes'}}");

        assertThat(world.settle().report().path("role").asText()).isEqualTo("Owner");
        assertThat(world.api.events)
                .anyMatch(event -> event.matches("Warning HandBackBlocked .*MIG layout of " + World.GPU + ".*"));

        world.layOut("2 3g.20gb");
        assertThat(world.settle().report().path("role").asText()).isEqualTo("Companion");
    }

    @Test
    void itIsKeptOffALabelledNodeAlsoOnceOwnedNodesIsEmpty() {
        world.startVm("desktop", Q4);
        world.harvester.addVm("desktop", "Always", Q4);
        world.disable(0).settle();
        world.api.edit(Node.class, World.NODE, "metadata: {labels: {" + Keys.OWNED_LABEL + ": 'true'}}");
        world.harvester.installPciDevices("v1.7.1", "");
        JsonNode installed = world.api.json(DaemonSet.class, "harvester-pcidevices-controller");

        assertThat(Review.ofPatch(admission()::mutate, installed, "{}").stored().toString())
                .contains(Keys.OWNED_LABEL);
        assertThat(world.settle().report().path("role").asText()).isEqualTo("Owner");
    }

    @Test
    void itsDaemonSetIsLeftAloneWhileNoNodeIsOurs() {
        world.harvester.installPciDevices("v1.7.1", "");
        JsonNode installed = world.api.json(DaemonSet.class, "harvester-pcidevices-controller");

        assertThat(Review.ofPatch(admission()::mutate, installed, "{}").stored())
                .isEqualTo(installed);
    }

    private String deleteLayoutAs(String user) {
        return deleteAs(user, MigConfiguration.class, World.GPU);
    }

    private String deleteAs(String user, Class<?> kind, String name) {
        String fields = "{kind: {kind: %s}, userInfo: {username: '%s'}}".formatted(kind.getSimpleName(), user);
        return Review.of(admission()::validate, fields, world.api.json(kind, name), null)
                .verdict();
    }

    private String groupOf(String device) {
        return world.api.json(PCIDevice.class, device).at("/status/iommuGroup").asText();
    }

    private JsonNode gpusAfterAnEdit() {
        return Review.ofPatch(admission()::mutate, yaml(TWO_GPUS), "spec: {runStrategy: Halted}")
                .stored()
                .at(DEVICES + "/gpus");
    }

    private Admission admission() {
        return world.harvester.admission();
    }

    private void takeOverFrom(String tag) {
        world.harvester.installPciDevices(tag, "");
        world.harvester.own("!spare");
        assertThat(world.settle().report().path("role").asText()).isEqualTo("Owner");
    }
}

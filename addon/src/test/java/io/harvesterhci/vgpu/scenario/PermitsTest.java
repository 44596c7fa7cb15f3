package io.harvesterhci.vgpu.scenario;

import static io.harvesterhci.vgpu.scenario.FakeApiServer.yaml;
import static io.harvesterhci.vgpu.scenario.World.Q4;
import static io.harvesterhci.vgpu.scenario.World.Q8;
import static io.harvesterhci.vgpu.scenario.World.slot;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.apps.ControllerRevision;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.lab.simulator.NvidiaHost.DriverState;
import io.kubevirt.instancetype.v1beta1.VirtualMachineClusterInstancetype;
import io.kubevirt.instancetype.v1beta1.VirtualMachineInstancetype;
import io.kubevirt.v1.KubeVirt;
import io.kubevirt.v1.VirtualMachine;
import io.kubevirt.v1.VirtualMachineInstance;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PermitsTest {
    private static final String NIC = "{pciVendorSelector: '8086:1572', resourceName: intel.com/nic}";

    private final World world = World.withGpuEnabled("a2");

    @Test
    void anEditThatGetsInFirstIsNotLost() {
        setList("{}");
        world.api.beforeWrite = write -> {
            if (write.startsWith("patch KubeVirt")) {
                world.api.beforeWrite = later -> {};
                setList("{mediatedDevices: [{mdevNameSelector: other, resourceName: x/other}]}");
            }
        };

        assertThat(world.ask(Q4, 0).settle().permitted()).containsExactly("other", Q4);
    }

    @Test
    void theListIsNotCreatedOverVmsThatUseOtherDevices() {
        addVm("router", "intel.com/nic");
        addInstance("bare", "x/fpga", "Running");

        world.ask(Q4, 0).settle();

        assertThat(world.state(slot(0)))
                .startsWith("PermitBlocked")
                .contains("default/bare (x/fpga), default/router (intel.com/nic)");
        assertThat(world.permitList().isMissingNode()).isTrue();
        assertThat(world.api.events)
                .filteredOn(event -> event.startsWith("Warning PermitBlocked kubevirt"))
                .hasSize(1);

        setList("{pciHostDevices: [" + NIC + "]}");
        assertThat(world.settle().state(slot(0))).startsWith("Ready");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{name: shared}",
                "{name: own, kind: virtualmachineinstancetypes}",
                "{name: edited, revisionName: copy}"
            })
    void theListIsNotCreatedOverAStoppedVmWhoseInstancetypeHasADevice(String instancetype) {
        String spec = "spec: {hostDevices: [{name: a, deviceName: intel.com/nic}]}";
        world.api.edit(VirtualMachineClusterInstancetype.class, "shared", spec);
        world.api.edit(VirtualMachineClusterInstancetype.class, "edited", "spec: {}");
        world.api.edit(VirtualMachineInstancetype.class, "own", "{metadata: {namespace: default}, " + spec + "}");
        world.api.edit(ControllerRevision.class, "copy", "{metadata: {namespace: default}, data: {" + spec + "}}");
        world.api.edit(
                VirtualMachine.class,
                "router",
                "{metadata: {namespace: default}, spec: {instancetype: " + instancetype + "}}");

        assertThat(world.ask(Q4, 0).settle().state(slot(0)))
                .startsWith("PermitBlocked")
                .contains("default/router (intel.com/nic)");
    }

    @Test
    void theListWaitsWhileAnInstancetypeCannotBeReadAndNotForOneThatIsMissing() {
        world.api.edit(
                VirtualMachine.class, "router", "{metadata: {namespace: default}, spec: {instancetype: {name: none}}}");
        world.api.beforeRead = () -> {
            throw FakeApiServer.error(500);
        };
        assertThat(world.ask(Q4, 0).settle().permitList().isMissingNode()).isTrue();

        world.api.beforeRead = () -> {};

        assertThat(world.settle().permitted()).containsExactly(Q4);
    }

    @Test
    void aVmThatWaitsForAnotherOfOurTypesBlocksNothingButOneThatRunsOnItDoes() {
        addVm("waiting", "nvidia.com/NVIDIA_A2-8Q");
        addInstance("running", "nvidia.com/NVIDIA_A2-2Q", "Running");
        assertThat(world.ask(Q4, 0).settle().state(slot(0)))
                .contains("default/running")
                .doesNotContain("waiting");

        world.api.remove(VirtualMachineInstance.class, "running");

        assertThat(world.settle().state(slot(0))).startsWith("Ready");
    }

    @Test
    void aTypeThatVirtHandlerServesIsLeftToItUntilItsEntryIsChanged() {
        world.ask(Q4, 0).settle();
        String entry = "{mdevNameSelector: NVIDIA A2-4Q, resourceName: x/mine}";

        setList("{mediatedDevices: [" + entry + "]}");

        assertThat(world.settle().state(slot(0))).startsWith("PermitConflict").contains("x/mine");
        assertThat(world.kubelet.resources).isEmpty();
        assertThat(world.permitList().at("/mediatedDevices/0")).isEqualTo(yaml(entry));
    }

    @Test
    void aSilentNodesVgpusKeepTheirType() {
        world.api.edit(VGPUNode.class, "silent", """
                status: {gpus: [{address: '0000:08:00.0', pciId: '10de:25b6', interface: mdev-vf, slots: [
                  {address: '0000:08:00.4', vgpu: {type: NVIDIA A2-8Q, deviceId: x, resourceName: y}}]}]}
                """);
        assertThat(world.settle().permitted()).containsExactly(Q8);

        world.api.remove(VGPUNode.class, "silent");

        assertThat(world.settle().permitted()).isEmpty();
    }

    @Test
    void aRunningVmKeepsItsTypeWhateverTheAgentsSay() {
        world.ask(Q4, 0).settle();
        addInstance("desktop", "nvidia.com/NVIDIA_A2-4Q", "Running");
        assertThat(world.disable(0).settle().permitted()).containsExactly(Q4);

        addInstance("desktop", "nvidia.com/NVIDIA_A2-4Q", "Succeeded");

        assertThat(world.settle().permitted()).isEmpty();
    }

    @Test
    void aRebootDropsNoEntry() {
        world.ask(Q4, 0).settle().api.writes.clear();

        world.reboot();
        world.host.setDriver(DriverState.STOPPED);

        assertThat(world.settle().api.writes).noneMatch(write -> write.contains("KubeVirt"));
    }

    @Test
    void aMissingKubeVirtObjectIsNamed() {
        world.api.remove(KubeVirt.class, "kubevirt");

        assertThat(world.ask(Q4, 0).settle().state(slot(0)))
                .startsWith("NoKubeVirt")
                .contains("harvester-system/kubevirt");
    }

    private void setList(String list) {
        world.api.edit(KubeVirt.class, "kubevirt", "spec: {configuration: {permittedHostDevices: " + list + "}}");
    }

    private void addVm(String name, String resource) {
        world.api.edit(VirtualMachine.class, name, """
                metadata: {namespace: default}
                spec: {template: {spec: {domain: {devices: {hostDevices: [{deviceName: %s}]}}}}}
                """.formatted(resource));
    }

    private void addInstance(String name, String resource, String phase) {
        world.api.edit(VirtualMachineInstance.class, name, """
                metadata: {namespace: default}
                spec: {domain: {devices: {gpus: [{deviceName: %s}]}}}
                status: {phase: %s}
                """.formatted(resource, phase));
    }
}

package io.harvesterhci.vgpu.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.deviceplugin.Assignment;
import io.harvesterhci.vgpu.deviceplugin.Device;
import io.harvesterhci.vgpu.lab.faults.Dice;
import io.kubevirt.v1.KubeVirt;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** VMs that worked before the add-on came go on asking for the names that the permit list had. */
class AdministratorsNamesTest {
    private static final String T4 = "GRID T4-8Q";
    private static final String THEIRS = "nvidia.com/GRID_T4_8Q";

    private static World permitting(String model, String list, String selector, String resource) {
        World world = new World(model);
        String entry = "{%s, resourceName: %s, externalResourceProvider: true}".formatted(selector, resource);
        world.api.edit(
                KubeVirt.class,
                "kubevirt",
                "spec: {configuration: {permittedHostDevices: {%s: [%s]}}}".formatted(list, entry));
        return world.enableGpu();
    }

    private static World withT4() {
        return permitting("t4", "mediatedDevices", "mdevNameSelector: " + T4, THEIRS);
    }

    @ParameterizedTest
    @CsvSource({
        "t4, GRID T4-8Q, mediatedDevices, mdevNameSelector: GRID T4-8Q, nvidia.com/GRID_T4_8Q",
        "a2, NVIDIA A2-4Q, mediatedDevices, mdevNameSelector: NVIDIA_A2-4Q, example.com/desktop",
        "l40s, NVIDIA L40S-12Q, pciHostDevices, pciVendorSelector: 10DE:26B9, nvidia.com/NVIDIA_L40S_12Q"
    })
    void aTypeIsServedUnderThatNameAloneAlsoAfterAReboot(
            String model, String type, String list, String selector, String resource) {
        World world = permitting(model, list, selector, resource).ask(type, 0).settle();
        assertThat(world.kubelet.resources).containsOnlyKeys(resource);

        world.reboot().settle();

        assertThat(world.kubelet.resources.get(resource).devices())
                .extracting(Device::healthy)
                .containsExactly(true);
        assertThat(world.permitList().findValuesAsText("resourceName")).containsExactly(resource);
        assertThat(world.state(world.slotAt(0))).startsWith("Ready").contains(resource);
    }

    @Test
    void aNameThatDiffersByABreakBetweenDigitsIsAnotherTypes() {
        World world =
                permitting("l40s", "pciHostDevices", "pciVendorSelector: 10DE:26B9", "nvidia.com/NVIDIA_L40S-1-2Q");

        assertThat(world.ask("NVIDIA L40S-12Q", 0).settle().kubelet.resources)
                .containsOnlyKeys("nvidia.com/NVIDIA_L40S-12Q");
    }

    @Test
    void aVgpuIsKeptForAStartingPodThatAsksForThatName() {
        World world = withT4().ask(T4, 0).settle();
        world.api.edit(
                Pod.class,
                "launcher",
                "{metadata: {namespace: default}, spec: {containers: [{resources: {limits: {%s: '1'}}}]}}"
                        .formatted(THEIRS));

        assertThat(world.disable(0).settle().state(world.slotAt(0)))
                .startsWith("InUse")
                .contains("is starting");
    }

    @Test
    void aLostVgpuComesBackForThePodThatHasItUnderThatName() {
        World world = withT4().ask(T4, 0).settle();
        String id = world.vgpus().keySet().iterator().next();
        world.kubelet.assignments.add(new Assignment("default", "launcher", THEIRS, id));

        world.settle().host.removeAsOutsider(id);

        assertThat(world.settle().vgpus()).containsOnlyKeys(id);
    }

    @Test
    void aPoolMakesOneOnDemandUnderThatName() {
        World world = withT4();
        world.api.edit(VGPUPool.class, "p", "spec: {onDemand: {types: [T4-8Q]}}");
        world.api.edit(Node.class, World.NODE, "status: {allocatable: {pods: '110'}}");
        Crowd crowd = new Crowd(world.settle(), new Dice(1));

        crowd.start("desktop", THEIRS, false);
        IntStream.range(0, 20).forEach(second -> {
            crowd.advance();
            world.run(Duration.ofSeconds(1));
        });

        assertThat(world.kubelet.resources).containsOnlyKeys(THEIRS);
        assertThat(world.vgpus()).containsValue(T4);
    }
}

package io.harvesterhci.vgpu.scenario;

import static io.harvesterhci.vgpu.scenario.World.GPU;
import static io.harvesterhci.vgpu.scenario.World.GPU_ADDRESS;
import static io.harvesterhci.vgpu.scenario.World.Q4;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.lab.simulator.HostDevices;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A GPU moves between sharing and whole passthrough when it is idle, and its pool follows. */
class WholeGpuTest {
    private static final String TWO = "vgpus: [{type: A2-4Q, count: 2}]";

    private Pools pools;
    private World world;
    private Passthrough devices;

    @AfterEach
    void nothingWasTakenFromAVm() {
        assertThat(world.journal.violations()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a2-small   | vgpus: [{type: A2-4Q, count: 2}]
            l40s       | vgpus: [{type: L40S-4Q, count: 2}]
            t4         | vgpus: [{type: T4-4Q, count: 2}]
            a100-small | mode: MIG, vgpus: [{type: A100-3-20C, count: 2}]
            """)
    void aPoolGivesUpItsIdleGpuForAClaimAndTakesItAgainAfterTheRelease(String model, String spec) {
        start(spec, model);
        assertThat(judgeClaim()).startsWith("admitted: VGPUPool p removes the vGPUs");
        world.api.events.clear();

        devices.claim(GPU).settle();
        assertThat(devices.healthy("nvidia.com/" + GPU)).containsExactly(GPU_ADDRESS);
        assertThat(world.host.mode(GPU_ADDRESS)).doesNotContainIgnoringCase("mig");
        assertThat(pools.state("p")).isEqualTo("Ready: Every GPU that it selects is claimed for passthrough.");
        assertThat(needsDriver()).isFalse();
        assertThat(pools.eventsOf("p")).noneMatch(event -> event.startsWith("Warning"));

        devices.release(GPU).settle();
        assertThat(pools.types()).hasSize(2);
        assertThat(pools.state("p")).isEqualTo("Ready: Its GPU is as it asks.");
        assertThat(needsDriver()).isTrue();
    }

    @Test
    void aHeldVgpuKeepsTheGpuEvenFromAClaimThatGotPastAdmission() {
        start(TWO, "a2-small", "a2-small");
        String id = world.startVm(
                "desktop",
                Q4,
                world.api
                        .json(VGPUDevice.class, World.slot(0))
                        .at("/status/uuid")
                        .asText());
        world.harvester.addVm("desktop", "Always", Q4);
        world.settle();
        assertThat(judgeClaim()).startsWith("refused").endsWith("Stop VM default/desktop first.");

        devices.claim(GPU).settle();
        assertThat(world.vgpus()).hasSize(3).containsKey(id);
        assertThat(devices.simulator().passedThrough()).isEmpty();

        world.stopVm("desktop");
        world.settle();
        assertThat(devices.state(GPU)).startsWith("Ready");
        assertThat(pools.state("p")).isEqualTo("Ready: Its GPU is as it asks. Passthrough has 1 more that it selects.");
        assertThat(needsDriver()).isTrue();
    }

    @Test
    void aGpuThatAProgramOfTheHostHasOpenStaysOnItsDriverUntilThatHasEnded() {
        start(TWO, "t4");
        world.files.openGpus = Set.of(GPU_ADDRESS);

        devices.claim(GPU).settle();

        assertThat(devices.simulator().driverOf(GPU_ADDRESS)).isEqualTo("nvidia");
        assertThat(devices.simulator().overrideOf(GPU_ADDRESS)).isEmpty();
        assertThat(devices.state(GPU)).startsWith("BindFailed").contains("has the GPU open");

        world.files.openGpus = Set.of();
        assertThat(world.settle().passthrough.state(GPU)).startsWith("Ready");
    }

    @Test
    void aGpuWhoseClaimEndsBetweenItsLockAndItsUnbindIsUnlocked() {
        start(TWO, "t4");
        world.files.afterWrite = () -> {
            if (!world.files.lockedGpus.isEmpty()) {
                world.files.afterWrite = () -> {};
                devices.release(GPU);
                throw new World.Killed();
            }
        };

        devices.claim(GPU).settle();

        assertThat(devices.claimOf(GPU).isMissingNode()).isTrue();
        assertThat(world.files.lockedGpus).isEmpty();
    }

    @Test
    void whatWasEnabledByHandIsNotGivenUp() {
        start(TWO, "a2-small");
        world.ask(Q4, 2).settle();
        assertThat(judgeClaim()).startsWith("refused").contains("Disable VGPUDevice " + World.slot(2));

        devices.claim(GPU).settle();
        assertThat(world.vgpus()).hasSize(1);
        assertThat(devices.state(GPU)).startsWith("InUse").contains("Disable SRIOVGPUDevice");

        world.api.remove(VGPUPool.class, "p");
        devices.release(GPU).settle();
        assertThat(judgeClaim()).startsWith("refused").contains("Disable SRIOVGPUDevice");
    }

    @Test
    void aPoolsGpuThatSharesItsGroupWithTheSystemDiskIsRefused() {
        start(TWO, "a2-small");
        devices.simulator().mergeGroups(GPU_ADDRESS, HostDevices.SYSTEM_DISK);
        devices.reboot().settle();

        assertThat(judgeClaim()).startsWith("refused").contains("the disk sda");
    }

    @Test
    void aNodeThatIsChosenByTheDriverLabelStaysOursWhenItsLastGpuIsPassedThrough() {
        start(TWO, "a2-small");
        world.harvester.own(Keys.DRIVER_NEEDED_LABEL + "=true");
        world.settle().harvester.installPciDevices("v1.8.1", "");
        world.settle();

        devices.claim(GPU).settle();

        assertThat(world.report().path("role").asText()).isEqualTo("Owner");
        assertThat(world.api.events).noneMatch(event -> event.contains("HandBack"));
        assertThat(devices.state(GPU)).startsWith("Ready");
    }

    @Test
    void aWholeGpusResourceIsNotTakenForAMisspeltType() {
        start(TWO, "a2-small", "a2-small");
        JsonNode vm =
                FakeApiServer.yaml("spec: {domain: {devices: {gpus: [{name: a, deviceName: nvidia.com/A2_16GB}]}}}");
        assertThat(world.harvester.judge("VirtualMachineInstance", "ml", null, vm))
                .startsWith("refused");

        world.annotate(PCIDevice.class, GPU, Keys.OVERRIDE_RESOURCE_ANNOTATION, "nvidia.com/A2_16GB");

        assertThat(world.harvester.judge("VirtualMachineInstance", "ml", null, vm))
                .startsWith("admitted");
    }

    private void start(String spec, String... models) {
        pools = new Pools(models);
        world = pools.world;
        devices = world.passthrough;
        devices.switchOn().settle();
        pools.apply("p", spec).settle();
    }

    private String judgeClaim() {
        return world.harvester.judge(
                PCIDeviceClaim.class, GPU, "spec: {nodeName: node1, address: '" + GPU_ADDRESS + "'}");
    }

    private boolean needsDriver() {
        return world.api.json(Node.class, World.NODE).at("/metadata/labels").has(Keys.DRIVER_NEEDED_LABEL);
    }
}

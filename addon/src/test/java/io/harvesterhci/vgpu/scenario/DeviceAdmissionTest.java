package io.harvesterhci.vgpu.scenario;

import static io.harvesterhci.vgpu.scenario.World.GPU;
import static io.harvesterhci.vgpu.scenario.World.Q4;
import static io.harvesterhci.vgpu.scenario.World.Q8;
import static io.harvesterhci.vgpu.scenario.World.slot;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.MigConfiguration;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.kubevirt.MergePatch;
import io.kubevirt.v1.VirtualMachineInstance;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The webhook's verdicts on GPUs, slots and layouts, from what the agent really reports of the simulator. */
class DeviceAdmissionTest {
    private static final String ADMITTED = "admitted";

    private World world = World.withGpuEnabled("a2");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "a2-4q",
                "NVIDIA A2-4Q ",
                " NVIDIA  A2-4Q",
                "nvidia a2 4q",
                "NVIDIA_A2-4Q",
                "GRID A2-4Q",
                "nvidia.com/NVIDIA_A2-4Q",
                "NVIDIA\u00a0A2\u20134Q"
            })
    void aNearMissGetsTheRightSpelling(String type) {
        assertThat(ask(0, type)).startsWith("refused").contains("It is spelt \"NVIDIA A2-4Q\"");
    }

    @Test
    void aRefusalIsOneShortLineWhateverWasAsked() {
        assertThat(ask(0, "x\\n".repeat(100_000)))
                .startsWith("refused")
                .doesNotContain("\n")
                .hasSizeLessThan(1100)
                .endsWith("NVIDIA A2-16C.");
    }

    @Test
    void aBurstCannotOverfillAGpuBeforeTheAgentHasActed() {
        world.ask(Q4, 0, 1, 2);
        assertThat(ask(3, Q4)).isEqualTo(ADMITTED);
        assertThat(ask(3, Q8)).contains("does not fit");

        world.ask(Q4, 3);

        assertThat(ask(4, Q4)).contains("does not fit", "No type fits here now");
    }

    @Test
    void roomThatIsBeingMadeCounts() {
        world.ask(Q4, 0, 1).settle();
        assertThat(ask(0, Q8)).contains("does not fit", "MixedSize");

        world.disable(1);

        assertThat(ask(0, Q8)).isEqualTo(ADMITTED);
    }

    @Test
    void aModeThatIsOnItsWayCounts() {
        world.ask(Q4, 0).settle().setMode("MixedSize");

        assertThat(ask(1, Q8)).isEqualTo(ADMITTED);
        assertThat(ask(1, "NVIDIA A2-16Q")).contains("does not fit");
    }

    /** Whatever is admitted comes to exist, and whatever is refused the driver does not offer. */
    @ParameterizedTest
    @CsvSource({"a2, EqualSize", "a10, MixedSize", "l40s, EqualSize", "l40s, MixedSize", "t4, EqualSize"})
    void verdictsAgreeWithTheDriver(String model, String mode) {
        Random random = new Random(model.hashCode());
        world = World.withGpuEnabled(model).setMode(mode).settle();
        List<String> types = world.report()
                .at("/gpus/0/supportedTypes")
                .valueStream()
                .map(JsonNode::asText)
                .toList();
        int next = 0;
        for (int tries = 0; tries < 40; tries++) {
            String type = types.get(random.nextInt(types.size()));
            boolean offered = world.api
                    .json(VGPUDevice.class, world.slotAt(next))
                    .at("/status/availableTypes")
                    .has(type);
            assertThat(ask(next, type).equals(ADMITTED))
                    .as("%s beside %s", type, world.vgpus().values())
                    .isEqualTo(offered);
            if (offered && next < 6) {
                world.ask(type, next++).run(Duration.ofSeconds(3));
                assertThat(world.vgpus()).hasSize(next);
            }
        }
    }

    @Test
    void migTypesFollowTheLayoutThatIsAskedFor() {
        world = World.withGpuEnabled("a100");
        assertThat(ask(0, "GRID A100-3-20C")).contains("needs MIG mode");

        world.layOut("1 3g.20gb");

        assertThat(ask(0, "GRID A100-3-20C")).isEqualTo(ADMITTED);
        assertThat(ask(0, "GRID A100-1-5C")).contains("no free GPU instance", "These fit here: GRID A100-3-20C.");
        assertThat(ask(0, "GRID A100-4C")).contains("does not run in MIG mode");
        world.ask("GRID A100-3-20C", 0).settle();
        assertThat(ask(1, "GRID A100-3-20C")).contains("no free GPU instance");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a100 | {name: 7g.40gb, requested: 2}  | refused: The GPU cannot hold 2 x 7g.40gb
            a100 | {name: 9g.90gb, requested: 1}  | refused: The GPU has no profile "9g.90gb"
            a100 | {name: 1g.5gb, requested: -1}  | refused: spec.profileSpec requests -1
            a100 | {name: 1g.5gb, requested: 7}   | admitted
            a2   | {name: 1g.5gb, requested: 1}   | refused: GPU node1-000008000 or its driver has no MIG
            """)
    void layoutsAreSolvedFirst(String model, String request, String verdict) {
        world = World.withGpuEnabled(model);

        assertThat(world.harvester.judge(
                        MigConfiguration.class,
                        GPU,
                        "spec: {nodeName: node1, gpuAddress: '0000:08:00.0', enabled: true, profileSpec: [" + request
                                + "]}"))
                .startsWith(verdict);
    }

    @ParameterizedTest
    @CsvSource({
        "mixed-size, admitted",
        "Mixed, refused: There is no mode",
        "MIG, refused: GPU node1-000008000 or its driver has no MIG mode"
    })
    void modesAreChecked(String mode, String verdict) {
        assertThat(world.harvester.judge(
                        SRIOVGPUDevice.class,
                        GPU,
                        "metadata: {annotations: {%s: %s}}".formatted(Keys.MODE_ANNOTATION, mode)))
                .startsWith(verdict);
    }

    @Test
    void whatCannotBeCheckedNowIsAdmittedWithAWarning() {
        world.driver.reachable = false;
        world.reboot().settle();

        assertThat(ask(0, Q4)).startsWith("admitted: The types of GPU node1-000008000 are not known now");
    }

    @Test
    void theOverrideLetsAChangeWaitOnlyWhereWeAreTheOnesWhoWouldMakeIt() {
        hold();
        assertThat(disable()).startsWith("refused").contains("VM default/desktop", Keys.WHEN_IDLE_ANNOTATION);
        world.annotate(VGPUDevice.class, slot(0), Keys.WHEN_IDLE_ANNOTATION, "true");
        assertThat(disable()).startsWith("admitted").contains("waits until it is idle");

        world.harvester.installPciDevices("v1.7.1", "");
        world.settle();

        assertThat(disable()).startsWith("refused").doesNotContain(Keys.WHEN_IDLE_ANNOTATION);
    }

    @Test
    void aHeldVgpuIsGuardedWhicheverGpuItsObjectNames() {
        hold();

        assertThat(world.harvester.judge(
                        VGPUDevice.class, slot(0), "spec: {enabled: false, parentGPUDeviceAddress: '0000:18:00.0'}"))
                .startsWith("refused");
    }

    @Test
    void aChangeOfModeUnderAVmIsSaidToWait() {
        hold();

        assertThat(world.harvester.judge(
                        SRIOVGPUDevice.class,
                        GPU,
                        "metadata: {annotations: {%s: MixedSize}}".formatted(Keys.MODE_ANNOTATION)))
                .startsWith("admitted: GPU node1-000008000 is in use by VM default/desktop")
                .endsWith("waits until that vGPU is idle.");
    }

    @Test
    void anEditThatWaitsForAVmCanBeUndone() {
        hold();
        world.ask(Q8, 0).settle();

        assertThat(ask(0, Q4)).isEqualTo(ADMITTED);
    }

    @Test
    void aDeadNodesLastReportProtectsNoVmThatHasEnded() {
        hold();

        world.api.edit(VirtualMachineInstance.class, "desktop", "status: {phase: Failed}");

        assertThat(disable()).isEqualTo(ADMITTED);
    }

    @Test
    void deletesPassOnceTheNodeIsGone() {
        hold();
        assertThat(world.harvester.judge(SRIOVGPUDevice.class, GPU, null)).startsWith("refused");

        world.api.remove(Node.class, World.NODE);

        assertThat(world.harvester.judge(SRIOVGPUDevice.class, GPU, null)).isEqualTo(ADMITTED);
        assertThat(world.harvester.judge(VGPUDevice.class, slot(0), null)).isEqualTo(ADMITTED);
    }

    /** F25. */
    @Test
    void aClaimOnOneVirtualFunctionKeepsVgpusOffTheWholeGpu() {
        world.api.edit(PCIDeviceClaim.class, slot(7), "spec: {nodeName: node1, address: '0000:08:01.3'}");

        assertThat(ask(0, Q4)).startsWith("refused").contains("deleting PCIDeviceClaim " + slot(7));
    }

    @ParameterizedTest
    @CsvSource({
        "harvester-vgpu, enabled: false, false, refused: Cannot switch",
        "harvester-vgpu, enabled: false, true, admitted: vGPUs are in use by VM default/desktop",
        "harvester-vgpu, version: next, false, admitted",
        "nvidia-driver-runtime, enabled: false, false, refused: Cannot switch",
        "nvidia-driver-runtime, version: next, false, admitted: vGPUs are in use by VM default/desktop"
    })
    void addOnsStayOnUnderVms(String chart, String edit, String override, String verdict) {
        String patch = "{spec: {%s}, metadata: {annotations: {%s: '%s'}}}"
                .formatted(edit, Keys.FORCE_DISABLE_ANNOTATION, override);
        hold();
        ObjectNode before = (ObjectNode) FakeApiServer.yaml("spec: {enabled: true, chart: " + chart + "}");
        ObjectNode after = before.deepCopy();
        MergePatch.apply(after, FakeApiServer.yaml(patch));

        assertThat(world.harvester.judge("Addon", chart, before, after)).startsWith(verdict);
    }

    private void hold() {
        world.ask(Q4, 0).settle().startVm("desktop", Q4);
        world.harvester.addVm("desktop", "Always", Q4);
        world.settle();
    }

    private String ask(int slot, String type) {
        return world.harvester.judge(
                VGPUDevice.class, world.slotAt(slot), "spec: {enabled: true, vGPUTypeName: \"" + type + "\"}");
    }

    private String disable() {
        return world.harvester.judge(VGPUDevice.class, slot(0), "spec: {enabled: false}");
    }
}

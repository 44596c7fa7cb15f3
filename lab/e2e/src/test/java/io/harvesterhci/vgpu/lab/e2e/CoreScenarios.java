package io.harvesterhci.vgpu.lab.e2e;

import static io.harvesterhci.vgpu.lab.e2e.Lab.SYSTEM;
import static io.harvesterhci.vgpu.lab.e2e.Lab.ctl;
import static io.harvesterhci.vgpu.lab.e2e.Lab.eventually;
import static io.harvesterhci.vgpu.lab.e2e.Lab.get;
import static io.harvesterhci.vgpu.lab.e2e.Lab.json;
import static io.harvesterhci.vgpu.lab.e2e.Lab.kubectl;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The promises that must hold under our schemas and under Harvester's. */
abstract class CoreScenarios extends SharedLab {
    @BeforeEach
    void enableGpu() {
        node.enableGpu();
    }

    @Test
    void aVmGetsExactlyItsVgpus() {
        JsonNode offered = get("vgpudevice", node.slot(15)).at("/status/availableTypes");
        assertThat(offered).hasSize(15);
        assertThat(offered.path(Q4).asText()).isEqualTo("nvidia-746");

        node.provide(3, Q4);
        Vm vm = Vm.start("two-gpus", Q4, Q4);

        assertThat(permitList()).isEqualTo(json("{'mediatedDevices': [" + permitFor(Q4) + "]}"));
        List<String> ids = List.of(vm.deviceId().split(","));
        assertThat(node.vgpus()).hasSize(3).containsKeys(ids.get(0), ids.get(1));
        assertThat(vm.deviceVariables())
                .containsExactly("MDEV_PCI_RESOURCE_NVIDIA_COM_NVIDIA_A2-4Q=" + ids.get(0) + "," + ids.get(1));
        assertThat(vm.exec("ls", "/dev/vfio"))
                .containsExactlyInAnyOrder("vfio", groupOf(ids.get(0)), groupOf(ids.get(1)));
        JsonNode status = get("vgpudevice", node.slot(0)).path("status");
        assertThat(status.path("vGPUStatus").asText()).isEqualTo("vGPUConfigured");
        assertThat(node.vgpus())
                .containsEntry(
                        status.path("uuid").asText(),
                        status.path("configureVGPUTypeName").asText());
        eventually(() -> assertThat(node.report().at("/types/0/numaNodes"))
                .isEqualTo(json("[{'numaNode': 0, 'vgpus': {'total': 3, 'used': 2, 'free': 1}}]")));
    }

    @Test
    void aRebootBringsTheSameVgpusAndTheVmBackWhileTheManagerIsDown() {
        node.provide(2, Q4);
        Vm vm = Vm.start("rebooted", Q4);
        Map<String, String> before = node.vgpus();
        scaleManager(0);

        node.rebootUnder(vm);

        assertThat(node.vgpus()).isEqualTo(before).containsKey(vm.deviceId());
        assertThat(node.changesSinceBoot()).containsExactly("sriov-manage -e", "create", "create");
    }

    @Test
    void kubeletRestartsCostNoVmAndNoCapacity() {
        node.provide(2, Q4);
        Vm running = Vm.start("before-kubelet", Q4);
        String instance = running.runningInstance();

        for (int restart = 0; restart < 2; restart++) {
            long before = registrations();
            ctl("restart-kubelet", node.name());
            eventually(() -> assertThat(registrations()).isGreaterThan(before));
        }

        node.awaitAllocatable(Q4, 2);
        assertThat(Vm.start("after-kubelet", Q4).deviceId()).isNotEqualTo(running.deviceId());
        assertThat(running.runningInstance()).isEqualTo(instance);
    }

    @Test
    void anAgentRestartUnderARunningVmTouchesNoHardware() {
        node.provide(2, Q4);
        Vm running = Vm.start("before-agent", Q4);
        String instance = running.runningInstance();
        List<String> journal = node.journal();

        node.restartAgent();

        node.awaitAllocatable(Q4, 2);
        assertThat(node.journal()).isEqualTo(journal);
        assertThat(Vm.start("after-agent", Q4).deviceId()).isNotEqualTo(running.deviceId());
        assertThat(running.runningInstance()).isEqualTo(instance);
    }

    /** F03, with no webhook to refuse it. */
    @Test
    void disablingThreeHeldVgpusOfFourWhileTheManagerIsDownStopsNoVmAndAFourthStillStarts() {
        node.provide(4, Q4);
        List<Vm> vms =
                Stream.of("one", "two", "three").map(name -> Vm.start(name, Q4)).toList();
        List<String> instances = vms.stream().map(Vm::runningInstance).toList();
        Map<Vm, String> slots = vms.stream().collect(toMap(vm -> vm, vm -> node.slotWith(vm.deviceId())));
        scaleManager(0);

        slots.values().forEach(node::disable);

        slots.forEach((vm, slot) -> {
            assertThat(node.awaitReason(slot, "InUse")).contains("VM default/" + vm.name());
            eventually(() -> assertThat(eventsOf(slot))
                    .anyMatch(event -> event.matches("Warning InUse: .*default/" + vm.name() + ".*")));
        });
        Vm fourth = Vm.start("four", Q4);
        assertThat(vms.stream().map(Vm::runningInstance)).isEqualTo(instances);
        assertThat(node.vgpus()).hasSize(4);

        vms.forEach(Vm::delete);

        eventually(() -> assertThat(node.vgpus()).containsOnlyKeys(fourth.deviceId()));
        node.awaitAllocatable(Q4, 1);
    }

    @Test
    void aRetypeWaitsForTheVmAndThenSwapsVgpuPermitAndResource() {
        node.provide(1, Q4);
        Vm vm = Vm.start("retyped", Q4);

        kubectl("annotate", "vgpudevice/" + node.slot(0), WHEN_IDLE + "=true");
        node.ask(0, Q8);
        assertThat(node.awaitReason(node.slot(0), "InUse")).contains("VM default/retyped");
        assertThat(node.vgpus()).containsExactly(Map.entry(vm.deviceId(), Q4));
        vm.delete();

        node.awaitAllocatable(Q8, 1);
        node.awaitAllocatable(Q4, 0);
        assertThat(node.vgpus().values()).containsExactly(Q8);
        eventually(() -> assertThat(permitList()).isEqualTo(json("{'mediatedDevices': [" + permitFor(Q8) + "]}")));
    }

    @Test
    void disablingTheGpuWaitsForItsVmAndThenUndoesEverything() {
        node.provide(1, Q4);
        Vm vm = Vm.start("last", Q4);

        kubectl("annotate", "sriovgpudevice/" + node.gpu(), WHEN_IDLE + "=true");
        node.setGpuEnabled(false);
        assertThat(node.awaitReason(node.gpu(), "InUse")).contains("VM default/last");
        assertThat(node.vfCount()).isEqualTo(16);
        vm.delete();

        node.awaitReason(node.gpu(), "Disabled");
        assertThat(node.vfCount()).isZero();
        eventually(() -> assertThat(get("vgpudevices").path("items")).isEmpty());
        eventually(() -> assertThat(permitList().isMissingNode()).isTrue());
    }

    @Test
    void writesNothingOnceEverythingIsAsAsked() {
        node.provide(1, Q4);
        awaitQuiet();
    }

    private long registrations() {
        return kubectl("logs", SYSTEM, node.agent())
                .lines()
                .filter(line -> line.contains("Registered nvidia.com/"))
                .count();
    }

    private String groupOf(String deviceId) {
        String target =
                Lab.onNode(node.name(), "readlink", GpuNode.SYSFS + "/bus/mdev/devices/" + deviceId + "/iommu_group");
        return Path.of(target.strip()).getFileName().toString();
    }
}

package io.harvesterhci.vgpu.lab.e2e;

import static io.harvesterhci.vgpu.lab.e2e.Lab.SYSTEM;
import static io.harvesterhci.vgpu.lab.e2e.Lab.eventually;
import static io.harvesterhci.vgpu.lab.e2e.Lab.get;
import static io.harvesterhci.vgpu.lab.e2e.Lab.json;
import static io.harvesterhci.vgpu.lab.e2e.Lab.kubectl;
import static io.harvesterhci.vgpu.lab.e2e.Lab.patch;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Every kind of card and mode, in one cluster. Rescans are rare here, so whatever is noticed came by an event. */
@Tag("release")
class HardwareIT extends SharedLab {
    private static final String Q12 = "NVIDIA L40S-12Q";
    private static final String MODE = "vgpu.harvesterhci.io/mode";

    private final GpuNode l40s = node;
    private final GpuNode t4 = new GpuNode("node1", 1);
    private final GpuNode a100 = new GpuNode("node2", 0);
    private final GpuNode a10 = new GpuNode("node2", 1);

    @Override
    List<String> lab() {
        // After a reboot, one GPU's commands must have time to run into another's script.
        return List.of("--script-time", "4s", "node1=l40s,t4", "node2=a100,a10", "--set", "agent.rescanInterval=30m");
    }

    @Override
    List<GpuNode> gpuNodes() {
        return List.of(l40s, a100);
    }

    @Test
    void vmsOnAFullL40sAndOnAT4RunThroughARebootAndOneThatStaysOffIsToldWhy() {
        String half = "NVIDIA L40S-24Q";
        l40s.enableGpu();
        t4.enableGpu();
        t4.ask(t4.gpu() + "-03", "GRID T4-4Q");
        t4.ask(t4.gpu() + "-02", "GRID T4-4A");
        l40s.provide(2, half);
        t4.awaitAllocatable("GRID T4-4Q", 1);
        t4.awaitAllocatable("GRID T4-4A", 1);
        l40s.restartAgent();

        Vm modern = Vm.start("on-l40s", half, half);
        Vm older = Vm.create("on-t4", "RerunOnFailure", "gpus", GpuNode.resourceOf("GRID T4-4Q"));
        Vm once = Vm.create("once", "Once", "gpus", GpuNode.resourceOf("GRID T4-4A"));
        eventually(() -> assertThat(get("vm").findValues("vgpu.harvesterhci.io/last-boot"))
                .hasSize(2));
        Map<String, String> before = node.vgpus();
        node.rebootUnder(modern, older);

        assertThat(node.vgpus()).isEqualTo(before);
        assertThat(modern.deviceVariables())
                .containsExactly("PCI_RESOURCE_NVIDIA_COM_NVIDIA_L40S-24Q=0000:08:00.4,0000:08:00.5");
        assertThat(get("vgpudevice", t4.gpu() + "-03").at("/status/uuid").asText())
                .isEqualTo(older.deviceId());
        assertThat(permitList().path("mediatedDevices"))
                .containsExactlyInAnyOrder(json(permitFor("GRID T4-4Q")), json(permitFor("GRID T4-4A")));
        assertThat(permitList().path("pciHostDevices"))
                .containsExactly(json("{'pciVendorSelector': '10de:26b9',"
                        + " 'resourceName': 'nvidia.com/NVIDIA_L40S-24Q', 'externalResourceProvider': true}"));
        assertThat(l40s.changesSinceBoot()).containsExactly("sriov-manage -e", "create", "create");
        assertThat(t4.changesSinceBoot()).containsExactly("create", "create");
        eventually(() -> assertThat(eventsOf("once"))
                .anyMatch(event -> event.startsWith(
                        "Warning StoppedByReboot: Node node1 has rebooted, and the run strategy Once")));
        assertThat(eventsOf("on-t4")).noneMatch(event -> event.contains("StoppedByReboot"));
        assertThat(once.allocation().isMissingNode()).isTrue();
        eventually(
                () -> assertThat(l40s.entry(l40s.gpu()).path("reason").asText()).isEqualTo("CardFull"));
    }

    /** F05, F21 and F22, and F02: the reboot is also an upgrade to a kernel without mdev. */
    @Test
    void vmsOnAMigInstanceAndOfTwoSizesRunThroughARebootIntoAnotherInterface() {
        String large = "GRID A100-3-20C";
        a100.sim("quirk", "mig-mode-is-lost-at-reboot", "on");
        a100.enableGpu();
        layOut("{'name': 'MIG 1g.5gb', 'requested': 2}, {'id': 14, 'requested': 1}, {'id': 9, 'requested': 1}");
        a100.provide(1, large);
        Vm vm = Vm.start("on-mig", large);
        String instance = vm.runningInstance();

        layOut("{'id': 14, 'requested': 2}, {'id': 9, 'requested': 1}");
        assertThat(vm.runningInstance()).isEqualTo(instance);
        kubectl("annotate", "sriovgpudevice/" + a10.gpu(), MODE + "=MixedSize");
        a10.enableGpu();
        a10.ask(0, "NVIDIA A10-4Q");
        a10.ask(1, "NVIDIA A10-12Q");
        Stream.of(0, 1).forEach(slot -> a10.awaitReason(a10.slot(slot), "Ready"));
        Vm small = Vm.start("small", "NVIDIA A10-4Q");
        Vm medium = Vm.start("medium", "NVIDIA A10-12Q");
        assertThat(medium.deviceVariables()).singleElement().asString().startsWith("MDEV_PCI_RESOURCE_");

        a10.sim("kernel", "vendor-vfio");
        a100.rebootUnder(vm, small, medium);

        assertThat(a100.sim("instances", a100.address()).lines())
                .containsExactly("2g.10gb@0", "2g.10gb@2", "3g.20gb@4");
        assertThat(a100.changesSinceBoot())
                .containsExactly(
                        "nvidia-smi -mig 1",
                        "sriov-manage -e",
                        "nvidia-smi mig -cgi 9:4 -C",
                        "nvidia-smi mig -cgi 14:0 -C",
                        "nvidia-smi mig -cgi 14:2 -C",
                        "create");
        assertThat(medium.deviceVariables()).containsExactly("PCI_RESOURCE_NVIDIA_COM_NVIDIA_A10-12Q=0000:18:00.5");
        assertThat(a10.changesSinceBoot())
                .containsExactly("sriov-manage -e", "nvidia-smi vgpu -shm 1", "create", "create");
        eventually(() -> assertThat(permitList().fieldNames()).toIterable().containsExactly("pciHostDevices"));
    }

    /** F18. */
    @Test
    void theKernelsEventsAndLogDriveHealthInBothDirections() {
        l40s.enableGpu();
        l40s.provide(2, Q12);

        Map<String, String> before = l40s.vgpus();
        l40s.sim("unplug", l40s.address());
        l40s.awaitAllocatable(Q12, 0);
        l40s.awaitReason(l40s.gpu(), "GPUMissing");
        assertThat(l40s.amount("capacity", Q12)).isEqualTo(2);
        l40s.sim("plug", l40s.address());
        l40s.awaitAllocatable(Q12, 2);
        assertThat(l40s.vgpus()).isEqualTo(before);

        l40s.sim("xid", l40s.address(), "48");
        l40s.awaitAllocatable(Q12, 0);
        String advice = l40s.awaitReason(l40s.gpu(), "FatalXID");
        kubectl("annotate", "sriovgpudevice/" + l40s.gpu(), advice.replaceAll(".* with (\\S+)\\.$", "$1"));
        l40s.awaitAllocatable(Q12, 2);

        kubectl("annotate", "vgpudevice/" + l40s.slot(0), "vgpu.harvesterhci.io/out-of-service=wedged");
        l40s.awaitAllocatable(Q12, 1);
        assertThat(Vm.start("beside-a-bad-slot", Q12).deviceId()).isEqualTo("0000:08:00.5");
        kubectl("annotate", "vgpudevice/" + l40s.slot(0), "vgpu.harvesterhci.io/out-of-service-");
        assertThat(kubectl("logs", SYSTEM, l40s.agent())).contains("Listening to the kernel's device events");
    }

    private void layOut(String profiles) {
        patch("migconfiguration/" + a100.gpu(), "{'spec': {'enabled': true, 'profileSpec': [" + profiles + "]}}");
        kubectl("wait", "migconfiguration/" + a100.gpu(), "--for=condition=Ready", "--timeout=3m");
    }
}

package io.harvesterhci.vgpu.lab.e2e;

import static io.harvesterhci.vgpu.lab.e2e.Attempt.toDisable;
import static io.harvesterhci.vgpu.lab.e2e.Lab.SYSTEM;
import static io.harvesterhci.vgpu.lab.e2e.Lab.apply;
import static io.harvesterhci.vgpu.lab.e2e.Lab.ctl;
import static io.harvesterhci.vgpu.lab.e2e.Lab.eventually;
import static io.harvesterhci.vgpu.lab.e2e.Lab.get;
import static io.harvesterhci.vgpu.lab.e2e.Lab.json;
import static io.harvesterhci.vgpu.lab.e2e.Lab.kubectl;
import static io.harvesterhci.vgpu.lab.e2e.Lab.patch;
import static io.harvesterhci.vgpu.lab.e2e.SharedLab.Q4;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What takes the real garbage collector, kubelet, container runtime or election to show that the add-on recovers. */
abstract class RecoveryScenarios extends SharedLab {
    private static final String DRIVER = "app=nvidia-driver-daemonset";
    private static final String KINDS = "vgpudevices,sriovgpudevices";

    @BeforeEach
    void enableGpu() {
        node.enableGpu();
    }

    @Test
    void aNodeThatRegistersAgainKeepsItsObjectsItsDriverAndItsVm() {
        node.provide(2, Q4);
        Vm vm = Vm.start("desktop", Q4);
        List<String> before = uids();
        String instance = vm.runningInstance();

        registerAgain();

        node.awaitAllocatable(Q4, 2);
        awaitQuiet();
        assertThat(uids()).isEqualTo(before);
        assertThat(vm.runningInstance()).isEqualTo(instance);
    }

    /** F16. */
    @Test
    void restartsOfKubeletAndAgentCostNoVmAndNoCapacity() {
        node.provide(3, Q4);
        Vm running = Vm.start("before", Q4);
        String instance = running.runningInstance();

        for (int restart = 0; restart < 2; restart++) {
            long before = registrations();
            ctl("restart-kubelet", node.name());
            eventually(() -> assertThat(registrations()).isGreaterThan(before));
        }
        node.awaitAllocatable(Q4, 3);
        Vm second = Vm.start("after-kubelet", Q4);
        List<String> journal = node.journal();
        node.restartAgent();
        node.awaitAllocatable(Q4, 3);

        assertThat(node.journal()).isEqualTo(journal);
        assertThat(Stream.of(running, second, Vm.start("after-agent", Q4)).map(Vm::deviceId))
                .doesNotHaveDuplicates();
        assertThat(running.runningInstance()).isEqualTo(instance);
    }

    /** F03, with no webhook to refuse it. */
    @Test
    void disablingThreeHeldVgpusOfFourWhileTheManagerIsDownStopsNoVmAndAFourthStillStarts() {
        node.provide(4, Q4);
        List<Vm> vms = Stream.of("one", "two", "three")
                .map(name -> Vm.create(name, "Always", "gpus", GpuNode.resourceOf(Q4)))
                .toList();
        vms.forEach(vm -> eventually(vm::runningInstance));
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
    void kubectlCanWaitForAndShowTheState() {
        node.ask(0, Q4);
        kubectl("wait", "vgpudevice/" + node.slot(0), "--for=condition=Ready", "--timeout=3m");
        scaleManager(0);
        node.ask(1, "a2-4q");
        node.awaitReason(node.slot(1), "UnknownType");

        assertThat(table("sriovgpudevices"))
                .contains(
                        "NAME NODE ADDRESS ENABLED READY REASON AGE",
                        "node1-000008000 node1 0000:08:00.0 true True Ready");
        eventually(() -> assertThat(table("vgpudevices"))
                .contains(
                        "NAME NODE ADDRESS ENABLED TYPE READY REASON AGE",
                        "node1-000008004 node1 0000:08:00.4 true NVIDIA A2-4Q True Ready",
                        "node1-000008005 node1 0000:08:00.5 true False UnknownType"));
        eventually(() -> assertThat(table("vgpunodes"))
                .contains("NAME GPUS VGPUS USED FREE READY REASON AGE", "node1 1 1 0 1 False UnknownType"));
    }

    @Test
    void anExportWhoseObjectsBelongToAnEarlierNodeIsRestoredInOneApply() {
        node.provide(2, Q4);
        Map<String, String> vgpus = node.vgpus();
        JsonNode export = get(KINDS);
        for (JsonNode object : export.path("items")) {
            object.withObject("/metadata")
                    .retain("name", "labels", "annotations")
                    .set(
                            "ownerReferences",
                            json("[{'apiVersion': 'v1', 'kind': 'Node', 'name': 'node1', 'uid': 'gone'}]"));
        }
        node.setGpuEnabled(false);
        eventually(() -> assertThat(get("vgpudevices").path("items")).isEmpty());

        apply(export.toString());

        eventually(() -> assertThat(node.vgpus()).isEqualTo(vgpus));
        assertThat(get(KINDS).findValues("ownerReferences")).allMatch(JsonNode::isEmpty);
    }

    @Test
    void aDeletedCrdComesBackAndCostsTheVmNothing() {
        node.provide(1, Q4);
        Vm vm = Vm.start("desktop", Q4);
        String instance = vm.runningInstance();

        kubectl("annotate", "crd", "vgpudevices.devices.harvesterhci.io", ALLOW_LOSS + "=true");
        kubectl(
                "delete",
                "crd",
                "--wait=false",
                "vgpunodes.vgpu.harvesterhci.io",
                "vgpudevices.devices.harvesterhci.io");

        eventually(() -> assertThat(kubectl("logs", SYSTEM, MANAGER)).contains("which someone has deleted"));
        eventually(() -> toDisable("vgpudevice/" + node.slot(0)).isRefused("default/desktop"));
        node.provide(2, Q4);
        kubectl(
                "wait",
                SYSTEM,
                "pods",
                "--selector=app.kubernetes.io/name=harvester-vgpu",
                "--for=condition=Ready",
                "--timeout=3m");
        assertThat(vm.runningInstance()).isEqualTo(instance);
    }

    @Test
    void aLauncherThatIsStuckOnAVanishedDeviceIsReplaced() {
        node.provide(1, Q4);
        String device = "/dev/vfio/" + node.entry(node.slot(0)).at("/vgpu/iommuGroup");
        Lab.onNode(node.name(), "mv", device, device + ".away");
        Vm vm = Vm.create("stuck", "RerunOnFailure", "gpus", GpuNode.resourceOf(Q4));

        try {
            eventually(() -> assertThat(eventsOf("stuck"))
                    .anyMatch(event -> event.startsWith("Warning LauncherReplaced") && event.contains(device)));
        } finally {
            Lab.onNode(node.name(), "mv", device + ".away", device);
        }

        eventually(vm::runningInstance);
    }

    @Test
    void vgpusAreUnhealthyWhileTheDriverPodIsGone() {
        node.sim("quirk", "vfs-outlive-driver-pod", "on");
        node.provide(1, Q4);
        String set = "daemonset/nvidia-driver-runtime";
        try {
            patch(set, "{'spec': {'template': {'spec': {'nodeSelector': {'nowhere': 'true'}}}}}");

            eventually(() ->
                    assertThat(node.awaitReason(node.gpu(), "DriverNotReady")).contains("No driver pod"));
            node.awaitAllocatable(Q4, 0);
        } finally {
            patch(set, "{'spec': {'template': {'spec': {'nodeSelector': {'nowhere': null}}}}}");
            node.sim("quirk", "vfs-outlive-driver-pod", "off");
        }
        node.awaitAllocatable(Q4, 1);
    }

    @Test
    void theListIsNotCreatedOverAStoppedVmWhoseInstancetypeHasADevice() {
        apply("""
                apiVersion: instancetype.kubevirt.io/v1beta1
                kind: VirtualMachineClusterInstancetype
                metadata: {name: with-nic}
                spec: {cpu: {guest: 1}, memory: {guest: 128Mi}, hostDevices: [{name: a, deviceName: intel.com/nic}]}
                ---
                apiVersion: kubevirt.io/v1
                kind: VirtualMachine
                metadata: {name: router}
                spec: {runStrategy: Halted, instancetype: {name: with-nic}, template: {spec: {domain: {devices: {}}}}}
                """);

        node.ask(0, Q4);

        assertThat(node.awaitReason(node.slot(0), "PermitBlocked")).contains("default/router (intel.com/nic)");
        new Vm("router").setRunStrategy("Always");
        eventually(() -> assertThat(get("pods").toString()).contains("intel.com/nic"));
        assertThat(permitList().isMissingNode()).isTrue();
        assertThat(node.vgpus()).isEmpty();

        setPermitList("{'pciHostDevices': [{'pciVendorSelector': '8086:1572', 'resourceName': 'intel.com/nic'}]}");
        node.awaitReason(node.slot(0), "Ready");
    }

    @Test
    void aLeaderThatWasFrozenPastItsLeaseWritesNothing() throws IOException {
        scaleManager(2);
        String frozen = leader();
        String container = get("pod/" + frozen, SYSTEM)
                .at("/status/containerStatuses/0/containerID")
                .asText()
                .replace("containerd://", "");
        node.provide(1, Q4);
        signal(container, "STOP");
        Path audit = Lab.STATE.resolve("log/writes.log");
        int seen;
        try {
            eventually(() -> assertThat(leader()).isNotEqualTo(frozen));
            node.provide(2, Q4);
            seen = Files.readAllLines(audit).size();
        } finally {
            signal(container, "CONT");
        }

        eventually(() -> assertThat(get("pod/" + frozen, SYSTEM)
                        .at("/status/containerStatuses/0/restartCount")
                        .asInt())
                .isPositive());
        List<String> writes = Files.readAllLines(audit);
        assertThat(writes.subList(0, seen)).anyMatch(write -> write.contains(frozen));
        // Every replica applies the CRDs when it starts.
        assertThat(writes.subList(seen, writes.size()))
                .noneMatch(write -> write.contains(frozen) && !write.contains("customresourcedefinitions"));
    }

    /** With the kubelet's labels alone. A restarted one would fail the VM, for want of the disk that the lab fakes. */
    private void registerAgain() {
        ObjectNode registration = ((ObjectNode) get("node", node.name())).retain("apiVersion", "kind", "metadata");
        ObjectNode labels =
                registration.withObject("/metadata").retain("name", "labels").withObject("/labels");
        labels.remove(labels.propertyStream()
                .map(Map.Entry::getKey)
                .filter(key -> key.contains("harvesterhci.io/"))
                .toList());
        kubectl("delete", "node", node.name());
        apply(registration.toString());
        eventually(() -> kubectl("wait", "node/" + node.name(), "--for=condition=Ready", "--timeout=0"));
    }

    private long registrations() {
        return kubectl("logs", SYSTEM, node.agent())
                .lines()
                .filter(line -> line.contains("Registered nvidia.com/"))
                .count();
    }

    private static String table(String kind) {
        return kubectl("get", kind).replaceAll(" +", " ");
    }

    private List<String> uids() {
        return Stream.of(get(KINDS), get(node.pod(DRIVER), SYSTEM))
                .flatMap(found -> found.findValues("metadata").stream())
                .map(metadata -> metadata.path("uid").asText())
                .toList();
    }

    private void signal(String container, String signal) {
        Lab.onNode(node.name(), "ctr", "--namespace=k8s.io", "tasks", "kill", "--signal=" + signal, container);
    }
}

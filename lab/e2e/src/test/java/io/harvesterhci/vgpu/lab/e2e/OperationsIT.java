package io.harvesterhci.vgpu.lab.e2e;

import static io.harvesterhci.vgpu.lab.e2e.Lab.SYSTEM;
import static io.harvesterhci.vgpu.lab.e2e.Lab.eventually;
import static io.harvesterhci.vgpu.lab.e2e.Lab.get;
import static io.harvesterhci.vgpu.lab.e2e.Lab.json;
import static io.harvesterhci.vgpu.lab.e2e.Lab.kubectl;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What goes on around the add-on: other writers, faults, and nodes of other kinds. */
class OperationsIT extends GuardScenarios {
    private static final String NIC = "{'pciVendorSelector': '8086:1572', 'resourceName': 'intel.com/nic'}";

    @Override
    int managers() {
        return 2;
    }

    @Override
    List<String> lab() {
        return List.of(
                "node1=a2", "installed=a10", "plain=", "--host-driver", "installed", "--set", "driver.timeout=15s");
    }

    @BeforeEach
    void enableGpu() {
        node.enableGpu();
    }

    @Test
    void onlyNodesWithGpusAreLabelledForTheDriver() {
        assertThat(kubectl("get", "nodes", "--selector=" + DRIVER_NEEDED + "=true", "--output=name")
                        .lines())
                .containsExactlyInAnyOrder("node/node1", "node/installed");
        assertThat(new GpuNode("plain").report().path("gpuCount").asInt(-1)).isZero();
    }

    @Test
    void aDriverThatIsInstalledOnTheNodeIsUsed() {
        GpuNode installed = new GpuNode("installed");

        installed.enableGpu();
        installed.provide(1, "NVIDIA A10-6Q");

        assertThat(installed.pod(DRIVER)).isEmpty();
        assertThat(Vm.start("on-a10", "NVIDIA A10-6Q").deviceId())
                .isIn(installed.vgpus().keySet());
    }

    @Test
    void theSameVgpusReturnAfterADriverPodRestartWhileTheManagerIsDown() {
        node.provide(2, Q4);
        Map<String, String> before = node.vgpus();
        scaleManager(0);
        int seen = node.journal().size();

        kubectl("delete", SYSTEM, node.pod(DRIVER));

        eventually(() -> assertThat(node.vgpus()).isEqualTo(before));
        node.awaitAllocatable(Q4, 2);
        assertThat(node.journal().stream().skip(seen))
                .containsSubsequence(
                        "driver STOPPED", "driver STARTING", "driver READY", "sriov-manage -e 0000:08:00.0");
        // A starting driver makes the script exit with 0 and no VFs, so this shows that we waited for it.
        assertThat(kubectl("logs", SYSTEM, node.agent()))
                .doesNotContain("VFsMissing: The virtual functions are still off: sriov-manage exited with 0");
        assertThat(Vm.start("after-driver", Q4).deviceId()).isIn(before.keySet());
    }

    @Test
    void aFailingScriptIsReportedInItsOwnWordsAndTriedAgain() {
        node.sim("fault", "script-locked-out", "on");
        node.setGpuEnabled(false);
        assertThat(node.awaitReason(node.gpu(), "ScriptFailed")).contains("exited with 1", "Cannot obtain unbindLock");

        node.sim("fault", "script-hangs", "on");
        eventually(
                () -> assertThat(node.awaitReason(node.gpu(), "ScriptFailed")).contains("after 15 s"));

        node.sim("fault", "script-locked-out", "off");
        node.sim("fault", "script-hangs", "off");
        node.awaitReason(node.gpu(), "Disabled");
        assertThat(node.vfCount()).isZero();
    }

    @Test
    void healthFollowsTheCardInBothDirections() {
        node.provide(2, Q4);
        Map<String, String> before = node.vgpus();

        node.sim("unplug", "0000:08:00.0");
        node.awaitReason(node.gpu(), "GPUMissing");
        node.awaitAllocatable(Q4, 0);
        assertThat(node.amount("capacity", Q4)).isEqualTo(2);

        node.sim("plug", "0000:08:00.0");
        node.awaitAllocatable(Q4, 2);
        assertThat(node.vgpus()).isEqualTo(before);
    }

    /** F19. */
    @Test
    void othersEntriesSurviveAndOursAreRepairedAndThenRemoved() {
        String others = "'pciHostDevices': [" + NIC
                + "], 'mediatedDevices': [{'mdevNameSelector': 'GRID T4-1Q', 'resourceName': 'x.io/t4'}";
        setPermitList("{" + others + "]}");
        JsonNode untouched = get(KUBEVIRT, SYSTEM).path("spec");
        JsonNode both = json("{" + others + ", " + permitFor(Q4) + "]}");
        node.provide(1, Q4);
        assertThat(permitList()).isEqualTo(both);
        Map<String, String> before = node.vgpus();

        overwritePermitList("{" + others + "]}");

        eventually(() -> assertThat(permitList()).isEqualTo(both));
        eventually(
                () -> assertThat(eventsOf("kubevirt")).anyMatch(event -> event.startsWith("Warning PermitRepaired")));
        eventually(() -> assertThat(node.vgpus()).isEqualTo(before));

        node.disable(node.slot(0));

        eventually(() -> assertThat(get(KUBEVIRT, SYSTEM).path("spec")).isEqualTo(untouched));
    }

    @Test
    void theListIsNotCreatedWhileThatWouldLockOutAnotherVm() {
        Vm.create("router", "Halted", "hostDevices", "intel.com/nic");

        node.ask(0, Q4);

        assertThat(node.awaitReason(node.slot(0), "PermitBlocked")).contains("default/router (intel.com/nic)");
        assertThat(permitList().isMissingNode()).isTrue();
        assertThat(node.vgpus()).isEmpty();

        setPermitList("{'pciHostDevices': [" + NIC + "]}");

        node.awaitReason(node.slot(0), "Ready");
    }

    @Test
    void anotherReplicaTakesOverFromTheLeader() {
        eventually(() -> kubectl("delete", SYSTEM, "pod", leader()));

        node.provide(1, Q4);

        assertThat(kubectl("logs", SYSTEM, leader())).contains("Permitted nvidia.com/NVIDIA_A2-4Q");
    }

    @Test
    void deletedObjectsComeBackAndCostTheVmNothing() {
        node.provide(1, Q4);
        Vm vm = Vm.start("survivor", Q4);
        String instance = vm.runningInstance();

        scaleManager(0);
        kubectl(
                "delete",
                "--wait=false",
                "vgpudevice/" + node.slot(0),
                "sriovgpudevice/" + node.gpu(),
                "vgpunode/" + node.name());

        eventually(() -> assertThat(
                        get("vgpudevice", node.slot(0)).at("/status/uuid").asText())
                .isEqualTo(vm.deviceId()));
        node.awaitReason(node.slot(0), "Ready");
        node.awaitReason(node.gpu(), "Ready");
        assertThat(vm.runningInstance()).isEqualTo(instance);
    }

    @Test
    void aCardIsStillManagedHoweverItsObjectIsDeletedAndComesBack() {
        for (int round = 0; round < 5; round++) {
            kubectl("delete", "--wait=false", "vgpunodes,vgpudevices,sriovgpudevices", "--all");

            eventually(() -> assertThat(get("sriovgpudevice", node.gpu()).at("/status/vfAddresses"))
                    .hasSize(16));
        }

        node.provide(1, Q4);
    }

    @Test
    void readinessFailsWithTheReasonWhileLivenessHolds() {
        node.provide(1, Q4);
        String address = get(node.agent(), SYSTEM).at("/status/podIP").asText();
        assertThat(probe(address, "/readyz")).startsWith("HTTP/1.1 200").endsWith("ok\n");
        String socket = "/var/lib/kubelet/device-plugins/kubelet.sock";

        Lab.onNode(node.name(), "mv", socket, socket + ".away");
        eventually(() -> assertThat(probe(address, "/readyz"))
                .startsWith("HTTP/1.1 503")
                .contains("NVIDIA_A2-4Q is not registered with the kubelet"));
        assertThat(probe(address, "/healthz")).startsWith("HTTP/1.1 200");
        node.awaitReason(node.slot(0), "NotRegistered");

        Lab.onNode(node.name(), "mv", socket + ".away", socket);
        eventually(() -> assertThat(probe(address, "/readyz")).startsWith("HTTP/1.1 200"));
    }

    /** The limit may be hidden from Java, as it is in the lab, which does not apply it. */
    @Test
    void javaIsToldTheMemoryLimit() {
        assertThat(Lab.onNode(node.name(), "sh", "-c", "cat /proc/[0-9]*/cmdline 2>/dev/null | tr '\\0' ' '"))
                .contains("agent.jsa -XX:MaxRAM=" + (384 << 20) + " ");
    }

    @Test
    void inspectRunsInTheAgentsPod() {
        JsonNode gpu = json(kubectl(
                        "exec", SYSTEM, node.agent(), "--", "vgpu", "inspect", "--host-root=/host", "-o", "json"))
                .at("/gpus/0");

        assertThat(gpu.path("interface").asText()).isEqualTo("mdev-vf");
        assertThat(gpu.path("slots")).hasSize(16);
    }

    @ParameterizedTest
    @CsvSource({
        "driver.timeout, 1h",
        "agent.rescanInterval, 10",
        "agent.fatalXids, all",
        "logLevel, loud",
        "ownedNodes, rack=a;b",
        "admission.webhooks, off",
        "admission.certificateLifetime, 5s",
        "launcher.sysResource, maybe",
        "driver.selector, ''"
    })
    void aValueThatWouldStopThePodsIsRefusedByName(String name, String value) {
        String chart = Lab.DIRECTORY.resolve("../deploy/chart/harvester-vgpu").toString();

        Command upgrade = Lab.attempt(
                "run",
                "--",
                "helm",
                "upgrade",
                SYSTEM,
                "harvester-vgpu",
                chart,
                "--reuse-values",
                "--set",
                name + "=" + value);

        assertThat(upgrade.exitCode()).isNotZero();
        assertThat(upgrade.errors()).contains(name + " is \"" + value + "\", but must be");
    }

    /** With --reuse-values, a chart gets none of the defaults that are newer than the release. */
    @Test
    void valuesThatAnOlderReleaseLacksHaveTheirDefaults() {
        String chart = Lab.DIRECTORY.resolve("../deploy/chart/harvester-vgpu").toString();
        String absent = Stream.of(
                        "ownedNodes",
                        "admission",
                        "launcher",
                        "driver.podPrefix",
                        "driver.addon",
                        "agent.devicePluginDir")
                .map(name -> name + "=null")
                .collect(joining(","));

        assertThat(Lab.run("helm", "template", chart, "--set", absent)).isEqualTo(Lab.run("helm", "template", chart));
    }

    private static String leader() {
        return get("lease", SYSTEM, "harvester-vgpu-manager")
                .at("/spec/holderIdentity")
                .asText();
    }

    private static String probe(String address, String path) {
        return Lab.run(
                "bash",
                "-c",
                "exec 3<>/dev/tcp/$0/8081 && printf 'GET %s HTTP/1.0\\r\\n\\r\\n' $1 >&3 && cat <&3",
                address,
                path);
    }
}

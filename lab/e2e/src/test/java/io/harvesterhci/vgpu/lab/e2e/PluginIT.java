package io.harvesterhci.vgpu.lab.e2e;

import static io.harvesterhci.vgpu.lab.e2e.Lab.SYSTEM;
import static io.harvesterhci.vgpu.lab.e2e.Lab.ctl;
import static io.harvesterhci.vgpu.lab.e2e.Lab.eventually;
import static io.harvesterhci.vgpu.lab.e2e.Lab.get;
import static io.harvesterhci.vgpu.lab.e2e.Lab.json;
import static io.harvesterhci.vgpu.lab.e2e.Lab.kubectl;
import static io.harvesterhci.vgpu.lab.e2e.Lab.patch;
import static io.harvesterhci.vgpu.lab.e2e.SharedLab.Q4;
import static io.harvesterhci.vgpu.lab.e2e.SharedLab.Q8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.ExtendWith;

/** kubectl vgpu and the metrics. Each step goes on from the one before, and the faults come last. */
@ExtendWith(KeepLogsOfFailures.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class PluginIT {
    private static final String AGENTS = "daemonset/harvester-vgpu-agent";

    private final GpuNode node = new GpuNode("node1");
    private final GpuNode second = new GpuNode("node1", 1);

    private static Command vgpu(String... words) {
        return Lab.attemptKubectl("", Lab.concat(List.of("vgpu"), words).toArray(String[]::new));
    }

    private static void assertFails(Command command, String... words) {
        assertThat(command.exitCode()).isOne();
        assertThat(command.errors()).hasLineCount(1).startsWith("vgpu: ").contains(words);
    }

    /** Waits until the doctor names this cause under this check, with these words in it or in its fix. */
    private static void awaitFinding(String check, String reason, String... words) {
        eventually(() -> {
            Command doctor = vgpu("doctor", "-o", "json");
            assertThat(json(doctor.output()).path("findings")).anySatisfy(finding -> {
                assertThat(finding.path("check").asText() + " "
                                + finding.path("reason").asText())
                        .isEqualTo(check + " " + reason);
                assertThat(finding.toString()).contains(words);
            });
            assertThat(doctor.exitCode()).isOne();
        });
    }

    private static String metricsOf(String pod) {
        return kubectl(
                "get",
                "--raw",
                "/api/v1/namespaces/harvester-system/pods/" + pod.replace("pod/", "") + ":8081/proxy/metrics");
    }

    @BeforeAll
    void up() {
        // The command must find a GPU unfinished, to show its progress.
        Lab.start("--script-time", "4s", "node1=a2,a2");
    }

    @AfterAll
    void down() {
        ctl("down");
    }

    @Test
    @Order(1)
    void enableAndDisableReturnOnceTheHardwareHasFollowed() {
        eventually(() -> assertThat(vgpu("status").succeeded()).contains(node.gpu(), "Disabled"));
        Command enabled = vgpu("enable", node.gpu());
        assertThat(enabled.succeeded()).contains("Ready");
        assertThat(enabled.errors()).contains("[0/1] " + node.gpu());
        assertThat(node.vfCount()).isEqualTo(16);

        CompletableFuture<Command> other = CompletableFuture.supplyAsync(() -> vgpu("enable", "--type", Q4));
        vgpu("enable", "--type", "a2-4q", "--count", "2").succeeded();
        other.join().succeeded();
        assertThat(node.vgpus().values()).containsExactly(Q4, Q4, Q4);
        assertFails(vgpu("enable", "--type", Q4, "--count", "2"), "room for 1 more");

        vgpu("disable", "--type", Q4).succeeded();
        assertThat(node.vgpus()).hasSize(2);
    }

    @Test
    @Order(2)
    void aVmIsShownAsHolderAndBlockerAndAnotherIsToldWhyItWaits() {
        Vm.start("desk", Q4);
        Vm.create("greedy", "Always", "gpus", GpuNode.resourceOf(Q4), GpuNode.resourceOf(Q4));

        eventually(() -> assertThat(vgpu("status").succeeded())
                .contains(
                        "###########|",
                        "===========|",
                        "8 GiB undivided",
                        "1 x " + Q4 + " held: VM default/desk",
                        "default/greedy")
                .doesNotContain("\033"));
        assertThat(vgpu("types", "--available", "-o", "yaml").succeeded())
                .contains("resourceName: \"nvidia.com/NVIDIA_A2-4C\"")
                .doesNotContain(Q8);
        assertThat(vgpu("blockers", "node1").succeeded())
                .contains("VM default/desk")
                .doesNotContain("greedy");
        assertThat(vgpu("why", "desk").succeeded()).contains("It has node1-0000080");
        assertThat(vgpu("-n", "default", "why", "vm/greedy").succeeded())
                .contains("too few " + Q4 + " are free", "Next: ");
        assertFails(vgpu("why", "desk", "-n", "kube-system"), "there is no VM desk in namespace kube-system");
        assertFails(vgpu("disable", node.gpu()), "Stop VM default/desk");
        awaitFinding("VMs", "NoVGPU", "default/greedy", "too few");
    }

    @Test
    @Order(3)
    void agentAndLeaderServeMetrics() {
        String leader = SharedLab.leader();

        assertThat(metricsOf(node.agent()))
                .contains("vgpu_node_vgpus{gpu=\"0000:08:00.0\",state=\"held\",type=\"" + Q4 + "\"} 1.0");
        assertThat(metricsOf(leader))
                .contains(
                        "vgpu_manager_leader 1.0",
                        "vm_namespace=\"default\"} 1.0",
                        "vgpu_waiting_vms{type=\"" + Q4 + "\"} 1.0");
    }

    @Test
    @Order(4)
    void kubectlsHabitsHold() {
        kubectl(
                "create",
                "role",
                "own-vms",
                "--verb=list",
                "--resource=virtualmachines,virtualmachineinstances,events");
        kubectl("create", "rolebinding", "own-vms", "--role=own-vms", "--serviceaccount=default:tenant");
        String tenant = "--kubeconfig=" + Lab.userWith("tenant");

        eventually(() -> assertThat(vgpu("why", "greedy", tenant).succeeded()).contains("too few " + Q4 + " are free"));
        kubectl("create", "quota", "vgpus", "--hard=requests." + GpuNode.resourceOf(Q4) + "=1");
        eventually(() ->
                assertThat(get("resourcequota", "vgpus").at("/status/used")).isNotEmpty());
        Vm.create("over", "Always", "gpus", GpuNode.resourceOf(Q4));
        eventually(() -> assertThat(vgpu("why", "over", tenant).succeeded())
                .contains("The ResourceQuota vgpus of its namespace allows 1 of", "have your administrator raise"));
        assertFails(vgpu("status", tenant), "you may not list vgpunodes");
        assertFails(vgpu("status", "--context", "other"), "no context other");
        assertThat(kubectl("__complete", "vgpu", "blockers", "no")).startsWith("node1\n");
        assertThat(Lab.run("script", "-qec", "env TERM=xterm kubectl vgpu status", "/dev/null"))
                .contains("\033[");
        assertThat(Lab.run("script", "-qec", "env TERM=xterm NO_COLOR=1 kubectl vgpu status", "/dev/null"))
                .contains("desk")
                .doesNotContain("\033[");
    }

    @Test
    @Order(5)
    void aSoundClusterHasNoFindingAndItsBundleIsReadByInspect() {
        kubectl("delete", "vm", "--all");
        kubectl("delete", "resourcequota", "vgpus");
        String bundle = Lab.STATE.resolve("bundle.json").toString();
        eventually(() -> assertThat(vgpu("doctor").succeeded()).endsWith("No findings.\n"));
        vgpu("doctor", "--bundle", bundle).succeeded();

        assertThat(Lab.run("vgpu", "inspect", "--bundle", bundle, "-o", "json"))
                .contains(node.vgpus().keySet())
                .isEqualTo(Lab.onNode("node1", "vgpu", "inspect", "--host-root", "/run/gpu-host", "-o", "json"));
    }

    @Test
    @Order(6)
    void theDoctorNamesFaultsOfTheHost() {
        node.sim("fault", "script-locked-out", "on");
        Command stuck = vgpu("enable", second.gpu(), "--timeout", "15s");
        assertThat(stuck.exitCode()).isOne();
        assertThat(stuck.errors()).contains("not done: " + second.gpu());
        awaitFinding("Driver", "ScriptFailed", second.gpu(), "unbindLock");
        assertThat(metricsOf(node.agent()))
                .containsPattern("vgpu_driver_failures_total\\{reason=\"ScriptFailed\"} [1-9]");
        node.sim("fault", "script-locked-out", "off");

        node.sim("fault", "create-fails", "on");
        node.ask(5, Q4);
        awaitFinding("Driver", "CreateFailed", node.slot(5), "kernel log");
        node.sim("fault", "create-fails", "off");
        node.disable(node.slot(5));

        node.sim("unplug", second.address());
        awaitFinding("GPUs", "GPUMissing", second.gpu(), "Put the GPU back", "kubectl vgpu disable " + second.gpu());
        vgpu("disable", second.gpu()).succeeded();
        eventually(() -> assertThat(kubectl("get", "sriovgpudevices,vgpudevices", "-o", "name"))
                .doesNotContain("node1-000018"));
    }

    @Test
    @Order(7)
    void theDoctorNamesFaultsOfTheCluster() {
        new Pool("nowhere").set("nodeSelector: {matchLabels: {rack: none}}, vgpus: [{type: A2-4Q, count: 1}]");
        awaitFinding("Pools", "NoGPUs", "nowhere", "selectors");

        SharedLab.scaleManager(0);
        awaitFinding("Manager", "ManagerDown", "Scale it");

        SharedLab.overwritePermitList(
                "{'mediatedDevices': [{'mdevNameSelector': '%s', 'resourceName': 'example.com/mine'}]}".formatted(Q4));
        awaitFinding("Permit list", "PermitConflict", "externalResourceProvider");

        node.sim("xid", node.address(), "48");
        awaitFinding("GPUs", "FatalXID", node.gpu(), "48");

        Addon.DRIVER.forceOff();
        awaitFinding("Driver", "NoDriver", "nvidia-driver-toolkit");

        kubectl("set", "image", SYSTEM, AGENTS, "agent=localhost/absent:1");
        awaitFinding("Agents", "AgentNotReady", "Image", "image values");

        patch(AGENTS, "{'spec': {'template': {'spec': {'nodeSelector': {'rack': 'none'}}}}}");
        awaitFinding("Agents", "NoAgent", "node1", "agent.nodeSelector");

        kubectl("delete", SYSTEM, SharedLab.KUBEVIRT);
        awaitFinding("KubeVirt", "NoKubeVirt", "Install KubeVirt");

        patch(Addon.OURS.object(), "{'spec': {'valuesContent': 'ownedNodes: node1 node2'}}");
        awaitFinding("Add-on", "AddonFailed", "ownedNodes", "off and on again");
        Addon.OURS.forceOff();
        awaitFinding("Add-on", "NotInstalled", "Switch the harvester-vgpu add-on on");
    }
}

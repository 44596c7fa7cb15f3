package io.harvesterhci.vgpu.lab.e2e;

import static io.harvesterhci.vgpu.lab.e2e.Attempt.toApply;
import static io.harvesterhci.vgpu.lab.e2e.Attempt.toAsk;
import static io.harvesterhci.vgpu.lab.e2e.Attempt.toDelete;
import static io.harvesterhci.vgpu.lab.e2e.Attempt.toDisable;
import static io.harvesterhci.vgpu.lab.e2e.Attempt.toPatch;
import static io.harvesterhci.vgpu.lab.e2e.Lab.SYSTEM;
import static io.harvesterhci.vgpu.lab.e2e.Lab.apply;
import static io.harvesterhci.vgpu.lab.e2e.Lab.eventually;
import static io.harvesterhci.vgpu.lab.e2e.Lab.get;
import static io.harvesterhci.vgpu.lab.e2e.Lab.json;
import static io.harvesterhci.vgpu.lab.e2e.Lab.kubectl;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the API server lets each account do, tried with the tokens that the pods have. */
class PrivilegesIT extends SharedLab {
    private static final String DRIVER = "app=nvidia-driver-daemonset";
    private static final String QUERY = "timeout -s KILL 30 nvidia-smi -q -i 0000:08:00.0";
    private static final String LABEL = "{'metadata': {'labels': {'touched': 'yes'}}}";

    private final GpuNode other = new GpuNode("node2");

    @Override
    List<String> lab() {
        return List.of(
                "node1=a2,nvme", "node2=a2,nvme", "--set", "ownedNodes=rack=a", "--set", "launcher.sysResource=true");
    }

    @BeforeEach
    void enableGpus() {
        node.enableGpu();
        other.enableGpu();
    }

    @Test
    void anAgentChangesOnlyTheObjectsOfItsOwnNode() {
        String[] agent = asPod("agent", node.agent());
        String refusal = "The agent of node1 may change only the objects of that node";
        String status = "{\"apiVersion\": \"vgpu.harvesterhci.io/v1alpha1\", \"kind\":"
                + " \"VGPUNode\", \"metadata\": {\"name\": \"%s\"}}";

        assertThat(toPatch("vgpudevice/" + node.slot(0), LABEL).with(agent).isAdmitted())
                .contains("patched");
        toAsk(other.slot(0), Q4).with(agent).isRefused(refusal);
        toDisable("sriovgpudevice/" + other.gpu()).with(agent).isRefused(refusal);
        toDelete("vgpudevice/" + other.slot(0)).with(agent).isRefused(refusal);
        new Attempt(status.formatted("node3"), List.of("create", "-f", "-"))
                .with(agent)
                .isRefused(refusal);
        new Attempt(get("vgpunode", "node2").toString(), List.of("replace", "--subresource=status", "-f", "-"))
                .with(agent)
                .isRefused(refusal);
        toPatch("vgpudevice/" + node.slot(0), "{'metadata': {'labels': {'nodename': 'node2'}}}")
                .with(agent)
                .isRefused("may not label an object for another node");
        toPatch("node/node1", LABEL).with(agent).isRefused("cannot patch resource \"nodes\"");
        toPatch("vgpudevice/" + node.slot(0), LABEL)
                .with(as(kubectl("create", "token", SYSTEM, "harvester-vgpu-agent")))
                .isRefused("This token is bound to no node");
    }

    @Test
    void anAgentChangesOnlyTheDevicesOfItsOwnNodeAndNeverWhatAClaimAsksFor() {
        String[] agent = asPod("agent", node.agent());
        String refusal = "The agent of node1 may change only the objects of that node";
        String drive = "node1-000006000";
        String others = "pcidevice/node2-000006000";
        String claim = "pcideviceclaim/" + drive;
        String manifest = StockScenarios.passthroughClaim(drive, node.name(), "0000:06:00.0");

        eventually(() -> assertThat(
                        toPatch("pcidevice/" + drive, LABEL).with(agent).isAdmitted())
                .contains("patched"));
        toPatch(others, LABEL).with(agent).isRefused(refusal);
        toDelete(others).with(agent).isRefused(refusal);
        toPatch("pcidevice/" + drive, "{'metadata': {'labels': {'nodename': 'node2'}}}")
                .with(agent)
                .isRefused("may not label an object for another node");
        toApply(manifest).with(agent).isRefused("cannot create resource \"pcideviceclaims\"");

        apply(manifest);
        try {
            assertThat(toPatch(claim, LABEL).with(agent).isAdmitted()).contains("patched");
            toPatch(claim, LABEL).with(asPod("agent", other.agent())).isRefused("The agent of node2 may change only");
            toPatch(claim, "{'spec': {'userName': 'other'}}").with(agent).isRefused("or change what it asks for");
            toDelete(claim).with(agent).isRefused("may not create or delete a claim");
        } finally {
            kubectl("delete", claim);
        }
    }

    @Test
    void anAgentRunsOnlyOurCommandsAndOnlyInItsOwnNodesDriverContainer() {
        String[] agent = asPod("agent", node.agent());
        String driver = node.pod(DRIVER);

        assertThat(exec(agent, driver, QUERY).succeeded()).contains("Product Name");
        assertThat(List.of(
                        "sh -c id",
                        QUERY + " -r",
                        QUERY.replace("nvidia-smi", "/tmp/nvidia-smi"),
                        "timeout -s KILL 30 /usr/lib/nvidia/sriov-manage -d ALL",
                        "test -e /etc/shadow"))
                .allSatisfy(command -> assertThat(exec(agent, driver, command).errors())
                        .contains("only the add-on's own driver commands"));
        assertThat(exec(agent, other.pod(DRIVER), QUERY).errors())
                .contains("only the driver pod of the node that its token is bound to");
        assertThat(exec(agent, node.agent(), QUERY).errors())
                .contains("only container nvidia-driver-ctr of a pod whose name starts with");
    }

    @Test
    void theManagerCanNeitherWidenItsWebhooksNorChangeWhatHarvestersControllerRuns() {
        String[] manager = asPod("manager", managerPod());
        apply("""
                apiVersion: apps/v1
                kind: DaemonSet
                metadata: {name: harvester-pcidevices-controller, namespace: harvester-system}
                spec:
                  selector: {matchLabels: {app: idle}}
                  template:
                    metadata: {labels: {app: idle}}
                    spec: {nodeSelector: {nowhere: "true"}, containers: [{name: agent, image: none}]}
                """);

        toPatch("daemonset/harvester-pcidevices-controller", "{'spec': {'template': {'spec': {'hostPID': true}}}}")
                .with(manager)
                .isRefused("only the affinity");
        toPatch("daemonset/harvester-pcidevices-controller", LABEL)
                .with(manager)
                .isRefused("only the affinity");
        new Attempt(
                        "",
                        List.of(
                                "patch",
                                "mutatingwebhookconfiguration/harvester-vgpu-webhook",
                                "--type=json",
                                "--patch=" + json("[{'op': 'remove', 'path': '/webhooks/0/matchConditions'}]")))
                .with(manager)
                .isRefused("only the caBundle");
        toPatch(node.agent(), LABEL).with(manager).isRefused("may only set its own annotations");
        new Attempt("", List.of("delete", SYSTEM, node.agent()))
                .with(manager)
                .isRefused("only a launcher pod that cannot start");
        new Attempt("", List.of("set", "image", SYSTEM, node.agent(), "agent=other"))
                .with(manager)
                .isRefused("may only set its own annotations");
        toPatch(node.agent(), "{'metadata': {'annotations': {'other': 'true'}}}")
                .with(manager)
                .isRefused("may only set its own annotations");
        assertThat(Lab.attemptKubectl(
                                "",
                                Lab.concat(List.of("get", "secrets", SYSTEM), manager)
                                        .toArray(String[]::new))
                        .errors())
                .contains("cannot list resource \"secrets\"");
    }

    @Test
    void theManagerCanStopOnlyAVmThatHasAReclaimedVgpu() {
        String[] manager = asPod("manager", managerPod());
        Map.of("regular", "", "spot", "-reclaimed")
                .forEach((name, ending) -> apply("""
                apiVersion: kubevirt.io/v1
                kind: VirtualMachineInstance
                metadata: {name: %s}
                spec: {domain: {memory: {guest: '128Mi'}, devices: {hostDevices: [{name: a, deviceName: %s%s}]}}}
                """.formatted(name, GpuNode.resourceOf(Q4), ending)));

        new Attempt("", List.of("delete", "vmi/regular"))
                .with(manager)
                .isRefused("only a VM that has a reclaimed vGPU");
        assertThat(new Attempt("", List.of("delete", "vmi/spot")).with(manager).isAdmitted())
                .contains("deleted");
    }

    @Test
    void theManagerIsUnprivilegedAndNoRoleHasAWildcard() {
        JsonNode pod = get(managerPod(), SYSTEM).path("spec");
        JsonNode roles =
                get("clusterroles,roles", "--all-namespaces", "--selector=app.kubernetes.io/name=harvester-vgpu");
        String chart = Lab.run(
                "helm",
                "template",
                Lab.DIRECTORY.resolve("../deploy/chart/harvester-vgpu").toString(),
                "--show-only=templates/manager.yaml");

        assertThat(pod.at("/containers/0/securityContext"))
                .isEqualTo(json("{'allowPrivilegeEscalation': false,"
                        + " 'readOnlyRootFilesystem': true, 'capabilities': {'drop': ['ALL']}}"));
        assertThat(chart).contains("\"runAsNonRoot\":true");
        assertThat(roles.findValues("rules"))
                .hasSize(11)
                .allSatisfy(rules -> assertThat(rules.toString()).doesNotContain("*"));
    }

    @Test
    void onlyTheComputeContainerOfALauncherWithAVgpuGetsSysResource() {
        String launcher = """
                apiVersion: v1
                kind: Pod
                metadata:
                  name: launcher
                  labels: {kubevirt.io: virt-launcher}
                  ownerReferences: [{apiVersion: kubevirt.io/v1, kind: VirtualMachineInstance, name: vm, uid: "1"}]
                spec:
                  containers:
                    - {name: sidecar, image: none}
                    - name: compute
                      image: none
                      resources: {limits: {%s: 1}}
                      securityContext: {capabilities: {add: [NET_BIND_SERVICE], drop: [ALL]}}
                """;
        Function<String, List<JsonNode>> capabilities = resource -> json(toApply(launcher.formatted(resource))
                        .with("--output=json")
                        .isAdmitted())
                .path("spec")
                .findValues("capabilities");

        eventually(() -> assertThat(capabilities.apply(GpuNode.resourceOf(Q4)))
                .containsExactly(json("{'add': ['NET_BIND_SERVICE', 'SYS_RESOURCE'], 'drop': ['ALL']}")));
        assertThat(capabilities.apply("nvidia.com/GA102GL_A10"))
                .containsExactly(json("{'add': ['NET_BIND_SERVICE'], 'drop': ['ALL']}"));
    }

    @Test
    void aViewerSeesAndAnAdminEdits() {
        for (String role : List.of("viewer", "admin")) {
            kubectl(
                    "create",
                    "clusterrolebinding",
                    "test-" + role,
                    "--clusterrole=harvester-vgpu-" + role,
                    "--user=" + role);
            eventually(() -> assertThat(
                            kubectl("get", "vgpunodes,vgpudevices,sriovgpudevices,migconfigurations", "--as=" + role))
                    .contains(node.slot(0)));
        }

        toAsk(node.slot(0), Q4).with("--as=viewer").isRefused("cannot patch resource \"vgpudevices\"");
        assertThat(toAsk(node.slot(0), Q4).with("--as=admin").isAdmitted()).contains("patched");
        toDelete("vgpunode/node1").with("--as=admin").isRefused("cannot delete resource \"vgpunodes\"");
    }

    private static String managerPod() {
        return kubectl("get", "pods", SYSTEM, "--selector=app.kubernetes.io/component=manager", "--output=name")
                .lines()
                .findFirst()
                .orElseThrow();
    }

    /** The token that the kubelet mounts is bound to its pod in just this way. */
    private static String[] asPod(String component, String pod) {
        return as(kubectl(
                "create",
                "token",
                SYSTEM,
                "harvester-vgpu-" + component,
                "--bound-object-kind=Pod",
                "--bound-object-name=" + pod.replace("pod/", "")));
    }

    /** With no kubeconfig, since the administrator's certificate would outrank the token. */
    private static String[] as(String token) {
        return new String[] {
            "--kubeconfig=/dev/null",
            "--server=https://10.96.0.1:443",
            "--certificate-authority=" + Lab.STATE.resolve("pki/ca.crt"),
            "--token=" + token.strip()
        };
    }

    private static Command exec(String[] account, String pod, String command) {
        List<String> words =
                Lab.concat(Lab.concat(List.of("exec", SYSTEM, pod), account), ("-- " + command).split(" "));
        return Lab.attemptKubectl("", words.toArray(String[]::new));
    }
}

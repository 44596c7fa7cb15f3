package io.harvesterhci.vgpu.lab.e2e;

import static io.harvesterhci.vgpu.lab.e2e.Attempt.toApply;
import static io.harvesterhci.vgpu.lab.e2e.Attempt.toDelete;
import static io.harvesterhci.vgpu.lab.e2e.Attempt.toPatch;
import static io.harvesterhci.vgpu.lab.e2e.Lab.SYSTEM;
import static io.harvesterhci.vgpu.lab.e2e.Lab.apply;
import static io.harvesterhci.vgpu.lab.e2e.Lab.ctl;
import static io.harvesterhci.vgpu.lab.e2e.Lab.eventually;
import static io.harvesterhci.vgpu.lab.e2e.Lab.get;
import static io.harvesterhci.vgpu.lab.e2e.Lab.json;
import static io.harvesterhci.vgpu.lab.e2e.Lab.kubectl;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Ordinary acts that would cost a VM its vGPU. They need an enabled A2 on node1, and a node "plain" without GPUs. */
abstract class GuardScenarios extends SharedLab {
    static final String DRIVER = "app=nvidia-driver-daemonset";
    private static final String DRIVER_SET = "daemonset/nvidia-driver-runtime";
    static final String DRIVER_NEEDED = "sriovgpu.harvesterhci.io/driver-needed";

    @Test
    void noWriteOfThePermitListCostsAVmItsVgpu() {
        node.provide(1, Q4);
        Vm vm = Vm.start("synced", Q4);
        String instance = vm.runningInstance();
        JsonNode list = permitList();
        String emptied = "{'spec': {'configuration': {'permittedHostDevices': {'mediatedDevices': []}}}}";
        ObjectNode manifest = (ObjectNode) json(emptied);
        manifest.put("apiVersion", "kubevirt.io/v1")
                .put("kind", "KubeVirt")
                .putObject("metadata")
                .put("name", "kubevirt");
        toPatch(KUBEVIRT, emptied).isAdmittedWithWarning("Kept the entries for " + GpuNode.resourceOf(Q4), ALLOW_LOSS);
        JsonNode record = get(KUBEVIRT, SYSTEM).at("/metadata/annotations");
        manifest.withObject("/spec/configuration")
                .set("developerConfiguration", get(KUBEVIRT, SYSTEM).at("/spec/configuration/developerConfiguration"));

        for (String write : List.of("apply --server-side --force-conflicts --field-manager=gitops", "replace")) {
            String[] words = (write + " " + SYSTEM + " --filename=- --output=json").split(" ");
            JsonNode stored =
                    json(Lab.attemptKubectl(manifest.toString(), words).succeeded());
            assertThat(stored.at("/spec/configuration/permittedHostDevices")).isEqualTo(list);
            assertThat(stored.at("/metadata/annotations").path("vgpu.harvesterhci.io/permitted"))
                    .isEqualTo(record.get("vgpu.harvesterhci.io/permitted"));
        }
        setPermitList("null");

        assertThat(permitList()).isEqualTo(list);
        assertThat(vm.runningInstance()).isEqualTo(instance);
    }

    /** The steps of Harvester's upgrade: the Upgrade, the driver's Addon, and for each node a drain and a reboot. */
    @Test
    void theDriverStaysUnderAVmAndAnUpgradeStillGoesThrough() {
        GpuNode idle = new GpuNode("plain");
        kubectl("label", "node", idle.name(), DRIVER_NEEDED + "=true");
        node.provide(1, Q4);
        Map<String, String> vgpus = node.vgpus();
        Vm vm = Vm.start("pinned", Q4);
        String instance = vm.runningInstance();
        kubectl("rollout", "status", SYSTEM, "--timeout=3m", DRIVER_SET);
        String pod = node.pod(DRIVER);
        theDriverCannotBeStopped(pod);
        theManagerMayDeleteOnlyADriverPod(idle.pod(DRIVER));

        Attempt upgrade = toApply("""
                apiVersion: harvesterhci.io/v1beta1
                kind: Upgrade
                metadata: {name: next, namespace: harvester-system}
                """);
        upgrade.isRefused("Cannot upgrade", "VM default/pinned");
        apply("""
                apiVersion: harvesterhci.io/v1beta1
                kind: Setting
                metadata: {name: upgrade-config}
                value: '{"restoreVM": true}'
                """);
        upgrade.isAdmittedWithWarning("VM default/pinned");

        Addon.DRIVER.setValues("driverLocation: next");
        eventually(() -> assertThat(driverOn(idle)).isEqualTo("next"));
        drainAndReboot(idle);
        assertThat(node.pod(DRIVER)).isEqualTo(pod);
        assertThat(vm.runningInstance()).isEqualTo(instance);

        drainAndReboot(node);
        eventually(() -> assertThat(vm.runningInstance()).isNotEqualTo(instance));
        assertThat(driverOn(node)).isEqualTo("next");
        assertThat(node.vgpus()).isEqualTo(vgpus);
        kubectl("label", "node", idle.name(), DRIVER_NEEDED + "-");
    }

    private static void theDriverCannotBeStopped(String pod) {
        String name = pod.replace("pod/", "");
        toDelete(pod).isRefused("VM default/pinned", ALLOW_LOSS);
        toDelete(DRIVER_SET).isRefused("VM default/pinned", ALLOW_LOSS);
        new Attempt("", List.of("set", "image", SYSTEM, pod, "*=other")).isRefused("VM default/pinned");
        Command eviction = Lab.attemptKubectl(
                json("{'apiVersion': 'policy/v1', 'kind': 'Eviction', 'metadata': {'name': '" + name + "'}}")
                        .toString(),
                "create",
                "--filename=-",
                "--raw=/api/v1/namespaces/harvester-system/pods/" + name + "/eviction");
        assertThat(eviction.errors()).contains("TooManyRequests", "VM default/pinned");
    }

    private void theManagerMayDeleteOnlyADriverPod(String idlePod) {
        String manager = "--as=system:serviceaccount:harvester-system:harvester-vgpu-manager";
        assertThat(toDelete(idlePod).with(manager).isAdmitted()).contains("deleted");
        toDelete(node.agent()).with(manager).isRefused("or a driver pod that a DaemonSet replaces");
    }

    /** Nothing here waits for the driver's rollout, as nothing in Harvester's upgrade does. */
    private static void drainAndReboot(GpuNode upgraded) {
        kubectl("drain", upgraded.name(), "--ignore-daemonsets", "--delete-emptydir-data", "--timeout=3m");
        String boot = get("node", upgraded.name()).at("/status/nodeInfo/bootID").asText();
        ctl("reboot", upgraded.name());
        eventually(() -> assertThat(get("node", upgraded.name())
                        .at("/status/nodeInfo/bootID")
                        .asText())
                .isNotEqualTo(boot));
        eventually(() -> assertThat(driverOn(upgraded)).isEqualTo("next"));
        kubectl("uncordon", upgraded.name());
    }

    private static String driverOn(GpuNode where) {
        return get("pods", SYSTEM, "--selector=" + DRIVER, "--field-selector=spec.nodeName=" + where.name())
                .at("/items/0/spec/containers/0/env/0/value")
                .asText();
    }
}

package io.harvesterhci.vgpu.lab.e2e;

import static io.harvesterhci.vgpu.lab.e2e.Attempt.toDisable;
import static io.harvesterhci.vgpu.lab.e2e.Lab.apply;
import static io.harvesterhci.vgpu.lab.e2e.Lab.ctl;
import static io.harvesterhci.vgpu.lab.e2e.Lab.kubectl;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Helm alone, on a cluster in which nothing is where Harvester has it. */
@ExtendWith(KeepLogsOfFailures.class)
class PlainKubeVirtIT {
    @AfterEach
    void down() {
        ctl("down");
    }

    @Test
    void theChartWorksWithAnyNamespaceKubeletDirectoryAndDriverPod() {
        Lab.start("node1=a2", "--plain", "--kubelet-dir", "/var/lib/k0s/kubelet");
        kubectl("create", "namespace", "gpu-operator");
        apply("""
                apiVersion: apps/v1
                kind: DaemonSet
                metadata: {name: vgpu-manager, namespace: gpu-operator}
                spec:
                  selector: {matchLabels: {part: driver}}
                  template:
                    metadata: {labels: {part: driver}}
                    spec:
                      containers:
                        - name: host-driver
                          image: localhost/guest:lab
                          command: [/bin/driver]
                          volumeMounts: [{name: sys, mountPath: /gpu/sys}]
                      volumes: [{name: sys, hostPath: {path: /run/gpu-host/sys}}]
                """);
        Lab.run(
                "helm",
                "install",
                "gpus",
                Lab.STATE
                        .resolve("www/charts/harvester-vgpu-" + Lab.VERSION + ".tgz")
                        .toString(),
                "--namespace=sharing",
                "--create-namespace",
                "--wait",
                "--values=" + Lab.STATE.resolve("values.yaml"),
                "--set=kubevirt.namespace=kubevirt",
                "--set=agent.kubeletDir=/var/lib/k0s/kubelet,agent.devicePluginDir=/var/lib/kubelet/device-plugins",
                "--set=driver.namespace=gpu-operator,driver.selector=part=driver",
                "--set=driver.container=host-driver,driver.podPrefix=vgpu-manager-");
        GpuNode node = new GpuNode("node1");
        node.awaitReason(node.gpu(), "Disabled");

        node.enableGpu();
        node.provide(1, SharedLab.Q4);
        Vm vm = Vm.start("plain", SharedLab.Q4);

        assertThat(node.vgpus()).containsOnlyKeys(vm.deviceId());
        toDisable("vgpudevice/" + node.slot(0)).isRefused("VM default/plain");
    }
}

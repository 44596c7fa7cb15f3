package io.harvesterhci.vgpu.lab.e2e;

import static io.harvesterhci.vgpu.lab.e2e.Attempt.toDisable;
import static io.harvesterhci.vgpu.lab.e2e.Lab.apply;
import static io.harvesterhci.vgpu.lab.e2e.Lab.ctl;
import static io.harvesterhci.vgpu.lab.e2e.Lab.kubectl;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.regex.Pattern;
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
    void theManualsValuesWorkWithTheGpuOperatorsDriverPodInAnyNamespaceAndKubeletDirectory() {
        Lab.start("node1=a2", "--plain", "--kubelet-dir", "/var/lib/k0s/kubelet");
        kubectl("create", "namespace", "gpu-operator");
        apply("""
                apiVersion: apps/v1
                kind: DaemonSet
                metadata: {name: nvidia-vgpu-manager-daemonset, namespace: gpu-operator}
                spec:
                  selector: {matchLabels: {app: nvidia-vgpu-manager-daemonset}}
                  template:
                    metadata: {labels: {app: nvidia-vgpu-manager-daemonset}}
                    spec:
                      containers:
                        - name: nvidia-vgpu-manager-ctr
                          image: localhost/guest:lab
                          command: [/bin/driver, /run/nvidia/validations/vgpu-manager-ready]
                          volumeMounts:
                            - {name: sys, mountPath: /gpu/sys}
                            - {name: run, mountPath: /run/nvidia/validations}
                      volumes: [{name: sys, hostPath: {path: /run/gpu-host/sys}}, {name: run, emptyDir: {}}]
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
                "--set=agent.kubeletDir=/var/lib/k0s/kubelet,agent.devicePluginDir=/var/lib/kubelet/device-plugins",
                "--set=" + valuesOfTheManual());
        GpuNode node = new GpuNode("node1");
        node.awaitReason(node.gpu(), "Disabled");

        node.enableGpu();
        node.provide(1, SharedLab.Q4);
        Vm vm = Vm.start("plain", SharedLab.Q4);

        assertThat(node.vgpus()).containsOnlyKeys(vm.deviceId());
        toDisable("vgpudevice/" + node.slot(0)).isRefused("VM default/plain");
        new Attempt("", List.of("delete", "pods", "--all", "--namespace=gpu-operator")).isRefused("VM default/plain");
    }

    private static String valuesOfTheManual() {
        String recipe = new Page(Lab.DIRECTORY.resolve("../docs/install.md"))
                .blocks("sh").stream()
                        .filter(block -> block.startsWith("helm install"))
                        .findFirst()
                        .orElseThrow();
        return Pattern.compile("--set (\\S+)")
                .matcher(recipe)
                .results()
                .map(found -> found.group(1))
                .collect(joining(","));
    }
}

package io.harvesterhci.vgpu.lab.harvester.stock.common;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.ExecWatch;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/** Runs commands in the pods of one node. */
public final class Pods {
    private static final Duration LIMIT = Duration.ofMinutes(1);

    private final KubernetesClient client;
    private final String node;

    public Pods(KubernetesClient client, String node) {
        this.client = client;
        this.node = node;
    }

    /** Returns the command's output, and throws if no such pod is running or the command fails. */
    public String exec(String namespace, String selector, String container, String... command) {
        Pod pod = client
                .pods()
                .inNamespace(namespace)
                .withLabelSelector(selector)
                .withFields(Map.of("spec.nodeName", node, "status.phase", "Running"))
                .list()
                .getItems()
                .stream()
                .filter(each -> !each.isMarkedForDeletion())
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("No pod with " + selector + " is running on " + node));
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        try (ExecWatch watch = client.pods()
                .resource(pod)
                .inContainer(container)
                .writingOutput(output)
                .writingError(output)
                .exec(command)) {
            Integer exitCode = watch.exitCode()
                    .orTimeout(LIMIT.toSeconds(), TimeUnit.SECONDS)
                    .join();
            String text = output.toString(StandardCharsets.UTF_8).strip();
            if (!Objects.equals(exitCode, 0)) {
                throw new IllegalStateException(String.join(" ", command) + " ended with " + exitCode + ": " + text);
            }
            return text;
        }
    }
}

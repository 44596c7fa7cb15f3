package io.harvesterhci.vgpu.lab.e2e;

import static io.harvesterhci.vgpu.lab.e2e.Lab.eventually;
import static io.harvesterhci.vgpu.lab.e2e.Lab.get;
import static io.harvesterhci.vgpu.lab.e2e.Lab.kubectl;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;

/** A VGPUPool, as an administrator applies it and waits for it. */
record Pool(String name) {
    /** Takes the spec in YAML's flow style, without its braces. */
    String manifest(String spec) {
        return """
                apiVersion: vgpu.harvesterhci.io/v1alpha1
                kind: VGPUPool
                metadata: {name: %s}
                spec: {%s}
                """.formatted(name, spec);
    }

    Pool set(String spec) {
        Lab.apply(manifest(spec));
        return this;
    }

    /** kubectl ignores a condition that is about an older generation. */
    void awaitReady() {
        Command waited = Lab.attemptKubectl("", "wait", "vgpupool/" + name, "--for=condition=Ready", "--timeout=3m");
        assertThat(waited.exitCode()).as(() -> status().toString()).isZero();
    }

    /** Returns the message. */
    String awaitReason(String reason) {
        eventually(() -> assertThat(status().at("/conditions/0/reason").asText())
                .as(() -> status().toString())
                .isEqualTo(reason));
        return status().at("/conditions/0/message").asText();
    }

    JsonNode status() {
        return get("vgpupool", name).path("status");
    }

    void delete() {
        kubectl("delete", "vgpupool", name);
    }
}

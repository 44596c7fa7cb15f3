package io.harvesterhci.vgpu.lab.e2e;

import static io.harvesterhci.vgpu.lab.e2e.Lab.SYSTEM;
import static io.harvesterhci.vgpu.lab.e2e.Lab.eventually;
import static io.harvesterhci.vgpu.lab.e2e.Lab.json;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;

/** A request to the API server that is only tried, so it can be repeated until the webhooks have caught up. */
record Attempt(String input, List<String> arguments) {
    static Attempt toPatch(String object, String mergePatch) {
        return new Attempt("", List.of("patch", object, SYSTEM, "--type=merge", "--patch=" + json(mergePatch)));
    }

    static Attempt toAsk(String slot, String type) {
        return toPatch("vgpudevice/" + slot, "{'spec': {'enabled': true, 'vGPUTypeName': '" + type + "'}}");
    }

    static Attempt toDisable(String object) {
        return toPatch(object, "{'spec': {'enabled': false}}");
    }

    static Attempt toDelete(String object) {
        return new Attempt("", List.of("delete", object, SYSTEM));
    }

    static Attempt toApply(String manifest) {
        return new Attempt(manifest, List.of("apply", "-f", "-"));
    }

    Attempt with(String... flags) {
        return new Attempt(input, Lab.concat(arguments, flags));
    }

    void isRefused(String... words) {
        eventually(() -> {
            Command tried = run();
            assertThat(tried.exitCode()).as("%s: %s", arguments, tried.output()).isNotZero();
            assertThat(tried.errors()).containsAnyOf("denied", "forbidden");
            Arrays.stream(words).forEach(word -> assertThat(tried.errors()).contains(word));
        });
    }

    void isAdmittedWithWarning(String... words) {
        eventually(() -> {
            Command tried = run();
            tried.succeeded();
            assertThat(tried.errors()).contains("Warning: ").contains(words);
        });
    }

    /** Returns kubectl's output. */
    String isAdmitted() {
        return run().succeeded();
    }

    private Command run() {
        return Lab.attemptKubectl(
                input, Lab.concat(arguments, "--dry-run=server").toArray(String[]::new));
    }
}

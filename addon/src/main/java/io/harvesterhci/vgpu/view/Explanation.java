package io.harvesterhci.vgpu.view;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The output of {@code vgpu why}. Only a VM that has its vGPUs has no next step. */
public record Explanation(
        String vm,
        State state,
        List<String> resources,
        String message,
        @Nullable String nextStep) {
    /** Where a VM stands. */
    public enum State {
        @JsonProperty("AsksForNone")
        ASKS_FOR_NONE,
        @JsonProperty("Stopped")
        STOPPED,
        @JsonProperty("NeedsRestart")
        NEEDS_RESTART,
        @JsonProperty("Waiting")
        WAITING,
        @JsonProperty("Starting")
        STARTING,
        @JsonProperty("HasVGPUs")
        HAS_VGPUS
    }
}

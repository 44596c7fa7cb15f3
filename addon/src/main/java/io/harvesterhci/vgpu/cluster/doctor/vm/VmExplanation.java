package io.harvesterhci.vgpu.cluster.doctor.vm;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The output of {@code vgpu why}. Only a VM with which all is well has no next step.
 *
 * @param reason the code of what keeps it from its vGPUs or devices, or took them
 * @param problem whether it is among the doctor's findings
 * @param held the slots that it has now, each with its type
 * @param devices the resources that it asks for beside its vGPUs
 * @param heldDevices the passed-through devices that it has now
 */
public record VmExplanation(
        String vm,
        State state,
        List<String> resources,
        String message,
        @Nullable String nextStep,
        @Nullable String reason,
        boolean problem,
        List<String> held,
        List<String> devices,
        List<String> heldDevices) {
    /** Where a VM stands. */
    public enum State {
        @JsonProperty("AsksForNone")
        ASKS_FOR_NONE,
        @JsonProperty("Stopped")
        STOPPED,
        @JsonProperty("Evicted")
        EVICTED,
        @JsonProperty("NeedsRestart")
        NEEDS_RESTART,
        @JsonProperty("Waiting")
        WAITING,
        @JsonProperty("Starting")
        STARTING,
        @JsonProperty("HasVGPUs")
        HAS_VGPUS,
        @JsonProperty("Failed")
        FAILED
    }
}

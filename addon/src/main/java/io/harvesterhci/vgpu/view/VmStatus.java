package io.harvesterhci.vgpu.view;

import io.harvesterhci.vgpu.manager.pool.Eviction;
import io.harvesterhci.vgpu.model.Text;
import io.harvesterhci.vgpu.view.Explanation.State;
import org.jspecify.annotations.Nullable;

/**
 * Where one VM stands, and why.
 *
 * @param severity null if that is worth no finding and no note
 */
record VmStatus(
        State state,
        String message,
        @Nullable String nextStep,
        @Nullable String reason,
        Problem.@Nullable Severity severity) {
    VmStatus {
        message = Text.line(message);
    }

    static VmStatus plain(State state, String message, @Nullable String nextStep) {
        return new VmStatus(state, message, nextStep, null, null);
    }

    static VmStatus fault(State state, String reason, String message, String nextStep) {
        return new VmStatus(state, message, nextStep, reason, Problem.Severity.FAULT);
    }

    /** That is what a reclaimed VM has agreed to, and so no finding. */
    static VmStatus evicted(Eviction eviction) {
        return new VmStatus(State.EVICTED, eviction.message(), eviction.nextStep(), "Evicted", null);
    }

    boolean isProblem() {
        return severity != null && severity != Problem.Severity.NOTE;
    }

    VmStatus and(String sentence) {
        return new VmStatus(state, message + " " + sentence, nextStep, reason, severity);
    }
}

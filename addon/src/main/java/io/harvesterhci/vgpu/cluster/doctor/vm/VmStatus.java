package io.harvesterhci.vgpu.cluster.doctor.vm;

import io.harvesterhci.vgpu.cluster.doctor.finding.ClusterFinding;
import io.harvesterhci.vgpu.cluster.doctor.vm.VmExplanation.State;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.kube.convert.EvictionRecord;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where one VM stands, and why.
 *
 * @param severity null if that is worth no finding and no note
 * @param isOfDevice what it waits for is a passed-through device, and no vGPU
 */
record VmStatus(
        State state,
        String message,
        @Nullable String nextStep,
        @Nullable String reason,
        ClusterFinding.@Nullable Severity severity,
        boolean isOfDevice) {
    VmStatus {
        message = Text.line(message);
    }

    VmStatus(
            State state,
            String message,
            @Nullable String nextStep,
            @Nullable String reason,
            ClusterFinding.@Nullable Severity severity) {
        this(state, message, nextStep, reason, severity, false);
    }

    static VmStatus plain(State state, String message, @Nullable String nextStep) {
        return new VmStatus(state, message, nextStep, null, null);
    }

    static VmStatus fault(State state, String reason, String message, String nextStep) {
        return new VmStatus(state, message, nextStep, reason, ClusterFinding.Severity.FAULT);
    }

    /** That is what a reclaimed VM has agreed to, and so no finding. */
    static VmStatus evicted(EvictionRecord eviction) {
        return new VmStatus(State.EVICTED, eviction.message(), eviction.nextStep(), "Evicted", null);
    }

    boolean needsAttention() {
        return severity != null && severity != ClusterFinding.Severity.NOTE;
    }

    VmStatus and(Optional<String> sentence) {
        return sentence.map(this::and).orElse(this);
    }

    VmStatus and(String sentence) {
        return new VmStatus(state, message + " " + sentence, nextStep, reason, severity, isOfDevice);
    }

    VmStatus withNextStep(@Nullable String other) {
        return new VmStatus(state, message, other, reason, severity, isOfDevice);
    }

    VmStatus ofDevice() {
        return new VmStatus(state, message, nextStep, reason, severity, true);
    }
}

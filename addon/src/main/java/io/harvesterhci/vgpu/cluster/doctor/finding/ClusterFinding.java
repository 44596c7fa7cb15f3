package io.harvesterhci.vgpu.cluster.doctor.finding;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.harvesterhci.vgpu.api.DeviceEntry;
import io.harvesterhci.vgpu.api.HasConditions;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.common.Text;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Something that is not as it should be, or a note, and what to do about it. */
public record ClusterFinding(
        ChainLink check, Severity severity, String subject, String reason, String message, String nextStep) {
    /** A wait may end by itself. A note is about something normal, and does not count. */
    public enum Severity {
        @JsonProperty("fault")
        FAULT,
        @JsonProperty("waiting")
        WAITING,
        @JsonProperty("note")
        NOTE
    }

    /** The agent is at work. If it fails or hangs, that has a reason of its own. */
    private static final Set<Reason> STEPS =
            Set.of(Reason.ENABLING, Reason.DISABLING, Reason.CHANGING_MODE, Reason.CHANGING_LAYOUT);

    /** Empty for a settled state. A reason of a later release counts as a fault. */
    public static Optional<ClusterFinding> of(
            String subject, @Nullable String code, @Nullable String message, Audience reader) {
        if (code == null) {
            return Optional.empty();
        }
        Optional<Reason> reason = Reason.ofCode(code);
        Reason.Severity reported = reason.map(Reason::severity).orElse(Reason.Severity.FAULT);
        if (reported == Reason.Severity.SETTLED) {
            return Optional.empty();
        }
        Severity severity = Severity.FAULT;
        if (reported == Reason.Severity.WAITING) {
            severity = STEPS.contains(reason.orElseThrow()) ? Severity.NOTE : Severity.WAITING;
        }
        NextStep step = reason.map(known -> NextStep.after(known, reader)).orElse(NextStep.UNKNOWN);
        return Optional.of(step.link().finding(severity, subject, code, requireNonNullElse(message, ""), step.text()));
    }

    public static Optional<ClusterFinding> of(String subject, HasConditions status, Audience reader) {
        return status.ready().flatMap(ready -> of(subject, ready.getReason(), ready.getMessage(), reader));
    }

    /** That of a passed-through device or a NIC. Empty for one that nobody has asked for. */
    public static Optional<ClusterFinding> of(DeviceEntry device, Audience reader) {
        boolean isNic = device.kind().equals(DeviceEntry.NIC);
        return of((isNic ? "NIC " : "Device ") + device.name(), device, reader).map(found -> {
            NextStep step = Reason.ofCode(found.reason)
                    .map(new DeviceStep(device.name(), isNic, reader)::after)
                    .orElse(new NextStep(ChainLink.DEVICES, NextStep.UNKNOWN.text()));
            return found.under(step.link()).withNextStep(step.text());
        });
    }

    /** Whether something is wrong. */
    public boolean needsAttention() {
        return severity != Severity.NOTE;
    }

    public boolean has(Reason other) {
        return reason.equals(other.code());
    }

    public ClusterFinding about(String other) {
        return new ClusterFinding(check, severity, other, reason, message, nextStep);
    }

    public ClusterFinding under(ChainLink other) {
        return new ClusterFinding(other, severity, subject, reason, message, nextStep);
    }

    public ClusterFinding withNextStep(String other) {
        return new ClusterFinding(check, severity, subject, reason, message, Text.line(other));
    }

    public ClusterFinding asNote() {
        return new ClusterFinding(check, Severity.NOTE, subject, reason, message, nextStep);
    }
}

package io.harvesterhci.vgpu.view;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.harvesterhci.vgpu.api.HasConditions;
import io.harvesterhci.vgpu.model.Reason;
import io.harvesterhci.vgpu.model.Text;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Something that is not as it should be, and what to do about it. */
public record Problem(Link check, Severity severity, String subject, String reason, String message, String nextStep) {
    /** A wait may end by itself. */
    public enum Severity {
        @JsonProperty("fault")
        FAULT,
        @JsonProperty("waiting")
        WAITING
    }

    /** Empty for a settled state. A reason of a later release counts as a fault. */
    static Optional<Problem> of(String subject, @Nullable String code, @Nullable String message) {
        if (code == null) {
            return Optional.empty();
        }
        Optional<Reason> reason = Reason.ofCode(code);
        Reason.Severity severity = reason.map(Reason::severity).orElse(Reason.Severity.FAULT);
        NextStep step = reason.flatMap(NextStep::after).orElse(NextStep.UNKNOWN);
        return severity == Reason.Severity.SETTLED
                ? Optional.empty()
                : Optional.of(new Problem(
                        step.link(),
                        severity == Reason.Severity.FAULT ? Severity.FAULT : Severity.WAITING,
                        subject,
                        code,
                        Text.line(requireNonNullElse(message, "")),
                        step.text()));
    }

    static Optional<Problem> of(String subject, HasConditions status) {
        return status.ready().flatMap(ready -> of(subject, ready.getReason(), ready.getMessage()));
    }

    Problem about(String other) {
        return new Problem(check, severity, other, reason, message, nextStep);
    }
}

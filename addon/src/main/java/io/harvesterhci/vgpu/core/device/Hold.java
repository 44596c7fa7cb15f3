package io.harvesterhci.vgpu.core.device;

import io.harvesterhci.vgpu.core.common.Reason;
import org.jspecify.annotations.Nullable;

/**
 * One source's reason not to take a device away: it is held, or that is unknown. A device with none is free.
 *
 * @param detail who has it, or why that is unknown
 * @param holder the pod that it is assigned to or awaited by
 */
public record Hold(Kind kind, String detail, @Nullable Holder holder) {
    /** The most telling first. */
    public enum Kind {
        /** The kubelet has given it to a pod. */
        ASSIGNED("held by %s"),
        /** The kubelet or the API server could not be asked. */
        UNKNOWN("possibly held (%s)"),
        /** Its own driver names a VM that has it open. */
        OPEN_IN_DRIVER("open in VM %s, says the driver"),
        /** The node's processes could not be searched. */
        OPENER_UNKNOWN("possibly open in a VM (%s)"),
        /** Something has it open, though the kubelet takes it for free. */
        OPEN("open in %s"),
        /** A pod that is bound to the node asks for its resource, and has no device yet. */
        AWAITED("kept for %s, which is starting"),
        /** It was allocated too recently for the kubelet's list to show it. */
        JUST_ALLOCATED("just given to %s");

        private final String phrase;

        Kind(String phrase) {
            this.phrase = phrase;
        }

        public Hold by(Holder holder) {
            return new Hold(this, holder.toString(), holder);
        }

        public Hold of(String detail) {
            return new Hold(this, detail, null);
        }
    }

    /** That of a change which waits for this hold to end. */
    public Reason reason() {
        return switch (kind) {
            case UNKNOWN, OPENER_UNKNOWN -> Reason.HOLDER_UNKNOWN;
            case OPEN, OPEN_IN_DRIVER -> Reason.STILL_OPEN;
            case ASSIGNED, AWAITED, JUST_ALLOCATED -> Reason.IN_USE;
        };
    }

    /** Completes "The device is". */
    public String description() {
        return kind.phrase.formatted(detail);
    }
}

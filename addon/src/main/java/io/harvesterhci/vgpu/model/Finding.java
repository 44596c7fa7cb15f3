package io.harvesterhci.vgpu.model;

/** A reason, with a message that gives the cause and the next step. */
public record Finding(Reason reason, String message) {
    public Finding {
        message = Text.line(message);
    }

    public boolean is(Reason other) {
        return reason == other;
    }
}

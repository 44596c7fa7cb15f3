package io.harvesterhci.vgpu.lab.simulator;

import java.util.List;
import java.util.function.Function;

/** How a simulated command ends. */
public record Reply(int exitCode, String output) {
    /** The command is still running, and always will be. */
    public static final Reply HANGS = new Reply(-1, "");

    static final Reply OK = new Reply(0, "");

    /** Takes a step for each item, up to the first that fails. Nothing is undone. */
    static <T> Reply ofEach(List<T> items, Function<T, Reply> step) {
        Reply reply = OK;
        for (T item : items) {
            reply = step.apply(item).after(reply.output());
            if (reply.exitCode() != 0) {
                break;
            }
        }
        return reply;
    }

    Reply after(String earlierOutput) {
        return new Reply(exitCode, earlierOutput + output);
    }
}

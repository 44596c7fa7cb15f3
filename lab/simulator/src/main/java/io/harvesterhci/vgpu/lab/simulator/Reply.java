package io.harvesterhci.vgpu.lab.simulator;

/** How a simulated command ends. */
public record Reply(int exitCode, String output) {
    /** The command is still running, and always will be. */
    public static final Reply HANGS = new Reply(-1, "");

    static final Reply OK = new Reply(0, "");
}

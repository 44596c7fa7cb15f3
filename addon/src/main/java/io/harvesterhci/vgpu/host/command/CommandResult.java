package io.harvesterhci.vgpu.host.command;

/** How a command ended, with its standard output and error together. */
public record CommandResult(int exitCode, String output) {
    /** For a message: {@code exited with 1 and printed "…"}. */
    public String describe() {
        return "exited with " + exitCode + " and printed "
                + (output.isBlank() ? "nothing" : '"' + output.strip() + '"');
    }
}

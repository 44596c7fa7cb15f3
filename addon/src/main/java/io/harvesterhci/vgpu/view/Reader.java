package io.harvesterhci.vgpu.view;

/** Where a finding is read, which decides what its reader can do about it. */
public enum Reader {
    COMMAND_LINE,
    CONSOLE;

    String choose(String onCommandLine, String inConsole) {
        return this == CONSOLE ? inConsole : onCommandLine;
    }
}

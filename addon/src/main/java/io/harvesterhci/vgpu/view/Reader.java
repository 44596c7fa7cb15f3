package io.harvesterhci.vgpu.view;

import io.harvesterhci.vgpu.api.Keys;
import java.util.regex.Pattern;

/** Where a finding is read, which decides what its reader can do about it. */
public enum Reader {
    COMMAND_LINE,
    CONSOLE;

    private static final Pattern WHEN_IDLE =
            Pattern.compile(",? or annotate [^.]* with " + Pattern.quote(Keys.WHEN_IDLE_ANNOTATION) + "=true[^.]*");

    /** A webhook's refusal, without the advice that this reader cannot follow. */
    public String reword(String refusal) {
        return choose(refusal, WHEN_IDLE.matcher(refusal).replaceAll(""));
    }

    String choose(String onCommandLine, String inConsole) {
        return this == CONSOLE ? inConsole : onCommandLine;
    }
}

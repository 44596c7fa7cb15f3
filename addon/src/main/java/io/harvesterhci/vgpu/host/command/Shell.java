package io.harvesterhci.vgpu.host.command;

import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** Runs programs on the node or in a pod. Arguments are passed as a list; no shell reads them. */
@FunctionalInterface
public interface Shell {
    /** Fails if the command cannot be started, or has not ended within the limit. */
    CommandResult run(List<String> command, Duration limit) throws IOException, InterruptedException;
}

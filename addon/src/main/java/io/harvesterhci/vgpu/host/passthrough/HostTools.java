package io.harvesterhci.vgpu.host.passthrough;

import io.harvesterhci.vgpu.host.command.CommandResult;
import io.harvesterhci.vgpu.host.command.Shell;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** The node's own programs, for what sysfs cannot do. */
record HostTools(Shell shell) {
    private static final Duration LIMIT = Duration.ofSeconds(10);

    void modprobe(String module) throws IOException {
        run(List.of("modprobe", module));
    }

    /** The agent's pod has a network of its own, in which the node's interfaces do not show. */
    String ip(List<String> arguments) throws IOException {
        return run(Stream.concat(Stream.of("nsenter", "--net=/proc/1/ns/net", "ip"), arguments.stream())
                .toList());
    }

    private String run(List<String> command) throws IOException {
        try {
            CommandResult result = shell.run(command, LIMIT);
            if (result.exitCode() != 0) {
                throw new IOException(String.join(" ", command) + " " + result.describe());
            }
            return result.output();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException(String.join(" ", command) + " was interrupted");
        }
    }
}

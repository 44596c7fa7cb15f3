package io.harvesterhci.vgpu.host.command;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** Runs the node's own programs. They need the node's libraries, so they run under its root. */
public record HostShell(Path hostRoot) implements Shell {
    private static final String SEARCH_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

    @Override
    public CommandResult run(List<String> command, Duration limit) throws IOException, InterruptedException {
        return runHere(
                Stream.concat(Stream.of("chroot", hostRoot.toAbsolutePath().toString()), command.stream())
                        .toList(),
                limit);
    }

    public static CommandResult runHere(List<String> command, Duration limit) throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().clear();
        builder.environment().put("PATH", SEARCH_PATH);
        Process process = builder.start();
        process.getOutputStream().close();
        CommandOutput output = new CommandOutput();
        Thread reader = new Thread(() -> drain(process, output), "command-output");
        reader.setDaemon(true);
        reader.start();
        if (!process.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS)) {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
            throw new IOException("no answer within " + limit.toSeconds() + " s");
        }
        // A child that it left behind may keep the pipe open for good.
        reader.join(1_000);
        return output.endedWith(process.exitValue());
    }

    private static void drain(Process process, CommandOutput output) {
        try (InputStream printed = process.getInputStream()) {
            printed.transferTo(output);
        } catch (IOException e) {
            LoggerFactory.getLogger(HostShell.class).debug("Lost the rest of a command's output", e);
        }
    }
}

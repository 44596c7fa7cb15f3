package io.harvesterhci.vgpu.lab.kernel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Scanner;

/** Linux under QEMU, and its shell. {@code lab/kernel/boot} says what the working directory holds. */
final class Guest implements AutoCloseable {
    static final Path LOGS = Path.of("../target/logs/kernel");

    private static final Duration LIMIT = Duration.ofMinutes(3);
    private static final String END = "exited with ";

    private final Path directory;
    private final String logName;
    private final Process qemu;
    private final BufferedReader output;

    /** A process that has a device open, as a VM's QEMU has. */
    record Holder(Guest guest, String pid) {
        /** As the agent names it. */
        String description() {
            return "process " + pid + " (qemu-stand-in)";
        }

        void close() {
            guest.run("kill %s; while [ -e /proc/%<s/fd/0 ]; do usleep 20000; done".formatted(pid));
        }
    }

    Guest(Path directory, String iommu, String logName) throws IOException {
        this.logName = logName;
        this.directory = directory;
        qemu = new ProcessBuilder(Path.of("boot").toAbsolutePath().toString(), iommu)
                .directory(directory.toFile())
                .redirectError(
                        Redirect.appendTo(directory.resolve("console.log").toFile()))
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(qemu::destroyForcibly));
        output = qemu.inputReader(UTF_8);
        answerTo("the boot");
    }

    /** What a command prints. If it fails, that is the exception's message. */
    synchronized String attempt(String command) throws IOException {
        qemu.getOutputStream().write((command + "\n").getBytes(UTF_8));
        qemu.getOutputStream().flush();
        return answerTo(command);
    }

    String run(String command) {
        try {
            return attempt(command);
        } catch (IOException e) {
            throw new UncheckedIOException(command + ": " + e.getMessage(), e);
        }
    }

    Holder open(String groupNode, String deviceId) throws IOException {
        return new Holder(this, attempt("qemu-stand-in " + groupNode + " " + deviceId));
    }

    /** Nothing is stopped first, as when the power fails. */
    synchronized void reboot() throws IOException {
        attempt("reboot -f");
    }

    void tellMonitor(String command) throws IOException {
        try (SocketChannel monitor =
                SocketChannel.open(UnixDomainSocketAddress.of(directory.resolve("monitor.sock")))) {
            Channels.newOutputStream(monitor).write((command + "\n").getBytes(UTF_8));
            Scanner replies = new Scanner(monitor, UTF_8);
            // One prompt comes before the command, and one after.
            replies.findWithinHorizon("\\(qemu\\)", 0);
            replies.findWithinHorizon("\\(qemu\\)", 0);
        }
    }

    @Override
    public void close() throws IOException {
        qemu.destroyForcibly().onExit().join();
        Path logs = Files.createDirectories(LOGS);
        Files.copy(directory.resolve("console.log"), logs.resolve(logName + "-console.log"), REPLACE_EXISTING);
    }

    private String answerTo(String what) throws IOException {
        try {
            return assertTimeoutPreemptively(LIMIT, this::readAnswer, what);
        } catch (AssertionError e) {
            // Its shell is stuck, and every later command would wait as long.
            qemu.destroyForcibly();
            throw e;
        }
    }

    private String readAnswer() throws IOException {
        StringBuilder text = new StringBuilder();
        for (String line = output.readLine(); line != null; line = output.readLine()) {
            if (line.equals(END + 0)) {
                return text.toString().strip();
            }
            if (line.startsWith(END)) {
                throw new IOException(text.toString().strip());
            }
            text.append(line).append('\n');
        }
        throw new IOException("QEMU has ended: " + Files.readString(directory.resolve("console.log")));
    }
}

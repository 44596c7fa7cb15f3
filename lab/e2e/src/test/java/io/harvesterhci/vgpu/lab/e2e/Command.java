package io.harvesterhci.vgpu.lab.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A finished command. */
record Command(List<String> words, int exitCode, String output, String errors) {
    private static final Duration LIMIT = Duration.ofMinutes(15);

    static Command run(String input, List<String> words) {
        try {
            Path output = Files.createTempFile("lab-e2e", ".out");
            Path errors = Files.createTempFile("lab-e2e", ".err");
            Process process = new ProcessBuilder(words)
                    .redirectOutput(output.toFile())
                    .redirectError(errors.toFile())
                    .start();
            try {
                try (OutputStream in = process.getOutputStream()) {
                    in.write(input.getBytes(UTF_8));
                }
                assertThat(process.waitFor(LIMIT.toSeconds(), TimeUnit.SECONDS))
                        .as("%s ends", words)
                        .isTrue();
                return new Command(words, process.exitValue(), Files.readString(output), Files.readString(errors));
            } finally {
                process.destroy();
                Files.delete(output);
                Files.delete(errors);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    /** The output of a command that had to succeed. */
    String succeeded() {
        assertThat(exitCode).as("%s%n%s%s", words, output, errors).isZero();
        return output;
    }
}

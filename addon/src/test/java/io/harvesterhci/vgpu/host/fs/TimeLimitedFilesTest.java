package io.harvesterhci.vgpu.host.fs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TimeLimitedFilesTest {
    private Instant now = Instant.EPOCH;

    @Test
    void aWriteThatBlocksIsNotRepeatedAndHoldsUpNoOther(@TempDir Path root) throws Exception {
        assertThat(new ProcessBuilder("mkfifo", root.resolve("unbind").toString())
                        .start()
                        .waitFor())
                .isZero();
        Files.createFile(root.resolve("bind"));
        HostFiles files = new TimeLimitedFiles(new HostDirectory(root), Duration.ofMillis(1), () -> now);

        assertThatThrownBy(() -> files.write("unbind", "a"))
                .isInstanceOf(TimeLimitedFiles.WriteUnderWayException.class);
        now = now.plusSeconds(60);
        assertThatThrownBy(() -> files.write("unbind", "a"))
                .hasMessageContaining("/unbind: the kernel does not answer");
        await().ignoreExceptions().untilAsserted(() -> files.write("bind", "b"));

        assertThat(root.resolve("bind")).hasContent("b");
        try (InputStream kernel = Files.newInputStream(root.resolve("unbind"))) {
            assertThat(kernel.read()).isEqualTo('a');
        }
    }
}

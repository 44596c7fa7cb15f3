package io.harvesterhci.vgpu.lab.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How the lab gets its programs, tried with a made-up one whose makers publish it in a local folder. */
class ToolsIT {
    @TempDir
    Path directory;

    private String checksum;

    @BeforeEach
    void publish() throws IOException {
        Path release = Files.createDirectories(directory.resolve("release/widget-2"));
        writeWidget(release, "2");
        checksum = Command.run(
                        "",
                        List.of(
                                "sh",
                                "-c",
                                "cd $0/.. && tar -czf w.tar.gz release && sha256sum w.tar.gz | tee w.tar.gz.sha256",
                                release.getParent().toString()))
                .succeeded()
                .substring(0, 64);
    }

    @Test
    void takesAProgramOnThePathIfItFits() throws IOException {
        writeWidget(directory, "2");

        ensureWidget("wrong").succeeded();

        assertThat(Files.readSymbolicLink(directory.resolve("cache/bin/widget")))
                .isEqualTo(directory.resolve("widget"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void fetchesTheReleaseIfThatOnThePathDoesNotFit(boolean pinned) throws IOException {
        writeWidget(directory, "1");

        ensureWidget(pinned ? checksum : "published").succeeded();

        assertThat(Command.run("", List.of(directory.resolve("cache/bin/widget").toString()))
                        .succeeded())
                .isEqualTo("2\n");
    }

    @Test
    void refusesAReleaseWithAnotherChecksumAndSaysWhatToInstall() {
        Command ensure = ensureWidget("0".repeat(64));

        assertThat(ensure.exitCode()).isEqualTo(1);
        assertThat(ensure.errors()).contains("could not find or fetch", "\n  widget");
        assertThat(directory.resolve("cache/bin")).isEmptyDirectory();
    }

    private Command ensureWidget(String expectedChecksum) {
        return Command.run(
                """
                set -euo pipefail
                PATH=$PATH:$2 LAB_CACHE=$2/cache release="file://$2/w.tar.gz $3"
                . "$1/lib/common.sh"
                . "$1/lib/tools.sh"
                tool_widget() { programs=(widget) releases=("$release"); fits() { [[ $("$1") == 2 ]]; }; }
                ensure_tools widget
                """, List.of("bash", "-s", Lab.DIRECTORY.toString(), directory.toString(), expectedChecksum));
    }

    private static void writeWidget(Path folder, String version) throws IOException {
        Path widget = Files.writeString(folder.resolve("widget"), "#!/bin/sh\necho " + version + "\n");
        Files.setPosixFilePermissions(widget, PosixFilePermissions.fromString("rwxr-xr-x"));
    }
}

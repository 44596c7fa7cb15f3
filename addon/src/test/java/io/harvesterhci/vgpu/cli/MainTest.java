package io.harvesterhci.vgpu.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MainTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                                        | 2 | Missing required subcommand
            inspcet                                   | 2 | vgpu inspect
            inspect -o yaml                           | 2 | 'yaml'
            inspect --host-root /nowhere              | 1 | there is no directory /nowhere/sys
            agent                                     | 2 | --node-name
            agent --node-name n --rescan-interval 0s  | 2 | such as 30s or 2m
            agent --node-name n --driver-timeout 30   | 2 | such as 30s or 2m
            agent --node-name n --fatal-xids 79;48    | 2 | such as 48,79
            manager --kubevirt kubevirt               | 2 | NAMESPACE/NAME
            manager --health-port 70000               | 2 | is not a port
            """)
    void badInputGetsAShortErrorThatNamesTheCause(String line, int exitCode, String complaint) {
        Run run = Run.of(line.isEmpty() ? new String[0] : line.split(" "));

        assertThat(run.exitCode()).isEqualTo(exitCode);
        assertThat(run.errors()).startsWith("vgpu: ").contains(complaint).doesNotContain("Exception");
        assertThat(run.output()).isEmpty();
    }
}

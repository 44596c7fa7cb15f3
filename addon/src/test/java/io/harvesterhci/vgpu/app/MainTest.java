package io.harvesterhci.vgpu.app;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MainTest {
    /** Agent and manager set the log level of their process, which the other tests share. */
    @AfterEach
    void resetTheLogLevel() {
        System.clearProperty("org.slf4j.simpleLogger.log.io.harvesterhci");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                                        | 2 | Missing required subcommand
            inspcet                                   | 2 | vgpu inspect
            inspect -o xml                            | 2 | 'xml'
            inspect --node a                          | 2 | --bundle
            enable                                    | 2 | name a GPU
            enable a --count 2                        | 2 | needs --type
            enable --type a --count 0                 | 2 | 1 or more
            enable a --mode big                       | 2 | EqualSize
            disable a --timeout 5                     | 2 | such as 30s or 2m
            why                                       | 2 | 'VM'
            doctor --node a                           | 2 | add --bundle
            doctor --bundle pom.xml                   | 1 | pom.xml exists
            ui --port 70000                           | 2 | is not a port
            status --kubeconfig /nowhere              | 1 | there is no kubeconfig /nowhere
            --kubeconfig /nowhere types               | 1 | there is no kubeconfig /nowhere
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

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            d                           | devices disable doctor :4
            enable --t                  | --timeout --type :4
            status --he                 | --help :4
            status -o y                 | yaml :4
            --context a enable --mode M | MIG MixedSize :4
            plan -f po                  | :0
            why --kubeconfig /nowhere a | :4
            """)
    void theLastWordIsCompleted(String words, String answer) {
        assertThat(Run.of(("__complete " + words).split(" ")).output().lines()).containsExactly(answer.split(" "));
    }

    @ParameterizedTest
    @ValueSource(strings = {"status", "types", "enable", "disable", "why", "blockers", "doctor", "ui", "plan"})
    void helpHasExamplesThatCanBeParsed(String command) {
        assertThat(Run.of(command, "--help").output().lines().filter(line -> line.startsWith("  kubectl vgpu ")))
                .isNotEmpty()
                .allSatisfy(example -> assertThat(Main.commandLine()
                                .parseArgs(example.substring("  kubectl vgpu ".length())
                                        .split(" "))
                                .subcommand()
                                .commandSpec()
                                .name())
                        .isEqualTo(command));
    }
}

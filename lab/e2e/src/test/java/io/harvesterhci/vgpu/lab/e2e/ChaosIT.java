package io.harvesterhci.vgpu.lab.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A short run of the lab's fault campaign, which starts and ends its own lab. */
@Tag("release")
class ChaosIT {
    @Test
    void everyPromiseIsKeptUnderTwelveFaults() {
        assertThat(chaos("--rounds", "3").succeeded()).contains("Every promise was kept: 12 faults in 3 rounds");
    }

    @Test
    void aSeedTellsTheSameStoryInEachProcess() {
        String story = chaos("--seed", "7", "--histories", "1").succeeded();

        assertThat(story)
                .contains("FAULT", "1 histories from seed 7, 0 failed")
                .isEqualTo(chaos("--histories", "1", "--seed", "7").succeeded());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "--rounds 0 | takes a number",
                "--seed | takes a number",
                "--rounds 1 --cycles 1 | choose one",
                "--round 1 | no option --round"
            })
    void aWrongCommandLineIsExplained(String arguments, String words) {
        Command run = chaos(arguments.split(" "));

        assertThat(run.exitCode()).isEqualTo(2);
        assertThat(run.errors()).contains(words, "Usage:");
    }

    private static Command chaos(String... arguments) {
        return Command.run(
                "",
                Lab.concat(
                        List.of(
                                "env",
                                "CHAOS_STATE=" + Lab.STATE,
                                Lab.DIRECTORY.resolve("chaos").toString()),
                        arguments));
    }
}

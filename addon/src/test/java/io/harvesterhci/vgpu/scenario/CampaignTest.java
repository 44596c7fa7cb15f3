package io.harvesterhci.vgpu.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CampaignTest {
    @Test
    void everyPromiseIsKeptInTwentyHistories() {
        assertEveryPromiseIsKept(1, 20);
    }

    @Test
    @Tag("slow")
    @Tag("background")
    void andInHundredsMore() {
        assertEveryPromiseIsKept(21, 330);
    }

    private static void assertEveryPromiseIsKept(long firstSeed, int count) {
        List<History.Outcome> outcomes = Campaign.run(firstSeed, count);

        assertThat(outcomes)
                .filteredOn(outcome -> outcome.failure() != null)
                .as("lab/chaos --histories 1 --seed SEED tells the story")
                .isEmpty();
        // Histories in which nothing happens would keep every promise too.
        assertThat(outcomes.stream().mapToInt(History.Outcome::faults).sum()).isGreaterThan(5 * count);
        assertThat(outcomes.stream().mapToInt(History.Outcome::vmStarts).sum()).isGreaterThan(2 * count);
    }

    @ParameterizedTest
    @ValueSource(longs = {3, 4, 5})
    @Tag("slow")
    @Tag("background")
    void aSeedGivesTheSameStoryEachTime(long seed) {
        List<String> story = History.run(seed).story();

        assertThat(History.run(seed).story())
                .isEqualTo(story)
                .isNotEqualTo(History.run(seed + 1).story());
    }
}

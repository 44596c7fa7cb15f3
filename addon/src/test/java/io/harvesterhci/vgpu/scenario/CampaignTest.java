package io.harvesterhci.vgpu.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CampaignTest {
    @Test
    void everyPromiseIsKeptInFiveHundredHistories() {
        List<History.Outcome> outcomes = Campaign.run(1, 500);

        assertThat(outcomes)
                .filteredOn(outcome -> outcome.failure() != null)
                .as("lab/chaos --histories 1 --seed SEED tells the story")
                .isEmpty();
        // Histories in which nothing happens would keep every promise too.
        assertThat(outcomes.stream().mapToInt(History.Outcome::faults).sum()).isGreaterThan(2_500);
        assertThat(outcomes.stream().mapToInt(History.Outcome::vmStarts).sum()).isGreaterThan(1_000);
    }

    @ParameterizedTest
    @ValueSource(longs = {3, 4, 5})
    void aSeedGivesTheSameStoryEachTime(long seed) {
        List<String> story = History.run(seed).story();

        assertThat(History.run(seed).story())
                .isEqualTo(story)
                .isNotEqualTo(History.run(seed + 1).story());
    }
}

package io.harvesterhci.vgpu.lab.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.harvesterhci.vgpu.lab.faults.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReportTest {
    private static final Figure TIME = Figure.of("enable", "Time", "ms", 30).beside(15);

    @TempDir
    Path directory;

    @Test
    void eachKindOfTargetIsMetUpToItsLimitAndMissedPastIt() {
        assertThat(List.of(TIME.atMost(30), TIME.atMostTimes(2), TIME.atMostMore(15)))
                .map(Figure::met)
                .containsOnly(true);
        assertThat(List.of(TIME.atMost(29.9), TIME.atMostTimes(1.99), TIME.atMostMore(14.9)))
                .map(Figure::met)
                .containsOnly(false);
        assertThat(TIME.met()).isNull();
    }

    @Test
    void oneMissAmongTheFiguresOfSeveralLabsFailsTheRunAndIsShown() throws IOException {
        Path file = directory.resolve("figures");
        Report.append(file, List.of(TIME.atMostTimes(2), Figure.of("fleet", "Writes", "", 51234)));
        assertThat(Report.read(file).missesATarget()).isFalse();

        Report.append(file, List.of(Figure.of("footprint", "Share", "%", 1.2345).atMost(1)));

        Report report = Report.read(file);
        assertThat(report.missesATarget()).isTrue();
        assertThat(report.table()).startsWith("""
                BENCHMARK  FIGURE  MEASURED  BASELINE  TARGET
                enable     Time    30 ms     15 ms     at most 2 times  met
                fleet      Writes  51234
                footprint  Share   1.23 %              at most 1 %      MISSED
                """);
        assertThat(Json.parse(report.json()).findValues("met"))
                .map(JsonNode::asText)
                .containsExactly("true", "null", "false");
    }

    @ParameterizedTest
    @CsvSource({"9, 50, 5", "50, 100, 50", "200, 99, 198", "1, 50, 1"})
    void aPercentileIsATimeThatWasMeasured(int count, int percent, double millis) {
        Timings timings = new Timings();
        IntStream.range(0, count).forEach(index -> timings.add(Duration.ofMillis(count - index)));

        assertThat(timings.percentileMillis(percent)).isEqualTo(millis);
    }
}

package io.harvesterhci.vgpu;

import static java.util.stream.Collectors.toCollection;
import static org.assertj.core.api.Assertions.assertThat;

import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.model.Reason;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** What people look up must be in the manual. */
class ManualTest {
    private static final Path API = Path.of("../docs/api.md");

    @Test
    void everyReasonIsExplained() {
        assertThat(API)
                .content()
                .contains(Arrays.stream(Reason.values())
                        .map(reason -> "| `" + reason.code() + "` |")
                        .toList());
    }

    @Test
    void everyMetricIsExplainedAndAlertsUseNoOther() throws IOException {
        Path sources = Path.of("src/main/java/io/harvesterhci/vgpu/metrics");
        Set<String> served = metricsIn(sources.resolve("AgentMetrics.java"));
        served.addAll(metricsIn(sources.resolve("ManagerMetrics.java")));

        assertThat(metricsIn(Path.of("../docs/metrics.md"))).isEqualTo(served);
        assertThat(metricsIn(Path.of("../deploy/chart/harvester-vgpu/files/alerts.yaml")))
                .isNotEmpty()
                .isSubsetOf(served);
    }

    private static Set<String> metricsIn(Path file) throws IOException {
        return Pattern.compile("vgpu_[a-z_]+")
                .matcher(Files.readString(file))
                .results()
                .map(found -> found.group())
                .collect(toCollection(TreeSet::new));
    }

    @Test
    void everyLabelAndAnnotationIsExplained() throws IllegalAccessException {
        for (Field key : Keys.class.getFields()) {
            assertThat(API).content().contains("`" + key.get(null) + "`");
        }
    }
}

package io.harvesterhci.vgpu;

import static org.assertj.core.api.Assertions.assertThat;

import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.model.Reason;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.Arrays;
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
    void everyLabelAndAnnotationIsExplained() throws IllegalAccessException {
        for (Field key : Keys.class.getFields()) {
            assertThat(API).content().contains("`" + key.get(null) + "`");
        }
    }
}

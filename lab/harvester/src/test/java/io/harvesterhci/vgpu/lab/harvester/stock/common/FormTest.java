package io.harvesterhci.vgpu.lab.harvester.stock.common;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FormTest {
    @ParameterizedTest
    @CsvSource({
        "v1.5.0, NVIDIA RTX5000-Ada-4Q, nvidia.com/NVIDIA_RTX5000-ADA-4Q",
        "v1.7.1, NVIDIA RTX5000-Ada-4Q, nvidia.com/NVIDIA_RTX5000-Ada-4Q",
        "v1.8.1, ' GRID  A100/1.5C ', nvidia.com/GRID_A100_1_5C"
    })
    void namesAResourceAfterItsType(String tag, String type, String resource) {
        assertThat(Form.ofTag(tag).resourceName(type)).isEqualTo(resource);
    }

    @Test
    void namesADeviceAfterItsNodeAndAddress() {
        assertThat(Names.device("node1", "0000:08:00.4")).isEqualTo("node1-000008004");
    }
}

package io.harvesterhci.vgpu.kubevirt;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeviceKindTest {
    @ParameterizedTest
    @CsvSource({
        "MEDIATED, nvidia.com/NVIDIA_A2-4Q, MDEV_PCI_RESOURCE_NVIDIA_COM_NVIDIA_A2-4Q",
        "PCI, nvidia.com/NVIDIA_RTX5000-Ada-4Q, PCI_RESOURCE_NVIDIA_COM_NVIDIA_RTX5000-ADA-4Q",
        "PCI, my-co.example.com/l40s.2q, PCI_RESOURCE_MY-CO_EXAMPLE_COM_L40S_2Q"
    })
    void setsTheOneVariableThatTheLauncherReads(DeviceKind kind, String resource, String variable) {
        assertThat(kind.launcherEnvironment(resource, List.of("b", "a"))).isEqualTo(Map.of(variable, "a,b"));
    }
}

package io.harvesterhci.vgpu.kubevirt;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.kubevirt.v1.VirtualMachine;
import io.kubevirt.v1.VirtualMachineInstance;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LifecycleTest {
    private static final KubernetesSerialization YAML = new KubernetesSerialization();

    @ParameterizedTest
    @CsvSource({"null, null, true", "2030-01-01T00:00:00Z, null, false", "2030-01-01T00:00:00Z, Start, true"})
    void aFailureDuringDeletionIsRerunOnlyOnRequest(String deleted, String action, boolean again) {
        VirtualMachine vm = YAML.unmarshal("""
                spec: {runStrategy: RerunOnFailure}
                status: {stateChangeRequests: [{action: %s}]}
                """.formatted(action), VirtualMachine.class);
        VirtualMachineInstance instance = YAML.unmarshal("""
                metadata:
                  deletionTimestamp: %s
                status: {phase: Failed}
                """.formatted(deleted), VirtualMachineInstance.class);

        assertThat(Lifecycle.startsAgain(vm, Optional.of(instance))).isEqualTo(again);
    }
}

package io.harvesterhci.vgpu.kubevirt;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.kubevirt.v1.VirtualMachine;
import io.kubevirt.v1.VirtualMachineInstance;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeviceRequestsTest {
    private static final KubernetesSerialization JSON = new KubernetesSerialization();
    private static final String SPEC = """
            {"domain": {"cpu": {"cores": 2}, "devices": {
              "gpus": [{"name": "a", "deviceName": "x/gpu"}, {"name": "b", "deviceName": "x/gpu"}, {"claimName": "c"}],
              "hostDevices": [{"name": "d", "deviceName": "x/nic"}]}}}""";

    @Test
    void readsBothListsAndSkipsClaims() {
        VirtualMachine vm =
                JSON.unmarshal("{\"spec\": {\"template\": {\"spec\": " + SPEC + "}}}", VirtualMachine.class);

        assertThat(DeviceRequests.of(vm)).containsExactly("x/gpu", "x/gpu", "x/nic");
    }

    @Test
    void findsNothingInAnEmptyObject() {
        assertThat(DeviceRequests.of(new VirtualMachine())).isEmpty();
        assertThat(DeviceRequests.heldBy(new VirtualMachineInstance())).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"Pending, 0", "Scheduling, 0", "Scheduled, 3", "Running, 3", "Unknown, 3", "Succeeded, 0", "Failed, 0"})
    void anInstanceHoldsItsDevicesFromPlacementToItsEnd(String phase, int held) {
        VirtualMachineInstance vmi = JSON.unmarshal(
                "{\"spec\": " + SPEC + ", \"status\": {\"phase\": \"" + phase + "\"}}", VirtualMachineInstance.class);

        assertThat(DeviceRequests.heldBy(vmi)).hasSize(held);
    }
}

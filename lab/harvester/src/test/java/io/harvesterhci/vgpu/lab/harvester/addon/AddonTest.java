package io.harvesterhci.vgpu.lab.harvester.addon;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.lab.harvester.kube.Json;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AddonTest {
    @ParameterizedTest
    @CsvSource({
        "true, '', ENABLE",
        "true, AddonDisabled, ENABLE",
        "true, AddonEnabling, ENABLE",
        "true, AddonDeploySuccessful, UPDATE",
        "true, AddonUpdating, UPDATE",
        "false, AddonDeploySuccessful, DISABLE"
    })
    void theOperationFollowsFromTheSwitchAndTheStatus(boolean enabled, String status, Operation due) {
        ObjectNode addon = Json.parse("spec: {enabled: " + enabled + "}\nstatus: {status: '" + status + "'}");

        assertThat(Operation.dueFor(addon)).isEqualTo(due);
    }

    @ParameterizedTest
    @CsvSource({"'', 'a: 1'", "'b: 2', 'b: 2'"})
    void theDefaultsApplyOnlyWithoutValues(String content, String values) {
        ObjectNode addon = Json.parse("metadata: {annotations: {harvesterhci.io/addon-defaults: YTogMQ==}}");
        addon.putObject("spec").put("valuesContent", content);

        assertThat(Helm.values(addon)).isEqualTo(values);
    }

    @Test
    void aFailedAddonIsLeftAloneUntilItIsSwitchedOff() {
        ObjectNode addon = Json.parse("spec: {enabled: true}");
        addon.set("status", Operation.UPDATE.completed(Instant.EPOCH));
        assertThat(Operation.ignoresEditOf(addon)).isFalse();

        addon.set("status", Operation.UPDATE.failed("bad values", Instant.EPOCH));
        assertThat(Operation.ignoresEditOf(addon)).isTrue();

        addon.withObject("/spec").put("enabled", false);
        assertThat(Operation.ignoresEditOf(addon)).isFalse();
    }
}

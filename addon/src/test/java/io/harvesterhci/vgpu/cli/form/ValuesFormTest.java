package io.harvesterhci.vgpu.cli.form;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.kube.object.Patches;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class ValuesFormTest {
    @Test
    void aListOfSelectorsIsShownInOneFieldAndStaysAList() throws IOException {
        ObjectNode addon = Patches.empty();
        addon.putObject("spec").put("valuesContent", "ownedNodes: [rack=a, 'gpu in (a,b)']\n");
        ValuesForm form = new ValuesForm(addon);
        ObjectNode answers = form.stored();
        assertThat(answers.path("ownedNodes").asText()).isEqualTo("rack=a; gpu in (a,b)");
        assertThat(form.with(answers)).isEqualTo(addon);

        answers.put("ownedNodes", "rack=b; gpu in (a,b)");

        assertThat(form.with(answers).at("/spec/valuesContent").asText())
                .isEqualTo("ownedNodes: [\"rack=b\",\"gpu in (a,b)\"]\n");
    }
}

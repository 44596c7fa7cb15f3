package io.harvesterhci.vgpu.form;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.admission.Choices;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.model.GpuMode;
import io.harvesterhci.vgpu.ui.FormSchema;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A GPU's switch and mode. */
final class GpuForm extends Form {
    private final GpuMode mode;

    GpuForm(ObjectNode object, Fleet fleet) {
        super(FormSchema.GPU, object);
        Optional<Choices> card = Choices.at(
                fleet,
                object.at("/spec/nodeName").textValue(),
                object.at("/spec/address").textValue());
        mode = GpuMode.parse(super.stored().path("mode").asText())
                .or(() -> fleet.layouts()
                        .get(object.at("/metadata/name").asText())
                        .filter(layout -> layout.getSpec().enabled())
                        .map(layout -> GpuMode.MIG))
                .or(() -> card.flatMap(Choices::report)
                        .map(VGPUNode.GpuEntry::mode)
                        .flatMap(GpuMode::parse))
                .orElse(GpuMode.EQUAL_SIZE);
        List<GpuMode> possible = card.map(Choices::modes).orElse(List.of(GpuMode.values()));
        JsonNode field = schema.at("/properties/mode");
        Map<String, String> titles = new LinkedHashMap<>();
        for (int index = 0; index < field.path("enum").size(); index++) {
            GpuMode each =
                    GpuMode.parse(field.path("enum").path(index).asText()).orElseThrow();
            if (each == mode || possible.contains(each)) {
                titles.put(
                        each.code(),
                        field.at("/options/enum_titles").path(index).asText());
            }
        }
        offer("/properties/mode", titles);
    }

    @Override
    public List<String> notes() {
        return poolNote(Optional.ofNullable(
                object.at("/metadata/labels").path(Keys.POOL_LABEL).textValue()));
    }

    /** Without the annotation, a card goes by its MIG layout, or else keeps the mode that it has. */
    @Override
    public ObjectNode stored() {
        return super.stored().put("mode", mode.code());
    }
}

package io.harvesterhci.vgpu.lab.harvester.stock;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.lab.harvester.kube.Json;
import io.harvesterhci.vgpu.lab.harvester.stock.common.Form;
import java.util.Optional;

/** Makes one release's CRDs of the newest. */
final class Schemas {
    private static final String FIELDS = "/spec/versions/0/schema/openAPIV3Schema/properties/";

    private Schemas() {}

    /** Nothing if the release lacks the kind. */
    static Optional<ObjectNode> of(Form form, ObjectNode newest) {
        ObjectNode definition = newest.deepCopy();
        switch (Json.text(definition, "/spec/names/kind")) {
            case "PCIDeviceClaim" ->
                definition.withObject(FIELDS + "spec/properties").remove("disableResourcePooling");
            case "MigConfiguration" -> {
                if (!form.isAtLeast(Form.V1_7)) {
                    return Optional.empty();
                }
                definition.withObject(FIELDS + "status/properties").remove("message");
                definition
                        .withArray("/spec/versions/0/additionalPrinterColumns")
                        .removeIf(column -> Json.text(column, "/jsonPath").equals(".status.message"));
            }
            default -> {}
        }
        return Optional.of(definition);
    }
}

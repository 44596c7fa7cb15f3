package io.harvesterhci.vgpu.lab.harvester.stock;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Locale;

/** A VM's two lists of devices. */
enum DeviceList {
    GPUS("gpus", "MDEV_PCI_RESOURCE_"),
    HOST_DEVICES("hostDevices", "PCI_RESOURCE_");

    static final String IN_VM = "/spec/template/spec/domain/devices";

    private final String field;
    private final String variablePrefix;

    DeviceList(String field, String variablePrefix) {
        this.field = field;
        this.variablePrefix = variablePrefix;
    }

    List<JsonNode> ofVm(JsonNode vm) {
        return vm.at(IN_VM).path(field).valueStream().toList();
    }

    List<JsonNode> ofInstance(JsonNode instance) {
        return instance.at("/spec/domain/devices").path(field).valueStream().toList();
    }

    String annotationKey() {
        return field.toLowerCase(Locale.ROOT);
    }

    /** The variable that tells a launcher which devices of a resource it has. */
    String variable(String resource) {
        return variablePrefix + resource.toUpperCase(Locale.ROOT).replaceAll("[/.]", "_");
    }
}

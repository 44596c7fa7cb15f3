package io.harvesterhci.vgpu.lab.harvester.stock.common;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Locale;

/** A VM's two lists of devices. */
public enum DeviceList {
    GPUS("gpus", Bus.MDEV),
    HOST_DEVICES("hostDevices", Bus.PCI);

    public static final String IN_VM = "/spec/template/spec/domain/devices";

    private final String field;
    private final Bus bus;

    DeviceList(String field, Bus bus) {
        this.field = field;
        this.bus = bus;
    }

    public List<JsonNode> ofVm(JsonNode vm) {
        return vm.at(IN_VM).path(field).valueStream().toList();
    }

    public List<JsonNode> ofInstance(JsonNode instance) {
        return instance.at("/spec/domain/devices").path(field).valueStream().toList();
    }

    public String annotationKey() {
        return field.toLowerCase(Locale.ROOT);
    }

    /** The only variable in which stock looks for this list's devices, and so it misses those on USB. */
    public String variable(String resource) {
        return bus.variable(resource);
    }
}

package io.harvesterhci.vgpu.lab.e2e;

import static io.harvesterhci.vgpu.lab.e2e.Lab.apply;
import static io.harvesterhci.vgpu.lab.e2e.Lab.eventually;
import static io.harvesterhci.vgpu.lab.e2e.Lab.get;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Locale;

/** A PCIDevice or a USBDevice, used as Harvester's pages use it. */
record HostDevice(String kind, String name) {
    static HostDevice pci(String name) {
        return new HostDevice("PCIDevice", name);
    }

    static HostDevice usb(String name) {
        return new HostDevice("USBDevice", name);
    }

    JsonNode object() {
        return get(kind.toLowerCase(Locale.ROOT), name);
    }

    String resource() {
        return object().at("/status/resourceName").asText();
    }

    String claimObject() {
        return kind.toLowerCase(Locale.ROOT) + "claim/" + name;
    }

    /** The manifest of its claim, once it is listed. */
    String claim() {
        eventually(() -> assertThat(resource()).isNotEmpty());
        JsonNode device = object();
        String place = isUsb()
                ? ""
                : ", nodeName: %s, address: %s".formatted(device.at("/status/nodeName"), device.at("/status/address"));
        return """
                apiVersion: devices.harvesterhci.io/v1beta1
                kind: %1$sClaim
                metadata:
                  name: %2$s
                  ownerReferences: [{apiVersion: devices.harvesterhci.io/v1beta1, kind: %1$s, name: %2$s, uid: %3$s}]
                spec: {userName: admin%4$s}
                """.formatted(kind, name, device.at("/metadata/uid"), place);
    }

    void enable() {
        eventually(() -> apply(claim()));
    }

    void awaitEnabled() {
        eventually(() -> {
            JsonNode enabled = isUsb()
                    ? object().at("/status/enabled")
                    : get(claimObject()).at("/status/passthroughEnabled");
            assertThat(enabled.asBoolean()).as("%s is enabled", name).isTrue();
        });
    }

    /** What the VM form writes for it. */
    String entry() {
        awaitEnabled();
        return "{name: %s, deviceName: %s}".formatted(name, resource());
    }

    private boolean isUsb() {
        return kind.equals("USBDevice");
    }
}

package io.harvesterhci.vgpu.lab.faults;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/** Promise 3 for one USB device: it has one object wherever it is plugged in, and is offered while it is claimed. */
record UsbCheck(Sight sight, Host host, Devices.Usb usb, Faults faults) {
    void run() {
        List<JsonNode> objects = sight.all("USBDevice")
                .filter(object -> Json.name(object).startsWith(host.node() + "-")
                        && Json.annotation(object, "usb-serial").equals(usb.serial()))
                .toList();
        faults.expect(
                objects.size() == 1,
                host.node(),
                "has not one object for a USB device",
                usb,
                objects.stream().map(Json::name).toList());
        objects.forEach(this::check);
    }

    private void check(JsonNode object) {
        String name = Json.name(object);
        String resource = "kubevirt.io/" + name;
        JsonNode status = object.path("status");
        JsonNode claim = sight.get("USBDeviceClaim", name);
        JsonNode entry = sight.entryOf(host, name);
        List<String> vms = sight.vmsWith(host, resource);
        faults.expect(
                status.path("devicePath").asText().equals(usb.path())
                        && status.path("resourceName").asText().equals(resource)
                        && status.path("enabled").asBoolean() == claim.isObject(),
                name,
                "is misdescribed",
                usb,
                status);
        if (!claim.isObject()) {
            faults.expect(host.namesOf(name).isEmpty(), name, "has no claim, and is advertised");
        } else if (Json.isDeleted(claim)) {
            faults.expect(!vms.isEmpty() || !usb.vm().isEmpty(), name, "is idle, and not released", entry);
        } else {
            // A VM runs on without a device that was replugged, and keeps one that has got another object.
            boolean usable = vms.isEmpty() ? usb.vm().isEmpty() : vms.contains(usb.vm());
            faults.expect(Json.isReady(entry) == usable, name, "has the wrong condition", usb, vms, entry);
            faults.expect(
                    host.namesOf(name).equals(usable ? List.of(resource) : List.of()),
                    name,
                    "is advertised wrongly",
                    host.namesOf(name));
        }
    }
}

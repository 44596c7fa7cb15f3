package io.harvesterhci.vgpu.lab.faults;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;

/** Promise 3 for one NIC: it has the VFs and settings that its object asks for, unless some VF is in use. */
record NicCheck(Sight sight, Host host, Devices.Nic nic, Faults faults) {
    static final String SETTINGS = Json.OURS + "vf-settings";

    static ObjectNode settingsOf(JsonNode nic) {
        return (ObjectNode)
                Json.parse(nic.at("/metadata/annotations").path(SETTINGS).asText("{}"));
    }

    void run() {
        String name = host.node() + "-" + nic.interfaceName();
        JsonNode object = sight.get("SRIOVNetworkDevice", name);
        Devices.Function function = host.devices().at(nic.address()).orElseThrow();
        if (function.isPassedThrough() || !function.use().isEmpty()) {
            return;
        }
        int actual = nic.vfs().size();
        boolean asAsked = object.at("/spec/numVFs").asInt(-1) == actual;
        JsonNode entry = sight.entryOf(host, name);
        faults.expect(
                asAsked || (object.isObject() && nic.vfs().stream().anyMatch(this::mustStay)),
                name,
                "has " + actual + " VFs",
                object.path("spec"),
                entry);
        faults.expect(
                object.at("/status/vfAddresses").size() == actual && Json.isReady(entry) == (asAsked && actual > 0),
                name,
                "misreports its VFs",
                object.path("status"),
                entry);
        for (int index = 0; index < actual; index++) {
            Devices.Vf vf = nic.vfs().get(index);
            JsonNode wish = settingsOf(object).path(String.valueOf(index));
            faults.expect(meets(vf, wish) || isInUse(vf), name, "has an idle VF without its settings", vf, wish);
        }
    }

    /** A new object adopts what its NIC lists, also an address that a driver made up and nobody has set. */
    private static boolean meets(Devices.Vf vf, JsonNode wish) {
        String mac = wish.path("mac").asText(vf.mac());
        boolean isMadeUp = vf.mac().isEmpty() && !mac.startsWith(DeviceAdministrator.MAC_PREFIX);
        return (isMadeUp || mac.equals(vf.mac())) && wish.path("trust").asBoolean(vf.trusted()) == vf.trusted();
    }

    private boolean mustStay(Devices.Vf vf) {
        return isInUse(vf)
                || sight.get("PCIDeviceClaim", Seat.objectAt(host.node(), vf.address()))
                        .isObject();
    }

    private boolean isInUse(Devices.Vf vf) {
        return host.devices()
                .at(vf.address())
                .filter(function -> !function.vm().isEmpty() || !function.use().isEmpty())
                .isPresent();
    }
}

package io.harvesterhci.vgpu.lab.faults;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Optional;

/** Deletes and spoils the add-on's objects. The API server may refuse that. */
public final class Vandal {
    /** Where the host mounts a drive, and the network into whose bond it puts a VF, as faults. */
    public static final String MOUNT_POINT = "/var/lib/extra";

    public static final String NETWORK = "data";

    private static final List<String> KINDS =
            List.of("VGPUDevice", "VGPUDevice", "SRIOVGPUDevice", "VGPUNode", "MigConfiguration", "VGPUCapacity");
    private static final List<String> SCRIBBLES = List.of(
            "{metadata: {labels: {nodename: null}}}",
            "{metadata: {annotations: {'" + Json.OURS + "device-id': '../../x', '" + Json.OURS
                    + "held-by': 'nobody'}}}",
            "{metadata: {annotations: {'" + Json.OURS + "idle-since': 'noon', '" + Json.OURS + "device-mode': '?'}}}");
    private static final String LIE =
            "{vGPUStatus: 'vGPUConfigured', uuid: 'x', configureVGPUTypeName: 'lie', availableTypes: null}";

    private final Site site;
    private final Dice dice;
    private final Ledger ledger;

    public Vandal(Site site, Dice dice, Ledger ledger) {
        this.site = site;
        this.dice = dice;
        this.ledger = ledger;
    }

    public boolean deleteAnObject() {
        String kind = dice.pick(KINDS);
        Optional<String> name = victimOf(kind).map(Json::name).filter(found -> site.delete(kind, found));

        name.ifPresent(found -> ledger.forget(kind, found));
        return name.isPresent();
    }

    /** A device's claim goes with it, and a claim may be removed by force. */
    public boolean deleteADevicesObject() {
        String kind =
                dice.pick(List.of("PCIDevice", "USBDevice", "PCIDeviceClaim", "USBDeviceClaim", "SRIOVNetworkDevice"));
        String claimKind = kind.replaceFirst("^(PCI|USB)Device$", "$0Claim");
        Optional<String> name = dice.any(site.list(claimKind).stream()
                        .filter(object -> Json.isCampaignsClaim(object)
                                || object.path("spec").has("numVFs"))
                        .toList())
                .map(Json::name)
                .filter(found -> site.delete(kind, found));
        name.ifPresent(found -> {
            ledger.forget(kind, found);
            ledger.forget(claimKind, found);
            if (kind.endsWith("Claim")) {
                site.patch(kind, found, Json.parse("{metadata: {finalizers: null}}"));
            }
        });
        return name.isPresent();
    }

    /** What others had set on it goes with it. */
    public boolean deleteNode(String name) {
        boolean deleted = site.delete("Node", name);
        if (deleted) {
            ledger.forget("Node", name);
        }
        return deleted;
    }

    /** Returns the repair that is a person's to make. Whatever is not in a spec, the add-on has to mend by itself. */
    public Optional<Runnable> malformAnObject() {
        return victimOf("VGPUDevice").flatMap(slot -> {
            String name = Json.name(slot);
            int choice = dice.below(3);
            if (choice == 0) {
                return misaddress(slot);
            }
            boolean done = choice == 1
                    ? site.patch("VGPUDevice", name, Json.parse(dice.pick(SCRIBBLES)))
                    : site.patchStatus("VGPUDevice", name, Json.parse(LIE));
            return Optional.<Runnable>of(() -> {}).filter(nothing -> done);
        });
    }

    private Optional<Runnable> misaddress(JsonNode slot) {
        String address = slot.at("/spec/address").asText();
        return address.startsWith("0000:") && setAddress(slot, "; reboot")
                ? Optional.of(() -> setAddress(slot, address))
                : Optional.empty();
    }

    private boolean setAddress(JsonNode slot, String address) {
        return site.patch("VGPUDevice", Json.name(slot), Json.parse("{spec: {address: '" + address + "'}}"));
    }

    /** Mostly one that is enabled, which has more to lose. */
    private Optional<JsonNode> victimOf(String kind) {
        List<JsonNode> all = site.list(kind);
        return dice.any(all.stream()
                        .filter(object -> Json.isEnabled(object) && !dice.oneIn(4))
                        .toList())
                .or(() -> dice.any(all));
    }
}

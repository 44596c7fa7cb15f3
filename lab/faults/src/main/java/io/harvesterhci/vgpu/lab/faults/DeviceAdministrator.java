package io.harvesterhci.vgpu.lab.faults;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Claims, pins and releases whole devices, cuts NICs into VFs, and starts and stops VMs on them. */
public final class DeviceAdministrator {
    /** The {@code userName} of its claims. */
    static final String USER = "chaos";

    static final String MAC_PREFIX = "02:00:00:00:01:";

    static final String OVERRIDE = "pcidevice.harvesterhci.io/override-resource-name";

    private static final int MOST_VMS = 4;

    private final Site site;
    private final Dice dice;
    private final List<Seat> seats;
    private final Ledger ledger;
    private final Administrator ofVgpus;
    private final List<String> vms = new ArrayList<>();
    private int names;

    public DeviceAdministrator(Site site, Dice dice, List<Seat> seats, Ledger ledger, Administrator ofVgpus) {
        this.site = site;
        this.dice = dice;
        this.seats = seats;
        this.ledger = ledger;
        this.ofVgpus = ofVgpus;
    }

    /** Gives every NIC two VFs. */
    public void makeVfs() {
        site.list("SRIOVNetworkDevice").forEach(nic -> setVfCount(nic, 2));
    }

    /** Makes sure that there are claims to do harm to. */
    public void claimMost() {
        claimable().stream()
                .filter(device -> !isWholeNic(device) && !dice.oneIn(3))
                .forEach(this::claim);
    }

    /** Does one thing. */
    public void act() {
        switch (dice.below(20)) {
            case 0, 1, 2, 3, 4, 5 -> dice.any(claims()).flatMap(this::deviceOf).ifPresent(this::startVm);
            case 6, 7 -> dice.any(vms).ifPresent(this::stopVm);
            case 8, 9, 10 -> dice.any(claimable()).ifPresent(this::claim);
            case 11, 12, 13 -> dice.any(claims()).ifPresent(this::release);
            case 14 -> dice.any(claims()).flatMap(this::deviceOf).ifPresent(this::rename);
            case 15 -> dice.any(site.list("SRIOVNetworkDevice")).ifPresent(this::recut);
            case 16 -> dice.any(site.list("SRIOVNetworkDevice")).ifPresent(this::setVf);
            case 17 -> claimWhatTheHostNeeds();
            default -> moveGpu(dice.pick(seats));
        }
    }

    /** Starts a VM, and releases its device a moment before or after. False if nothing is claimed. */
    public boolean raceARelease() {
        Optional<JsonNode> claim = dice.any(claims());
        Optional<JsonNode> device = claim.flatMap(this::deviceOf);
        if (device.isEmpty()) {
            return false;
        }
        List<Runnable> rivals = List.of(() -> startVm(device.get()), () -> release(claim.get()));
        int first = dice.below(2);
        rivals.get(first).run();
        site.pause(dice.upTo(Duration.ofSeconds(3)));
        rivals.get(1 - first).run();
        return true;
    }

    public void stopAllVms() {
        List.copyOf(vms).forEach(this::stopVm);
    }

    private List<JsonNode> claims() {
        return Stream.of("PCIDeviceClaim", "USBDeviceClaim")
                .flatMap(kind -> site.list(kind).stream())
                .filter(Json::isCampaignsClaim)
                .toList();
    }

    /** The USB devices, and the functions that were fitted for passthrough and are there now. */
    private List<JsonNode> claimable() {
        Set<String> fitted = site.hosts().stream()
                .flatMap(host -> host.devices().functions().stream()
                        .filter(Devices.Function::isFitted)
                        .map(function -> Seat.objectAt(host.node(), function.address())))
                .collect(toSet());
        return Stream.concat(
                        site.list("PCIDevice").stream().filter(device -> fitted.contains(Json.name(device))),
                        site.list("USBDevice").stream())
                .toList();
    }

    private Optional<JsonNode> deviceOf(JsonNode claim) {
        return find(Json.kind(claim).replace("Claim", ""), Json.name(claim));
    }

    private Optional<JsonNode> find(String kind, String name) {
        return site.list(kind).stream()
                .filter(object -> Json.name(object).equals(name))
                .findFirst();
    }

    private static boolean isWholeNic(JsonNode device) {
        return Json.name(device).endsWith("5000");
    }

    /** As Harvester's page does, which has been known to leave the owner out. */
    private void claim(JsonNode device) {
        String kind = Json.kind(device) + "Claim";
        String name = Json.name(device);
        if (!device.has("status") || find(kind, name).isPresent()) {
            return;
        }
        ObjectNode claim = (ObjectNode) Json.parse("{spec: {userName: '" + USER + "'}}");
        if (kind.equals("PCIDeviceClaim")) {
            claim.withObject("/spec")
                    .put("nodeName", device.at("/status/nodeName").asText())
                    .put("address", device.at("/status/address").asText());
        }
        if (!dice.oneIn(4)) {
            claim.withArray("/metadata/ownerReferences")
                    .addObject()
                    .put("apiVersion", "devices.harvesterhci.io/v1beta1")
                    .put("kind", Json.kind(device))
                    .put("name", name)
                    .put("uid", device.at("/metadata/uid").asText());
        }
        if (site.create(kind, name, claim)) {
            ledger.note(
                    kind, name, Json.parse("{metadata: {deletionTimestamp: null}, spec: {userName: '" + USER + "'}}"));
        }
    }

    /** The webhooks refuse a release under a VM, unless it is asked to wait. */
    private void release(JsonNode claim) {
        if (!dice.oneIn(4)) {
            site.patch(Json.kind(claim), Json.name(claim), Json.annotating(Json.OURS + "when-idle", "true"));
        }
        if (site.delete(Json.kind(claim), Json.name(claim))) {
            ledger.forget(Json.kind(claim), Json.name(claim));
        }
    }

    /** Pins a function to a name of its own, or has it share its model's, as one that was adopted does. */
    private void rename(JsonNode device) {
        String resource = dice.oneIn(3) ? null : "example.org/pinned-" + ++names;
        JsonNode patch = Json.annotating(OVERRIDE, resource);
        if (Json.kind(device).equals("PCIDevice") && site.patch("PCIDevice", Json.name(device), patch)) {
            ledger.forget("PCIDevice", Json.name(device));
            if (resource != null) {
                ledger.note("PCIDevice", Json.name(device), patch);
            }
        }
    }

    private void claimWhatTheHostNeeds() {
        String address = dice.pick(List.of(Devices.SYSTEM_DISK, Devices.MANAGEMENT_NIC));
        find("PCIDevice", Seat.objectAt(dice.pick(seats).node(), address)).ifPresent(this::claim);
    }

    /** From sharing to passthrough, or back. A pool has to give its GPU up, and to take it again, by itself. */
    private void moveGpu(Seat seat) {
        Optional<JsonNode> claim = find("PCIDeviceClaim", seat.gpu());
        if (claim.isPresent()) {
            release(claim.get());
        } else if (dice.oneIn(2)) {
            if (!seat.pooled()) {
                ofVgpus.setEnabled(seat, false);
            }
            find("PCIDevice", seat.gpu()).ifPresent(this::claim);
        }
    }

    private void recut(JsonNode nic) {
        if (dice.oneIn(2)) {
            List<String> vfs = nic.at("/status/vfPCIDevices")
                    .valueStream()
                    .map(JsonNode::asText)
                    .toList();
            claims().stream().filter(claim -> vfs.contains(Json.name(claim))).forEach(this::release);
        }
        setVfCount(nic, dice.below(4));
    }

    private void setVfCount(JsonNode nic, int count) {
        JsonNode wish = Json.parse("{spec: {numVFs: " + count + "}}");
        ObjectNode patch = Json.annotating(Json.OURS + "when-idle", dice.oneIn(4) ? null : "true")
                .setAll((ObjectNode) wish);
        if (site.patch("SRIOVNetworkDevice", Json.name(nic), patch)) {
            ledger.note("SRIOVNetworkDevice", Json.name(nic), wish);
        }
    }

    private void setVf(JsonNode nic) {
        ObjectNode setting = (ObjectNode) Json.parse("{'%d': {mac: '%s%02x', trust: %b}}"
                .formatted(dice.below(2), MAC_PREFIX, ++names % 256, dice.oneIn(2)));
        ObjectNode all = NicCheck.settingsOf(nic).setAll(setting);
        if (site.patch("SRIOVNetworkDevice", Json.name(nic), Json.annotating(NicCheck.SETTINGS, all.toString()))) {
            ObjectNode wish = Json.annotating(NicCheck.SETTINGS, null);
            wish.withObject("/metadata/annotations").set(NicCheck.SETTINGS, setting);
            ledger.note("SRIOVNetworkDevice", Json.name(nic), wish);
        }
    }

    /** Admission gives a VM a whole IOMMU group, so none asks for a card's sound alone. */
    private void startVm(JsonNode device) {
        String resource = device.at("/status/resourceName").asText();
        if (resource.isEmpty() || device.at("/status/classId").asText().equals("0403")) {
            return;
        }
        if (vms.size() >= MOST_VMS) {
            stopVm(vms.get(0));
        }
        String vm = "whole-" + ++names;
        if (site.startVmOn(vm, Json.name(device), resource)) {
            vms.add(vm);
            ledger.note("VirtualMachine", vm, Json.parse("{spec: {runStrategy: 'Always'}}"));
        }
    }

    private void stopVm(String vm) {
        vms.remove(vm);
        ledger.forget("VirtualMachine", vm);
        site.stopVm(vm);
    }
}

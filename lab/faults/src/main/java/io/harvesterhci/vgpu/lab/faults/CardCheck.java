package io.harvesterhci.vgpu.lab.faults;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Promise 3 for one card: its hardware is as its objects ask, and their statuses say how it is. */
final class CardCheck {
    private static final Map<String, String> MODES = Map.of("EqualSize", "equal", "MixedSize", "mixed", "MIG", "mig");

    private final Host host;
    private final Host.Card card;
    private final String name;
    private final JsonNode gpu;
    private final JsonNode layout;
    private final List<JsonNode> slots;
    private final JsonNode report;
    private final List<String> faults = new ArrayList<>();

    private CardCheck(Sight sight, Host host, Host.Card card) {
        this.host = host;
        this.card = card;
        name = Seat.objectAt(host.node(), card.address());
        gpu = sight.get("SRIOVGPUDevice", name);
        layout = sight.get("MigConfiguration", name);
        slots = sight.slotsOf(name);
        report = Json.entryIn(sight.get("VGPUNode", host.node()).at("/status/gpus"), name);
    }

    static Stream<String> mismatches(Sight sight, Host host, Host.Card card) {
        // A GPU that is passed through has no vGPUs, whatever its objects ask for.
        if (host.devices()
                .at(card.address())
                .filter(Devices.Function::isPassedThrough)
                .isPresent()) {
            return Stream.empty();
        }
        CardCheck check = new CardCheck(sight, host, card);
        check.run();
        return check.faults.stream();
    }

    static String modeCalled(String code) {
        return MODES.getOrDefault(code, "equal");
    }

    private void run() {
        expect(gpu.isObject() && report.isObject(), name, "has no object, or is not in the VGPUNode");
        if (Json.isEnabled(gpu)) {
            expect(card.vfs() != 0 && slots.size() >= Math.max(1, card.vfs()), name, "is enabled, and lacks slots");
            expect(
                    modeCalled(report.path("mode").asText()).equals(card.mode())
                            && report.has("mode")
                            && !report.at("/conditions/0/message").asText().contains("cannot be checked"),
                    name,
                    "does not report its mode");
            checkMode();
        } else {
            expect(!card.isIdle() || (card.vfs() <= 0 && slots.isEmpty()), name, "is disabled and idle, and has slots");
            expect(!Json.isReady(report), name, "is disabled, and called ready");
        }
        slots.forEach(this::checkSlot);
        for (Host.Vgpu vgpu : card.vgpus()) {
            expect(slots.stream().filter(slot -> has(slot, vgpu)).count() == 1, vgpu.id(), "has not one object");
        }
    }

    /** A card keeps its mode for a VM, or for vGPUs that the next mode could not have. */
    private void checkMode() {
        String chosen = Json.annotation(gpu, "mode");
        String asked = chosen.isEmpty() && Json.isEnabled(layout) ? "mig" : modeCalled(chosen);
        if (!asked.equals(card.mode())) {
            boolean couldChange = card.vgpus().isEmpty()
                    || (card.isIdle() && asked.equals("mixed") && card.mode().equals("equal") && !hasLostAVgpu());
            expect(!couldChange, name, "is in " + card.mode() + " mode, and not " + asked);
            expect(!Json.isReady(report), name, "is called ready in the wrong mode");
        } else if (asked.equals("mig")) {
            List<String> wanted = layout.at("/spec/profileSpec")
                    .valueStream()
                    .filter(profile -> Json.isEnabled(layout))
                    .flatMap(profile -> Collections.nCopies(
                            profile.path("requested").asInt(),
                            profile.path("name").asText().replace("MIG ", ""))
                            .stream())
                    .sorted()
                    .toList();
            boolean laidOut = wanted.equals(card.instances());
            expect(laidOut || !card.vgpus().isEmpty(), name, "has " + card.instances() + ", and not " + wanted);
            expect(
                    !Json.isEnabled(layout) || Json.isReady(report.path("mig")) == laidOut,
                    name,
                    "misreports its layout");
        } else {
            expect(Json.isReady(report), name, "is as asked, and not called ready: " + report.path("conditions"));
        }
    }

    /** One whose room another has taken meanwhile counts as if it existed, and may not fit in the next mode either. */
    private boolean hasLostAVgpu() {
        return slots.stream()
                .anyMatch(slot -> Json.isEnabled(slot)
                        && !Json.annotation(slot, "device-id").isEmpty()
                        && card.vgpus().stream().noneMatch(vgpu -> has(slot, vgpu)));
    }

    private void checkSlot(JsonNode slot) {
        String slotName = Json.name(slot);
        Optional<Host.Vgpu> vgpu =
                card.vgpus().stream().filter(each -> has(slot, each)).findFirst();
        String actual = vgpu.map(Host.Vgpu::type).orElse("");
        String wanted = Json.isEnabled(gpu) && Json.isEnabled(slot)
                ? slot.at("/spec/vGPUTypeName").asText()
                : "";
        JsonNode entry = Json.entryIn(report.path("slots"), slotName);

        boolean mustWait = vgpu.map(Host.Vgpu::isOpen).orElse(!card.fits().contains(wanted));
        expect(actual.equals(wanted) || mustWait, slotName, "has \"" + actual + "\", and not \"" + wanted + '"');
        expect(
                actual.equals(slot.at("/status/configureVGPUTypeName").asText()),
                slotName,
                "has the status " + slot.path("status"));
        expect(
                entry.isObject()
                        && entry.at("/vgpu/deviceId")
                                .asText()
                                .equals(vgpu.map(Host.Vgpu::id).orElse(""))
                        && entry.at("/vgpu/holder/virtualMachine")
                                .asText()
                                .equals(vgpu.map(Host.Vgpu::vm).orElse("")),
                slotName,
                "has " + vgpu + ", and is reported as " + entry);
        if (vgpu.isPresent()) {
            checkOffer(slot, vgpu.get(), entry, actual.equals(wanted));
        } else {
            expect(!Json.isReady(entry), slotName, "is empty, and called ready");
        }
    }

    /** A reclaimed vGPU is closed while another VM objects or needs its room, and keeps its name while it is held. */
    private void checkOffer(JsonNode slot, Host.Vgpu vgpu, JsonNode entry, boolean asAsked) {
        boolean lent = Json.annotation(slot, "reclaimed").equals("true");
        boolean reclaimed = vgpu.isOpen() ? vgpu.vm().startsWith(Administrator.RECLAIMED_VM) : lent;
        List<String> names = host.namesOf(vgpu.id());
        boolean closed = reclaimed && names.isEmpty() && !card.isIdle();
        String resource = Host.resourceOf(vgpu.type()) + (reclaimed ? Host.RECLAIMED : "");
        expect(
                closed || names.equals(List.of(resource)),
                vgpu.id(),
                "is advertised as " + names + ", and not " + resource);
        expect(
                Json.isReady(entry) == (asAsked && reclaimed == lent && !closed),
                Json.name(slot),
                "has the wrong " + entry.path("conditions"));
    }

    /** The kernel knows no numbered slots, so there the status has to say. */
    private boolean has(JsonNode slot, Host.Vgpu vgpu) {
        return card.vfs() < 0
                ? slot.at("/status/uuid").asText().equals(vgpu.id())
                : Json.name(slot).equals(Seat.objectAt(host.node(), vgpu.parent()));
    }

    private void expect(boolean holds, String subject, String otherwise) {
        if (!holds) {
            faults.add(subject + " " + otherwise);
        }
    }
}

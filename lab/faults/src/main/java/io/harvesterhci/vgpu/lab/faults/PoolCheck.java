package io.harvesterhci.vgpu.lab.faults;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** Promise 3 for pools: a card is as its pool asks, unless a VM or a vGPU that was enabled by hand is in the way. */
final class PoolCheck {
    private PoolCheck() {}

    static Stream<String> mismatches(Sight sight, Host host, Host.Card card) {
        String name = Seat.objectAt(host.node(), card.address());
        JsonNode pool = sight.get("VGPUPool", name);
        List<JsonNode> enabled =
                sight.slotsOf(name).stream().filter(Json::isEnabled).toList();
        if (!hasPool(sight, host, card)) {
            long held = card.vgpus().stream().filter(Host.Vgpu::isOpen).count();
            return Stream.of(name + " keeps idle vGPUs of a pool that no longer has it")
                    .filter(fault -> enabled.stream().filter(Json::hasPool).count() > held);
        }
        JsonNode spec = pool.path("spec");
        List<String> fixed = spec.path("vgpus")
                .valueStream()
                .flatMap(
                        entry -> Collections.nCopies(
                                entry.path("count").asInt(), entry.path("type").asText())
                                .stream())
                .sorted()
                .toList();
        List<String> regular = card.vgpus().stream()
                .filter(vgpu -> host.namesOf(vgpu.id()).equals(List.of(Host.resourceOf(vgpu.type()))))
                .map(Host.Vgpu::type)
                .sorted()
                .toList();
        boolean inMode =
                card.mode().equals(CardCheck.modeCalled(spec.path("mode").asText()));
        boolean unhindered = card.isIdle() && enabled.stream().allMatch(Json::hasPool);
        List<String> faults = new ArrayList<>();
        if (!Json.isEnabled(sight.get("SRIOVGPUDevice", name))) {
            faults.add(name + " has a pool, and is disabled");
        }
        if (unhindered
                && !(inMode
                        && regular.equals(fixed)
                        && pool.at("/status/conditions/0/status").asText().equals("True"))) {
            faults.add(name + " has " + regular + " in " + card.mode() + " mode, for " + spec
                    + pool.at("/status/conditions"));
        }
        spec.at("/reclaimed/vgpus").findValuesAsText("type").stream()
                .filter(type -> card.fits().contains(type)
                        && Collections.frequency(regular, type)
                                == card.vgpus().stream()
                                        .filter(vgpu -> vgpu.type().equals(type))
                                        .count())
                .filter(type -> unhindered)
                .forEach(type -> faults.add(name + " has room for its spare " + type + ", and lacks it"));
        if (inMode
                && fixed.stream()
                        .allMatch(type -> Collections.frequency(regular, type) >= Collections.frequency(fixed, type))) {
            spec.at("/onDemand/types")
                    .valueStream()
                    .map(JsonNode::asText)
                    .filter(type -> card.fits().contains(type)
                            && sight.awaitedResources().contains(Host.resourceOf(type)))
                    .forEach(type -> faults.add("a VM waits for " + type + ", which fits on " + name));
        }
        return faults.stream();
    }

    /** A pool gives up a GPU that is claimed for passthrough, and waits for one that a VM still has whole. */
    private static boolean hasPool(Sight sight, Host host, Host.Card card) {
        String gpu = Seat.objectAt(host.node(), card.address());
        return host.devices().at(card.address()).filter(host.devices()::isHeld).isEmpty()
                && sight.get("VGPUPool", gpu).isObject()
                && !sight.get("PCIDeviceClaim", gpu).isObject();
    }

    static Stream<String> typesOf(JsonNode spec) {
        return Stream.concat(
                spec.findValuesAsText("type").stream(),
                spec.findValues("types").stream().flatMap(JsonNode::valueStream).map(JsonNode::asText));
    }
}

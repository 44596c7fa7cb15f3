package io.harvesterhci.vgpu.lab.faults;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.stream.Stream;

/** Promise 3 for all of a node's whole devices, and for what VMs go by to get one. */
final class PassthroughCheck {
    private PassthroughCheck() {}

    static Stream<String> mismatches(Sight sight) {
        Faults faults = new Faults();
        JsonNode list = sight.get("KubeVirt", "kubevirt").at("/spec/configuration/permittedHostDevices");
        List<String> permitted = list.valueStream()
                .flatMap(JsonNode::valueStream)
                .filter(Neighbour::isTheAddons)
                .map(entry -> entry.path("resourceName").asText())
                .filter(resource -> !Host.isOfVgpus(resource))
                .toList();
        for (Host host : sight.hosts()) {
            host.devices().functions().forEach(function -> new FunctionCheck(sight, host, function, faults).run());
            host.devices().nics().forEach(nic -> new NicCheck(sight, host, nic, faults).run());
            host.devices().usb().forEach(usb -> new UsbCheck(sight, host, usb, faults).run());
            checkKubelet(sight, host, permitted, faults);
        }
        permitted.forEach(
                resource -> faults.expect(isNeeded(sight, resource), resource, "is permitted, and nothing needs it"));
        sight.all("PCIDeviceClaim")
                .filter(claim -> Json.isCampaignsClaim(claim) && Json.isDeleted(claim))
                .forEach(
                        claim -> faults.expect(exists(sight, claim), Json.name(claim), "is missing, and not released"));
        sight.all("Pod")
                .forEach(pod -> faults.expect(
                        !pod.at("/status/containerStatuses/0/state/waiting/message")
                                .asText()
                                .contains("/dev/"),
                        Json.name(pod),
                        "waits for a device file"));
        return faults.stream();
    }

    private static void checkKubelet(Sight sight, Host host, List<String> permitted, Faults faults) {
        JsonNode allocatable = sight.get("Node", host.node()).at("/status/allocatable");
        host.advertised().forEach((resource, ids) -> {
            if (Host.isOfVgpus(resource)) {
                return;
            }
            faults.expect(ids.isEmpty() || permitted.contains(resource), resource, "is not permitted");
            faults.expect(
                    allocatable.path(resource).asInt() == ids.size(),
                    resource,
                    "has the wrong allocatable",
                    allocatable.path(resource),
                    ids);
            faults.expect(
                    ids.stream()
                            .allMatch(id -> host.devices().at(id).isPresent()
                                    || sight.get("USBDevice", id).isObject()),
                    resource,
                    "has a device that does not exist",
                    ids);
            faults.expect(
                    !sight.awaitedResources().contains(resource)
                            || sight.vmsWith(host, resource).size() >= ids.size(),
                    resource,
                    "is free, and a VM waits for it");
        });
    }

    /** A device that is claimed or held has the name or is to get it, or a VM that has not ended asks for it. */
    private static boolean isNeeded(Sight sight, String resource) {
        Stream<JsonNode> claimed = Stream.of("PCIDevice", "USBDevice")
                .flatMap(kind -> sight.all(kind)
                        .filter(device ->
                                sight.get(kind + "Claim", Json.name(device)).isObject() || isHeld(sight, device)));
        return Stream.concat(claimed, sight.all("VirtualMachineInstance"))
                .anyMatch(object -> object.toString().contains('"' + resource + '"'));
    }

    private static boolean isHeld(Sight sight, JsonNode device) {
        return sight.hosts().stream()
                .filter(host -> host.node().equals(device.at("/status/nodeName").asText()))
                .anyMatch(host -> host.devices()
                        .at(device.at("/status/address").asText())
                        .filter(host.devices()::isHeld)
                        .isPresent());
    }

    private static boolean exists(Sight sight, JsonNode claim) {
        return sight.hosts().stream()
                .anyMatch(host -> host.node().equals(claim.at("/spec/nodeName").asText())
                        && host.devices().at(claim.at("/spec/address").asText()).isPresent());
    }
}

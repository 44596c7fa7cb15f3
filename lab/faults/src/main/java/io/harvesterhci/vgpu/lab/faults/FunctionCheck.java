package io.harvesterhci.vgpu.lab.faults;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/** Promise 3 for one PCI function: it is passed through if it is claimed and can be, and the host's otherwise. */
record FunctionCheck(Sight sight, Host host, Devices.Function function, Faults faults) {
    void run() {
        JsonNode claim = sight.get("PCIDeviceClaim", name());
        boolean isGpu = host.cards().stream().anyMatch(card -> card.address().equals(function.address()));
        if (!isGpu && !function.isFitted() && function.use().isEmpty()) {
            return;
        }
        JsonNode status = device().path("status");
        faults.expect(
                status.path("address").asText().equals(function.address())
                        && status.path("kernelDriverInUse").asText().equals(function.driver()),
                name(),
                "is misdescribed",
                function,
                status);
        faults.expect(
                function.use().isEmpty() || entry().has("protected"), name(), "is not called protected", function);
        if (!claim.isObject()) {
            checkUnclaimed(isGpu);
        } else if (Json.isDeleted(claim)) {
            faults.expect(
                    isHeld() && entry().at("/conditions/0/reason").asText().equals("InUse"),
                    name(),
                    "is idle, and not released",
                    entry());
        } else if (function.isPassedThrough()) {
            checkServed(claim);
        } else {
            faults.expect(mustWait(claim), name(), "is claimed, and not bound", entry());
            faults.expect(
                    entry().has("conditions") && !Json.isReady(entry()) && names().isEmpty(),
                    name(),
                    "is not bound, and does not say so",
                    entry(),
                    names());
        }
    }

    /** A claim that was removed by force leaves its device to its VM. A GPU has no driver while NVIDIA's is away. */
    private void checkUnclaimed(boolean isGpu) {
        boolean isBack = !function.isPassedThrough()
                && function.override().isEmpty()
                && (isGpu || !function.driver().isEmpty());
        faults.expect(
                isHeld() || (isBack && names().isEmpty()),
                name(),
                "has no claim, and is not the host's",
                function,
                names());
    }

    private void checkServed(JsonNode claim) {
        String resource = device().at("/status/resourceName").asText();
        String pin = device().at("/metadata/annotations")
                .path(DeviceAdministrator.OVERRIDE)
                .asText();
        boolean isRenamed = pin.isEmpty() ? !resource.matches(".*/(node|pinned).*") : pin.equals(resource);
        boolean viable = host.devices()
                .groupOf(function)
                .allMatch(mate -> mate.isPassedThrough() || mate.driver().isEmpty());
        // A VM may have it under the name that it had before its object was deleted.
        boolean usable = viable
                && (function.vm().isEmpty() || sight.vmsWith(host, resource).contains(function.vm()));
        boolean offered = usable && (!isHeld() || !function.vm().isEmpty());
        faults.expect(isRenamed || isHeld(), name(), "is idle, and not yet called " + pin, entry());
        faults.expect(
                names().equals(offered ? List.of(resource) : List.of()),
                name(),
                "is advertised wrongly",
                names(),
                entry());
        faults.expect(Json.isReady(entry()) == (usable && isRenamed), name(), "has the wrong condition", entry());
        faults.expect(claim.at("/status/passthroughEnabled").asBoolean(), name(), "is bound, and not called enabled");
        faults.expect(
                claim.at("/metadata/ownerReferences/0/uid").equals(device().at("/metadata/uid")),
                name(),
                "does not own its claim");
        faults.expect(
                function.vm().isEmpty()
                        ? isHeld() || !entry().has("holder")
                        : entry().at("/holder/virtualMachine").asText().equals(function.vm()),
                name(),
                "is reported with the wrong holder",
                function,
                entry());
    }

    /** The host has it or had it when it was claimed, or it is cut into VFs or vGPUs that are still wanted. */
    private boolean mustWait(JsonNode claim) {
        JsonNode gpu = sight.get("SRIOVGPUDevice", name());
        boolean isSharedByHand = Json.isEnabled(gpu) && !Json.hasPool(gpu);
        return !function.use().isEmpty()
                || Json.annotation(claim, "suspended")
                        .matches(".*(" + Vandal.MOUNT_POINT + "|" + Vandal.NETWORK + "-b).*")
                || host.devices()
                        .nicAt(function.address())
                        .filter(nic -> !nic.vfs().isEmpty())
                        .isPresent()
                || isSharedByHand
                || host.cards().stream().anyMatch(card -> card.address().equals(function.address()) && !card.isIdle());
    }

    private boolean isHeld() {
        return host.devices().isHeld(function);
    }

    private String name() {
        return Seat.objectAt(host.node(), function.address());
    }

    private JsonNode device() {
        return sight.get("PCIDevice", name());
    }

    private JsonNode entry() {
        return sight.entryOf(host, name());
    }

    private List<String> names() {
        return host.namesOf(function.address());
    }
}

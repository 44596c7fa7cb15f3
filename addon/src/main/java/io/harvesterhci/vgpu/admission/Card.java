package io.harvesterhci.vgpu.admission;

import static java.util.stream.Collectors.toSet;

import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.VGPUNode.GpuEntry;
import io.harvesterhci.vgpu.kube.Geometries;
import io.harvesterhci.vgpu.kube.Metadata;
import io.harvesterhci.vgpu.kube.ModeIntents;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.manager.Holding;
import io.harvesterhci.vgpu.model.Drivers;
import io.harvesterhci.vgpu.model.GpuMode;
import io.harvesterhci.vgpu.model.MigIntent;
import io.harvesterhci.vgpu.model.MigProfile;
import io.harvesterhci.vgpu.model.MigProfiles;
import io.harvesterhci.vgpu.model.Names;
import io.harvesterhci.vgpu.model.PciAddress;
import io.harvesterhci.vgpu.model.Reason;
import io.harvesterhci.vgpu.model.Role;
import io.harvesterhci.vgpu.model.Text;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A card as the manager knows it: by its objects, and by its agent's last report.
 *
 * @param name that of its SRIOVGPUDevice
 */
record Card(Fleet fleet, String node, String name) {
    /** Empty for an object that names no card, which the agent leaves alone. */
    static Optional<Card> at(Fleet fleet, @Nullable String node, @Nullable String address) {
        return Optional.ofNullable(node)
                .flatMap(known ->
                        PciAddress.parse(address).map(card -> new Card(fleet, known, Names.object(known, card))));
    }

    Optional<GpuEntry> report() {
        return fleet.gpusOn(node).stream()
                .filter(gpu -> PciAddress.parse(gpu.address()).equals(Names.addressOf(node, name)))
                .findFirst();
    }

    Optional<SRIOVGPUDevice> gpu() {
        return fleet.gpus().get(name);
    }

    Optional<String> pool() {
        return gpu().flatMap(SRIOVGPUDevice::poolName);
    }

    boolean isMissing() {
        return report().map(GpuEntry::reason).equals(Optional.of(Reason.GPU_MISSING.code()));
    }

    boolean isEnabled() {
        return gpu().filter(gpu -> gpu.getSpec().enabled()).isPresent();
    }

    List<VGPUDevice> slots() {
        String parent = Names.labelValue(name);
        return fleet.slots().list().stream()
                .filter(slot -> parent.equals(slot.getMetadata().getLabels().get(Keys.PARENT_LABEL)))
                .sorted(Comparator.comparing(Metadata::nameOf))
                .toList();
    }

    Optional<MigIntent> layout() {
        return fleet.layouts().get(name).map(layout -> ModeIntents.of(layout, Optional.empty()));
    }

    /** The driver's list, or else the one that is built in. None for a card that we know nothing of. */
    List<MigProfile> profiles() {
        return report().map(GpuEntry::geometry)
                .map(Geometries::profilesOf)
                .filter(profiles -> !profiles.isEmpty())
                .orElseGet(() -> MigProfiles.of(report().map(GpuEntry::pciId).orElse(null)));
    }

    /** Whether the driver has said that the card has no such mode. */
    boolean lacks(GpuMode wanted) {
        Optional<GpuMode> mode = report().map(GpuEntry::mode).flatMap(GpuMode::parse);
        return mode.flatMap(current -> report().map(GpuEntry::geometry)
                        .map(geometry -> Geometries.cardOf(geometry, current, List.of())))
                .filter(card -> !card.supports(wanted))
                .isPresent();
    }

    /** The card's own address and those of its virtual functions. */
    Set<PciAddress> functions() {
        Stream<String> slots = Stream.concat(
                report().stream().flatMap(gpu -> gpu.slots().stream()).map(VGPUNode.SlotEntry::address),
                gpu().map(SRIOVGPUDevice::getStatus).stream().flatMap(status -> status.vfAddresses().stream()));
        return Stream.concat(
                        Names.addressOf(node, name).stream(),
                        slots.flatMap(address -> PciAddress.parse(address).stream()))
                .collect(toSet());
    }

    /** Refuses to share a card of which any function is passed through. */
    Verdict mustNotBePassedThrough() {
        Set<PciAddress> functions = functions();
        List<String> claims = fleet.stock().passthroughOn(node).stream()
                .filter(claim -> PciAddress.parse(claim.getSpec().address())
                        .filter(functions::contains)
                        .isPresent())
                .map(Metadata::nameOf)
                .toList();
        if (!claims.isEmpty()) {
            return Verdict.refuse("GPU " + name
                    + " is claimed for passthrough, which cannot share a card with vGPUs."
                    + " Disable passthrough first, by deleting PCIDeviceClaim "
                    + Text.some(claims) + ".");
        }
        return report().map(GpuEntry::driver)
                .filter(Drivers::isPassthrough)
                .map(driver -> Verdict.refuse(
                        "GPU " + name + " is bound to " + driver + " for passthrough. End the passthrough first."))
                .orElse(Verdict.ADMIT);
    }

    /** Refuses a new object for a node that does not exist, since it would only be cleared away. */
    Verdict mustBeOnANode(Change<?> change) {
        if (change.before().isPresent() || fleet.nodes().get(node).isPresent()) {
            return Verdict.ADMIT;
        }
        return Verdict.refuse("There is no node \"" + node + "\". Set spec.nodeName to one of: "
                + Text.some(fleet.nodes().list().stream()
                        .map(Metadata::nameOf)
                        .sorted()
                        .toList()) + ".");
    }

    boolean has(Holding holding) {
        return holding.gpu().equals(name);
    }

    /** For a change of mode or layout, which the agent makes only as far as it costs no VM its vGPU. */
    Verdict mayHaveToWait() {
        List<Holding> held = Holding.on(fleet, node).stream().filter(this::has).toList();
        return held.isEmpty()
                ? Verdict.ADMIT
                : Verdict.warn("GPU " + name + " is in use by " + Holding.holdersOf(held)
                        + ". What would take a vGPU away waits; the VGPUNode says for what.");
    }

    /** Refuses a change that would take these vGPUs from their holders. */
    Verdict mustBeIdle(Change<?> change, String verb, Predicate<Holding> taken) {
        if (fleet.nodes()
                .get(node)
                .filter(found -> !found.isMarkedForDeletion())
                .isEmpty()) {
            return Verdict.ADMIT;
        }
        List<Holding> held = Holding.on(fleet, node).stream().filter(taken).toList();
        if (held.isEmpty()) {
            return Verdict.ADMIT;
        }
        String holders = Holding.holdersOf(held);
        // Harvester's own controller would not wait.
        boolean canWait = fleet.is(node, Role.OWNER);
        if (canWait && Metadata.isSet(change.latest(), Keys.WHEN_IDLE_ANNOTATION)) {
            return Verdict.warn(change.name() + " is in use by " + holders + "."
                    + (change.isDeletion()
                            ? " Its vGPUs stay, and the object will come back."
                            : " The change waits until it is idle."));
        }
        return Verdict.refuse("Cannot " + verb + " " + change.name() + " while it is in use. Stop " + holders + " first"
                + (canWait && !change.isDeletion()
                        ? ", or annotate this object with " + Keys.WHEN_IDLE_ANNOTATION
                                + "=true to have the change wait until it is idle."
                        : "."));
    }
}

package io.harvesterhci.vgpu.agent.passthrough.claims;

import io.fabric8.kubernetes.api.model.OwnerReference;
import io.harvesterhci.vgpu.agent.context.NodeCache;
import io.harvesterhci.vgpu.agent.device.DeviceServices;
import io.harvesterhci.vgpu.agent.device.IommuGroupOwners;
import io.harvesterhci.vgpu.agent.passthrough.objects.PciDeviceObjects;
import io.harvesterhci.vgpu.agent.passthrough.objects.ResourceNaming;
import io.harvesterhci.vgpu.agent.passthrough.pass.HostChanges;
import io.harvesterhci.vgpu.agent.passthrough.pass.PassthroughPass;
import io.harvesterhci.vgpu.api.DeviceEntry;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.device.PciAddress;
import io.harvesterhci.vgpu.core.gpu.naming.Names;
import io.harvesterhci.vgpu.core.passthrough.plan.ClaimState;
import io.harvesterhci.vgpu.core.passthrough.plan.PciDiagnosis;
import io.harvesterhci.vgpu.core.passthrough.state.PciFunction;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.object.Patches;
import io.harvesterhci.vgpu.kubevirt.DeviceKind;
import io.harvesterhci.vgpu.kubevirt.Permit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Finds the node's claimed PCI functions, and works out how each stands. */
public final class PciClaims {
    private static final String USE = "passthrough";

    private final PciDeviceObjects objects;
    private final DeviceServices services;
    private final HostChanges changes;
    private final Set<String> groupOwners = new HashSet<>();

    public PciClaims(PciDeviceObjects objects, DeviceServices services, HostChanges changes) {
        this.objects = objects;
        this.services = services;
        this.changes = changes;
    }

    /** The node's claims for passthrough, by the name of the PCIDevice that each means. */
    public static Map<String, PCIDeviceClaim> on(NodeCache cache) {
        Map<String, PCIDeviceClaim> claims = new TreeMap<>();
        for (PCIDeviceClaim claim : cache.passthrough().pciClaims().list()) {
            String name = Metadata.nameOf(claim);
            boolean isOurs = Names.addressOf(cache.nodeName(), name).isPresent()
                    || (cache.nodeName().equals(claim.getSpec().nodeName()) && !Names.endsInAddress(name));
            if (isOurs && claim.asksForPassthrough()) {
                claims.put(name, claim);
            }
        }
        // pcidevices goes by the first owner, so a claim that it has served may have any name.
        for (PCIDeviceClaim claim : List.copyOf(claims.values())) {
            claim.getMetadata().getOwnerReferences().stream()
                    .map(OwnerReference::getName)
                    .findFirst()
                    .filter(owner -> Names.addressOf(cache.nodeName(), owner).isPresent() && !claims.containsKey(owner))
                    .filter(owner -> !Names.endsInAddress(Metadata.nameOf(claim)))
                    .ifPresent(owner -> claims.put(owner, claims.remove(Metadata.nameOf(claim))));
        }
        return claims;
    }

    /** Before any GPU's first pass, which could otherwise share a GPU that a reboot has taken from its VM. */
    public synchronized void reserveGroups(NodeCache cache) {
        on(cache).keySet().stream()
                .filter(name -> cache.passthrough()
                        .pciDevices()
                        .get(name)
                        .filter(PCIDevice::isTaken)
                        .isPresent())
                .forEach(name ->
                        Names.addressOf(cache.nodeName(), name).ifPresent(address -> claimGroup(name, address)));
    }

    /**
     * Adds an entry to {@code strays} for each claim that no device answers for.
     *
     * @param unsetVfs why a virtual function lacks its MAC address or trust
     */
    public synchronized List<Claim> read(
            PassthroughPass pass,
            Map<String, PCIDeviceClaim> claims,
            Map<PciAddress, Finding> unsetVfs,
            List<DeviceEntry> strays) {
        Set<String> names = new TreeSet<>(claims.keySet());
        pass.objects().pciDevices().list().stream()
                .filter(PCIDevice::isTaken)
                .map(Metadata::nameOf)
                .forEach(names::add);
        List<Claim> found = new ArrayList<>();
        Set<String> formerOwners = Set.copyOf(groupOwners);
        groupOwners.clear();
        for (String name : names) {
            var object = new ClaimObject<>(pass, Optional.ofNullable(claims.get(name)), PCIDeviceClaim.FINALIZER);
            Optional<PciAddress> address = Names.addressOf(pass.node(), name);
            Optional<PCIDevice> device = pass.objects().pciDevices().get(name).filter(each -> each.getStatus() != null);
            if (address.isPresent() && device.isPresent()) {
                PciFunctionLook look = PciFunctionLook.of(pass.look(), address.get(), device.get())
                        .awaitingNic(pass, device.get());
                found.add(claimOf(pass, object, device.get(), look, Optional.ofNullable(unsetVfs.get(address.get()))));
            } else if (object.object().isPresent() && !isAboutToGetObject(pass, address)) {
                strays.add(object.reportAsStray(
                        DeviceEntry.PCI,
                        strayed(pass),
                        ready -> new PCIDeviceClaim.Status(PciClaim.isServed(object), null, ready)));
            }
        }
        formerOwners.stream().filter(name -> !groupOwners.contains(name)).forEach(this::releaseGroup);
        return found;
    }

    public synchronized void releaseGroups() {
        groupOwners.forEach(this::releaseGroup);
        groupOwners.clear();
    }

    private PciClaim claimOf(
            PassthroughPass pass,
            ClaimObject<PCIDeviceClaim.Status, PCIDeviceClaim> object,
            PCIDevice device,
            PciFunctionLook look,
            Optional<Finding> unsetVf) {
        String name = Metadata.nameOf(device);
        boolean served = PciClaim.isServed(object);

        boolean taken = device.isTaken() || isLeftBehind(object, look);
        boolean asksForPin = object.object()
                .map(claim -> claim.getSpec().disableResourcePooling())
                .orElse(false);
        ResourceNaming stored = objects.namingOf(device, look.function());
        ResourceNaming naming = asksForPin || !(taken || served) ? stored.pinned(name) : stored;
        Optional<ClaimState.Refusal> refusal = Optional.empty();
        if (taken && look.isBound()) {
            claimGroup(name, look.address());
        } else if (object.isWanted()) {
            Optional<String> ownResource = Optional.of(naming.served()).filter(any -> taken || served);
            refusal = object.suspension()
                    .or(() -> refusalOf(pass, object.object().orElseThrow(), device, look, served))
                    .or(() -> look.function()
                            .flatMap(function -> rivalOf(pass, function, ownResource))
                            .map(ClaimState.Refusal::forNow));
        }
        Optional<Finding> defect = look.function()
                .flatMap(function -> PciDiagnosis.withoutIommu(function)
                        .or(() -> new PciDiagnosis(pass.look().inventory())
                                .groupNotViable(function, pass.look().protection())))
                .or(() -> pass.look()
                        .ownUseOf(look.address())
                        .flatMap(use -> ClaimState.Refusal.of(use, served))
                        .map(ClaimState.Refusal::finding))
                .or(() -> unsetVf);
        ClaimState state = new ClaimState(
                object.isWanted(),
                taken,
                object.isTiedTo(device)
                        && Patches.toAnnotate(device, PciClaim.notesOf(look, naming))
                                .isEmpty(),
                served,
                look.isBound(),
                naming.served(),
                Optional.of(naming.wanted()).filter(wanted -> !wanted.equals(naming.served())),
                look.absence(),
                refusal,
                defect);
        return new PciClaim(pass, changes, object, device, look, naming, state);
    }

    /** Whether a deleted claim has something to undo. The note is lost with a PCIDevice, and pcidevices makes none. */
    private static boolean isLeftBehind(
            ClaimObject<PCIDeviceClaim.Status, PCIDeviceClaim> object, PciFunctionLook look) {
        boolean isDriverless =
                look.function().filter(function -> function.driver() == null).isPresent();
        return !object.isWanted()
                && (look.isBound() ? PciClaim.isServed(object) : isDriverless && object.hasFinalizer());
    }

    private Optional<ClaimState.Refusal> refusalOf(
            PassthroughPass pass, PCIDeviceClaim claim, PCIDevice device, PciFunctionLook look, boolean served) {
        return look.function()
                .map(function -> new PciRefusals(pass, function))
                .flatMap(refusals -> refusals.ofSpec(claim.getSpec())
                        .or(() -> refusals.ofSharing(device.isTaken(), look.use()))
                        .or(() -> look.use().flatMap(use -> ClaimState.Refusal.of(use, served))));
    }

    /** Claims the function's IOMMU group on the way. */
    private Optional<Finding> rivalOf(PassthroughPass pass, PciFunction function, Optional<String> ownResource) {
        return claimGroup(pass.nameOf(function.address()), function.address())
                .or(() -> PciDiagnosis.withoutIommu(function))
                .or(() ->
                        services.permits().conflictOncePassedThrough(new Permit(DeviceKind.PCI, function.pciId(), "")))
                .or(() -> pass.otherPlugins().serving(function, ownResource));
    }

    private void releaseGroup(String name) {
        services.groups().release(new IommuGroupOwners.Owner(USE, name));
    }

    private Optional<Finding> claimGroup(String name, PciAddress address) {
        groupOwners.add(name);
        Finding refusal = Reason.PASSED_THROUGH.because(
                address + " is claimed for passthrough. To share the GPU, delete PCIDeviceClaim " + name + ".");
        return services.groups().claim(new IommuGroupOwners.Owner(USE, name), Set.of(address), refusal);
    }

    private static boolean isAboutToGetObject(PassthroughPass pass, Optional<PciAddress> address) {
        return pass.look().listedFunctions().anyMatch(function -> address.equals(Optional.of(function.address())));
    }

    private static Finding strayed(PassthroughPass pass) {
        return Reason.DEVICE_MISSING.because("Node " + pass.node()
                + " has no PCIDevice of this name. Delete the claim, and name a new one after its device.");
    }
}

package io.harvesterhci.vgpu.cluster.handover;

import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.harvesterhci.vgpu.api.DeviceEntry;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.SRIOVNetworkDevice;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.core.device.KernelDrivers;
import io.harvesterhci.vgpu.core.gpu.naming.Names;
import io.harvesterhci.vgpu.kube.convert.Reports;
import io.harvesterhci.vgpu.kube.object.Metadata;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What pcidevices would do to a node's devices on arrival. It asks neither who holds one, nor what the host needs. */
record PassthroughHazards(NodeDevices devices) {
    /** Why our agent leaves a device with its driver, where pcidevices would take it. */
    private static final Set<Reason> REFUSALS = Set.of(
            Reason.PROTECTED,
            Reason.SUSPENDED,
            Reason.IN_USE,
            Reason.STILL_OPEN,
            Reason.HOLDER_UNKNOWN,
            Reason.SERVED_ELSEWHERE);

    Stream<Hazard> all() {
        Stream<Hazard> ofClaims =
                Stream.concat(devices.claimedPci(), devices.claimedUsb()).flatMap(device -> ofClaimed(device).stream());
        Stream<Hazard> ofNics = devices.nics().flatMap(nic -> ofRecut(nic).stream());
        return Stream.of(ofStart().stream(), ofClaims, ofUnclaimed(), ofNics, ofMissingNics())
                .flatMap(hazards -> hazards);
    }

    /** A starting pod unbinds what it finds no claim for, and gives up its search at any claim without an owner. */
    Optional<Hazard> ofStart() {
        List<String> ownerless = devices.cluster()
                .pciDevices()
                .claims()
                .sortedByName()
                .filter(claim -> claim.getMetadata().getOwnerReferences().isEmpty())
                .map(Metadata::nameOf)
                .toList();
        if (ownerless.isEmpty() || devices.claimedPci().noneMatch(PassthroughHazards::isBound)) {
            return Optional.empty();
        }
        return Optional.of(new Hazard(
                "unbind the passed-through devices of " + devices.node() + " as it starts, because the PCIDeviceClaim "
                        + Text.some(ownerless) + " has no owner",
                "Delete such a claim, or make its PCIDevice its owner."));
    }

    private Optional<Hazard> ofClaimed(HasMetadata device) {
        String name = Metadata.nameOf(device);
        HasMetadata claim = devices.claimOf(name).orElseThrow();
        if (claim.isMarkedForDeletion()) {
            return devices.useOf(name)
                    .map(use -> new Hazard(
                            "release " + name + ", " + use + ", since its claim is deleted", "Stop that VM."));
        }
        Optional<Condition> ready = devices.entryOf(name).flatMap(DeviceEntry::ready);
        Optional<Reason> reason = ready.map(Condition::getReason).flatMap(Reason::ofCode);
        boolean isRefused = reason.filter(REFUSALS::contains).isPresent()
                || Metadata.annotation(claim, Keys.SUSPENDED_ANNOTATION).isPresent();
        boolean isGiven = device instanceof PCIDevice function
                ? isBound(function)
                : devices.useOf(name).isPresent();
        if ((isRefused && !isGiven) || reason.equals(Optional.of(Reason.DEVICE_CHANGED))) {
            return Optional.of(new Hazard(
                    "pass " + name + " through, which the add-on refuses as "
                            + reason.orElse(Reason.SUSPENDED).code(),
                    "Delete the " + claim.getKind() + " " + Metadata.nameOf(claim) + "."));
        }
        return NodeDevices.isFirstOwner(name, claim)
                ? Optional.empty()
                : Optional.of(new Hazard(
                        "not serve " + name + ", which is not the first owner of its claim",
                        "The node's agent mends that; check that it runs, with passthrough on."));
    }

    private Stream<Hazard> ofUnclaimed() {
        return devices.pciDevices()
                .filter(PassthroughHazards::isBound)
                .map(Metadata::nameOf)
                .filter(name -> devices.claimOf(name).isEmpty())
                .flatMap(name -> devices
                        .useOf(name)
                        .or(() -> devices.entryOf(name)
                                .map(DeviceEntry::protection)
                                .map(any -> "which is protected"))
                        .map(use -> new Hazard(
                                "unbind " + name + ", " + use + ", since it is on vfio-pci without a claim",
                                "End that use first."))
                        .stream());
    }

    private Optional<Hazard> ofRecut(SRIOVNetworkDevice nic) {
        String name = Metadata.nameOf(nic);
        int present =
                nic.getStatus() == null ? 0 : nic.getStatus().vfAddresses().size();
        boolean waits = devices.entryOf(name)
                .filter(entry -> entry.used() || REFUSALS.stream().anyMatch(reason -> Reports.says(entry, reason)))
                .isPresent();
        if (nic.getSpec().numVFs() == present || !waits) {
            return Optional.empty();
        }
        return Optional.of(new Hazard(
                "set the virtual functions of " + name
                        + devices.useOf(name).map(use -> ", " + use + ",").orElse("") + " to "
                        + nic.getSpec().numVFs(),
                "Set its numVFs back to " + present + ", or wait until that change is made."));
    }

    /** pcidevices makes a missing object with no virtual functions, and then has the NIC follow. */
    private Stream<Hazard> ofMissingNics() {
        Stream<String> reported = devices.entries().stream()
                .filter(entry -> entry.kind().equals(DeviceEntry.NIC))
                .map(DeviceEntry::name);
        Stream<String> ofNeededVfs = devices.pciDevices()
                .filter(vf -> devices.entryOf(Metadata.nameOf(vf)).isPresent()
                        || devices.claimOf(Metadata.nameOf(vf)).isPresent())
                .flatMap(vf -> Stream.ofNullable(vf.getMetadata().getLabels().get(Keys.PARENT_NIC_LABEL)));
        List<String> present = devices.cluster().pciDevices().nics().list().stream()
                .filter(nic -> !nic.isMarkedForDeletion())
                .flatMap(nic -> Stream.of(Metadata.nameOf(nic), Names.labelValue(Metadata.nameOf(nic))))
                .toList();
        return Stream.concat(reported, ofNeededVfs)
                .distinct()
                .filter(name -> !present.contains(name))
                .map(name -> new Hazard(
                        "remove the virtual functions of " + name + ", which has no SRIOVNetworkDevice",
                        "If the node's agent makes none, as for a NIC of the host,"
                                + " create it with the present numVFs."));
    }

    private static boolean isBound(PCIDevice device) {
        return KernelDrivers.isPassthrough(device.getStatus().kernelDriverInUse());
    }
}

package io.harvesterhci.vgpu.manager.admission.passthrough;

import io.harvesterhci.vgpu.api.DeviceEntry;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.api.passthrough.USBDevice;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.cache.PassthroughDevices;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.core.device.PciAddress;
import io.harvesterhci.vgpu.core.passthrough.plan.PassthroughNames;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.webhook.ObjectChange;
import io.harvesterhci.vgpu.kube.webhook.Verdict;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Judges a change to a PCIDevice or its claim. Those of vGPUs are the manager's own, which puts them back. */
public final class PciRules {
    private PciRules() {}

    public static Verdict judgeClaim(ClusterCache cluster, ObjectChange<PCIDeviceClaim> change) {
        PassthroughDevices devices = new PassthroughDevices(cluster);
        PCIDeviceClaim claim = change.latest();
        String node = devices.nodeOf(claim);
        if (change.turnsOff(PCIDeviceClaim::asksForPassthrough)) {
            return ClaimedDevice.pci(cluster, node, change.name())
                    .map(device -> device.judgeRelease(claim))
                    .orElse(Verdict.ADMIT);
        }
        boolean ours = devices.areOursToJudgeOn(node)
                || devices.areOursToJudgeOn(claim.getSpec().nodeName());
        if (change.turnsOn(PCIDeviceClaim::asksForPassthrough)) {
            return (ours ? judgeNewClaim(devices, claim) : Verdict.ADMIT)
                    .and(() -> NewClaims.warnUnlessServed(cluster, node));
        }
        boolean moves = change.alters(each -> each.getSpec().address())
                || change.alters(each -> each.getSpec().nodeName());
        return ours && moves && claim.asksForPassthrough()
                ? devices.named(change.name())
                        .map(device -> mustAgree(claim, device))
                        .orElse(Verdict.ADMIT)
                : Verdict.ADMIT;
    }

    public static Verdict judgeDevice(ClusterCache cluster, ObjectChange<PCIDevice> change) {
        PCIDevice device = change.before().orElse(null);
        if (device == null || device.isOfVgpu()) {
            return Verdict.ADMIT;
        }
        boolean isClaimed = cluster.pciDevices().claims().get(change.name()).isPresent();
        return ClaimedDevice.pci(cluster, device.nodeName(), change.name())
                .map(claimed -> {
                    if (change.isDeletion()) {
                        return isClaimed ? claimed.judgeDeletion() : Verdict.ADMIT;
                    }
                    return change.alters(PciRules::overrideOf)
                            ? judgeOverride(claimed, change.latest())
                            : Verdict.ADMIT;
                })
                .orElse(Verdict.ADMIT);
    }

    private static Verdict judgeNewClaim(PassthroughDevices devices, PCIDeviceClaim claim) {
        String name = String.valueOf(claim.getMetadata().getName());
        PCIDevice device =
                devices.named(name).filter(found -> found.getStatus() != null).orElse(null);
        if (device == null) {
            return NewClaims.refuseUnknown(DeviceEntry.PCI, name);
        }
        return mustAgree(claim, device)
                .and(() -> mustBeFree(devices, device))
                .and(() -> Objects.toString(device.getStatus().iommuGroup(), "").isEmpty()
                        ? Verdict.refuse(name + " is in no IOMMU group, and so cannot be passed through. Switch the"
                                + " IOMMU on in the firmware and the kernel of node " + device.nodeName() + ".")
                        : Verdict.ADMIT);
    }

    /** Harvester's page and pcidevices go by the spec, and would take the claim for that of another device. */
    private static Verdict mustAgree(PCIDeviceClaim claim, PCIDevice device) {
        String address = device.getStatus() == null ? null : device.getStatus().address();
        if (Objects.equals(device.nodeName(), claim.getSpec().nodeName())
                && (address == null || address.equals(claim.getSpec().address()))) {
            return Verdict.ADMIT;
        }
        return Verdict.refuse("A claim is for the PCIDevice of its name. Set spec.nodeName to " + device.nodeName()
                + " and spec.address to " + address + ", or name the claim after the device that you mean.");
    }

    private static Verdict mustBeFree(PassthroughDevices devices, PCIDevice device) {
        ClusterCache cluster = devices.cluster();
        String name = Metadata.nameOf(device);
        return devices.reportOf(device)
                .filter(any -> !isOnlyKeptByItsPool(devices, device))
                .map(DeviceEntry::protection)
                .or(() -> claimedUsbOn(cluster, device))
                .map(protection -> NewClaims.refuseProtected(name, protection))
                .orElse(Verdict.ADMIT);
    }

    /** The rules for GPUs have let it pass, so its pool will switch it off. The host has no use for a GPU's own bus. */
    private static boolean isOnlyKeptByItsPool(PassthroughDevices devices, PCIDevice device) {
        Optional<PciAddress> gpu = devices.cluster()
                .gpus()
                .get(Metadata.nameOf(device))
                .filter(object -> object.poolName().isPresent())
                .flatMap(any -> PciAddress.parse(device.getStatus().address()));
        return gpu.isPresent()
                && devices.restOfGroup(device)
                        .allMatch(other -> PciAddress.parse(other.getStatus().address())
                                .filter(gpu.get()::isOnBusOf)
                                .isPresent());
    }

    /** A report may trail a claim, and a node without an agent has none. */
    private static Optional<String> claimedUsbOn(ClusterCache cluster, PCIDevice controller) {
        return cluster.pciDevices()
                .usbClaims()
                .sortedByName()
                .flatMap(claim -> cluster.pciDevices().usbDevices().get(Metadata.nameOf(claim)).stream())
                .filter(usb -> usb.getStatus() != null
                        && !USBDevice.ORPHANED.equals(usb.getStatus().status())
                        && Objects.equals(controller.nodeName(), usb.nodeName())
                        && Objects.equals(
                                controller.getStatus().address(),
                                usb.getStatus().pciAddress()))
                .findFirst()
                .map(usb -> "USBDevice " + Metadata.nameOf(usb) + " is plugged into it, and is claimed.");
    }

    private static Verdict judgeOverride(ClaimedDevice device, PCIDevice wanted) {
        Optional<String> resource = overrideOf(wanted);
        if (resource.isPresent() && !PassthroughNames.isResource(resource.get())) {
            return Verdict.refuse("\"" + resource.get() + "\" cannot be a device's resource. Set "
                    + Keys.OVERRIDE_RESOURCE_ANNOTATION + " to a domain, a slash and a name of up to 63 letters,"
                    + " digits, '-', '_' and '.', which is no vGPU type's: example.com/scratch-disk.");
        }
        List<String> holders = device.holders();
        return holders.isEmpty()
                ? Verdict.ADMIT
                : Verdict.warn(device.name() + " is in use by " + Text.some(holders)
                        + ", and keeps its resource until it is idle.");
    }

    private static Optional<String> overrideOf(PCIDevice device) {
        return Metadata.annotation(device, Keys.OVERRIDE_RESOURCE_ANNOTATION);
    }
}

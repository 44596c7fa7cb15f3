package io.harvesterhci.vgpu.cluster.handover;

import static java.util.Objects.requireNonNullElse;

import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDevice;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.pcidevices.PciDevicesDaemonSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * pcidevices derives a device's resource name anew, where we keep the stored one. A VM that has the old name cannot
 * start again, and the kubelet would give its device to a second VM under the new one.
 */
record NameHazards(NodeDevices devices, PciDevicesDaemonSet pciDevices) {
    Stream<Hazard> all() {
        return Stream.concat(
                devices.claimedPci().flatMap(device -> of(device).stream()),
                devices.claimedUsb().flatMap(device -> of(device).stream()));
    }

    /** The devices whose present name the override is still to hold, since its list of PCI ids is not ours. */
    List<PCIDevice> toPin() {
        return devices.claimedPci()
                .filter(device ->
                        pciDevices.followsOverrides() && overrideOf(device).isEmpty())
                .filter(device -> device.getStatus().resourceName() != null)
                .filter(device -> devices.relianceOn(
                                Metadata.nameOf(device), device.getStatus().resourceName())
                        .isPresent())
                .toList();
    }

    private Optional<Hazard> of(PCIDevice device) {
        String name = Metadata.nameOf(device);
        String resource = requireNonNullElse(device.getStatus().resourceName(), "");
        Optional<String> override = overrideOf(device);
        if (pciDevices.followsOverrides()) {
            return override.filter(next -> !next.equals(resource))
                    .flatMap(next -> devices.useOf(name)
                            .map(use -> new Hazard(
                                    "rename " + name + ", " + use + ", to " + next,
                                    "Stop that VM, or remove the PCIDevice's annotation "
                                            + Keys.OVERRIDE_RESOURCE_ANNOTATION + ".")));
        }
        if (!resource.endsWith("/" + name) && !override.equals(Optional.of(resource))) {
            return Optional.empty();
        }
        return devices.relianceOn(name, resource)
                .map(use -> new Hazard(
                        "rename " + name + ", " + use + ", since it knows no resource such as " + resource
                                + " before Harvester 1.8",
                        "Stop such a VM and take the device out of it; add it again afterwards."));
    }

    /** It knows a USB device by its path. From 1.9 it names one after that path whenever it describes it otherwise. */
    private Optional<Hazard> of(USBDevice device) {
        String name = Metadata.nameOf(device);
        USBDevice.Status status = device.getStatus();
        Optional<String> reliance = devices.relianceOn(name, status.resourceName());
        if (USBDevice.ORPHANED.equals(status.status())) {
            return reliance.map(use -> new Hazard(
                    "forget the unplugged " + name + ", " + use, "Plug it in, or take it out of such a VM."));
        }
        String numbers = String.valueOf(status.devicePath()).replaceAll("[^0-9]", "");
        if (pciDevices.isBefore(9, 0) || name.endsWith("-" + numbers)) {
            return Optional.empty();
        }
        return reliance.map(use -> new Hazard(
                "rename " + name + ", " + use + ", since it has been plugged in again",
                "Stop such a VM and take the device out of it; add it again afterwards."));
    }

    private static Optional<String> overrideOf(PCIDevice device) {
        return Metadata.annotation(device, Keys.OVERRIDE_RESOURCE_ANNOTATION).filter(name -> !name.isEmpty());
    }
}

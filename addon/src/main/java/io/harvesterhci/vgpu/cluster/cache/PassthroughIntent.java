package io.harvesterhci.vgpu.cluster.cache;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.api.passthrough.USBDeviceClaim;
import io.harvesterhci.vgpu.cluster.pcidevices.PciDevicesObjects;
import io.harvesterhci.vgpu.kube.object.Metadata;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An object that holds what an administrator has asked of passthrough: a claim, a NIC with virtual functions, or a
 * claimed device, with which the garbage collector would delete its claim. So does one whose
 * agent has yet to give its device back, or to remove its virtual functions, and one that has a chosen name or
 * VF settings.
 */
public record PassthroughIntent(
        HasMetadata object, @Nullable String node) {
    public static List<PassthroughIntent> allIn(ClusterCache cluster) {
        PciDevicesObjects objects = cluster.pciDevices();
        PassthroughDevices devices = new PassthroughDevices(cluster);
        List<PassthroughIntent> all = new ArrayList<>();
        for (PCIDeviceClaim claim : objects.claims().list()) {
            if (claim.asksForPassthrough()) {
                all.add(new PassthroughIntent(claim, devices.nodeOf(claim)));
            }
        }
        objects.devices().list().stream()
                .filter(device -> !device.isOfVgpu())
                .filter(device -> device.isTaken()
                        || Metadata.annotation(device, Keys.OVERRIDE_RESOURCE_ANNOTATION)
                                .isPresent()
                        || objects.claims()
                                .get(Metadata.nameOf(device))
                                .filter(PCIDeviceClaim::asksForPassthrough)
                                .isPresent())
                .forEach(device -> all.add(new PassthroughIntent(device, device.nodeName())));
        for (USBDeviceClaim claim : objects.usbClaims().list()) {
            all.add(new PassthroughIntent(claim, claim.nodeName()));
            objects.usbDevices()
                    .get(Metadata.nameOf(claim))
                    .ifPresent(device -> all.add(new PassthroughIntent(device, device.nodeName())));
        }
        objects.nics().list().stream()
                .filter(nic -> nic.getSpec().numVFs() > 0
                        || Metadata.annotation(nic, Keys.IDENTITY_ANNOTATION).isPresent()
                        || Metadata.annotation(nic, Keys.VF_SETTINGS_ANNOTATION)
                                .filter(text -> !text.equals("{}"))
                                .isPresent())
                .forEach(nic -> all.add(new PassthroughIntent(nic, nic.getSpec().nodeName())));
        return all;
    }
}

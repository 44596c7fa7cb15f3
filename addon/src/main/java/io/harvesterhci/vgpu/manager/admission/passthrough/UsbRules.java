package io.harvesterhci.vgpu.manager.admission.passthrough;

import io.harvesterhci.vgpu.api.DeviceEntry;
import io.harvesterhci.vgpu.api.passthrough.USBDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDeviceClaim;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.cache.PassthroughDevices;
import io.harvesterhci.vgpu.cluster.cache.ReportedDevice;
import io.harvesterhci.vgpu.kube.webhook.ObjectChange;
import io.harvesterhci.vgpu.kube.webhook.Verdict;
import java.util.Optional;

/** Judges a change to a USBDevice or its claim. */
public final class UsbRules {
    private UsbRules() {}

    public static Verdict judgeClaim(ClusterCache cluster, ObjectChange<USBDeviceClaim> change) {
        String name = change.name();
        Optional<USBDevice> device = cluster.pciDevices().usbDevices().get(name);
        String node = device.map(USBDevice::nodeName).orElseGet(change.latest()::nodeName);
        if (!new PassthroughDevices(cluster).areOursToJudgeOn(node)) {
            return Verdict.ADMIT;
        }
        if (change.isDeletion()) {
            return ClaimedDevice.usb(cluster, node, name)
                    .map(claimed -> claimed.judgeRelease(change.latest()))
                    .orElse(Verdict.ADMIT);
        }
        if (change.before().isPresent()) {
            return change.alters(claim -> claim.getSpec().userName())
                    ? Verdict.refuse(
                            "spec.userName cannot be changed. Delete the claim, and make one for the other user.")
                    : Verdict.ADMIT;
        }
        if (device.isEmpty()) {
            return NewClaims.refuseUnknown(DeviceEntry.USB, name);
        }
        return ReportedDevice.find(cluster, node, DeviceEntry.USB, name)
                .map(reported -> reported.entry().protection())
                .map(protection -> NewClaims.refuseProtected(name, protection))
                .orElseGet(() -> NewClaims.warnUnlessServed(cluster, node));
    }

    public static Verdict judgeDevice(ClusterCache cluster, ObjectChange<USBDevice> change) {
        if (!change.isDeletion()
                || cluster.pciDevices().usbClaims().get(change.name()).isEmpty()) {
            return Verdict.ADMIT;
        }
        return ClaimedDevice.usb(cluster, change.latest().nodeName(), change.name())
                .map(ClaimedDevice::judgeDeletion)
                .orElse(Verdict.ADMIT);
    }
}

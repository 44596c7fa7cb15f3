package io.harvesterhci.vgpu.manager.admission.passthrough;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.harvesterhci.vgpu.api.DeviceEntry;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.cache.PassthroughDevices;
import io.harvesterhci.vgpu.cluster.cache.ReportedDevice;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.core.device.Holder;
import io.harvesterhci.vgpu.kube.convert.Reports;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.object.ObjectName;
import io.harvesterhci.vgpu.kube.webhook.Verdict;
import io.harvesterhci.vgpu.kubevirt.DeviceRequests;
import io.harvesterhci.vgpu.kubevirt.Lifecycle;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A PCI function or USB device whose claim a request would end.
 *
 * @param kind one of {@link DeviceEntry}'s
 * @param resource the one by which VMs ask for it
 */
record ClaimedDevice(ClusterCache cluster, String node, String kind, String name, Optional<String> resource) {
    /** Empty if the rules for its node are not ours, or the node is gone and so protects no VM. */
    static Optional<ClaimedDevice> pci(ClusterCache cluster, @Nullable String node, String name) {
        Optional<String> resource = new PassthroughDevices(cluster).named(name).flatMap(PassthroughDevices::resourceOf);
        return guardedNode(cluster, node)
                .map(found -> new ClaimedDevice(cluster, found, DeviceEntry.PCI, name, resource));
    }

    static Optional<ClaimedDevice> usb(ClusterCache cluster, @Nullable String node, String name) {
        Optional<String> resource = cluster.pciDevices().usbDevices().get(name).flatMap(PassthroughDevices::resourceOf);
        return guardedNode(cluster, node)
                .map(found -> new ClaimedDevice(cluster, found, DeviceEntry.USB, name, resource));
    }

    static Optional<String> guardedNode(ClusterCache cluster, @Nullable String node) {
        return Optional.ofNullable(node)
                .flatMap(cluster.nodes()::get)
                .filter(found -> !found.isMarkedForDeletion())
                .map(Metadata::nameOf)
                .filter(new PassthroughDevices(cluster)::areOursToJudgeOn);
    }

    /** For the deletion of its claim. Only an agent would wait for the device to be idle. */
    Verdict judgeRelease(HasMetadata claim) {
        List<String> holders = holders();
        if (holders.isEmpty() || isMissing() || claim.isMarkedForDeletion()) {
            return warnOfVmsThatAskForIt();
        }
        boolean canWait = cluster.servesPassthrough(node);
        if (canWait && Metadata.isSet(claim, Keys.WHEN_IDLE_ANNOTATION)) {
            return Verdict.warn(name + " is in use by " + Text.some(holders) + ". It is released once it is idle.");
        }
        String otherWay = ", or annotate its claim with " + Keys.WHEN_IDLE_ANNOTATION
                + "=true to have the release wait until it is idle.";
        return Verdict.refuse("Cannot release " + name + " while it is in use. Stop " + Text.some(holders) + " first"
                + (canWait ? otherWay : "."));
    }

    /** For the deletion of its own object, with which the garbage collector would delete the claim. */
    Verdict judgeDeletion() {
        if (isMissing()) {
            return Verdict.ADMIT;
        }
        List<String> holders = holders();
        String stop = holders.isEmpty() ? "Delete" : "Stop " + Text.some(holders) + ", and delete";
        return Verdict.refuse(
                "Cannot delete " + name + " while it is claimed. " + stop + " " + kind + "Claim " + name + " first.");
    }

    /** Where no agent serves the device, any VM on its node that has its resource may hold it. */
    List<String> holders() {
        if (cluster.servesPassthrough(node)) {
            return reported().flatMap(ReportedDevice::holder).map(Holder::toString).stream()
                    .toList();
        }
        return cluster.instances().list().stream()
                .filter(instance -> Lifecycle.nodeOf(instance).equals(Optional.of(node))
                        && resource.filter(DeviceRequests.heldBy(instance)::contains)
                                .isPresent())
                .map(instance -> "VM " + ObjectName.of(instance))
                .sorted()
                .toList();
    }

    Optional<ReportedDevice> reported() {
        return ReportedDevice.find(cluster, node, kind, name);
    }

    private boolean isMissing() {
        return reported().map(ReportedDevice::entry).stream()
                .anyMatch(entry ->
                        Reports.says(entry, Reason.DEVICE_MISSING) || Reports.says(entry, Reason.DEVICE_CHANGED));
    }

    private Verdict warnOfVmsThatAskForIt() {
        List<String> vms = cluster.vms().list().stream()
                .filter(vm -> resource.filter(DeviceRequests.of(vm)::contains).isPresent())
                .map(vm -> "VM " + ObjectName.of(vm))
                .sorted()
                .toList();
        return vms.isEmpty()
                ? Verdict.ADMIT
                : Verdict.warn(resource.orElseThrow() + " is among the devices of " + Text.some(vms)
                        + ". Remove it there, unless another claimed device has that name.");
    }
}

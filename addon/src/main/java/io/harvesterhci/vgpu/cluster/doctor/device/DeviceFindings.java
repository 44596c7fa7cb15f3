package io.harvesterhci.vgpu.cluster.doctor.device;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.harvesterhci.vgpu.api.DeviceEntry;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDevice;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.doctor.finding.Audience;
import io.harvesterhci.vgpu.cluster.doctor.finding.ChainLink;
import io.harvesterhci.vgpu.cluster.doctor.finding.ClusterFinding;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.ClusterSnapshot;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.ReportedFindings;
import io.harvesterhci.vgpu.cluster.pcidevices.NodeOwnership;
import java.util.List;
import java.util.Optional;

/** A device's one finding: what its agent reports, or that nothing will act on its claim. */
record DeviceFindings(ClusterSnapshot snapshot, Audience reader) {
    private static final String NOT_SERVED = "NotServed";

    /** What a node reported before it went down no longer holds, and the node has a finding of its own. */
    Optional<ClusterFinding> of(DeviceObjects device) {
        Optional<DeviceEntry> entry = device.entry();
        if (entry.isPresent()) {
            return entry.flatMap(found -> ClusterFinding.of(found, reader))
                    .filter(any -> snapshot.outageOf(device.node()).isEmpty())
                    .map(found -> ReportedFindings.weighedIn(snapshot, found));
        }
        return device.claim().flatMap(claim -> unserved(device));
    }

    /** Why nothing would act on a claim on this node, with the remedy. Empty for a reader who cannot tell. */
    Optional<ClusterFinding> whyNotServed(String node) {
        ClusterCache cluster = snapshot.cluster();
        if (snapshot.gaps().containsKey(VGPUNode.class) || cluster.servesPassthrough(node)) {
            return Optional.empty();
        }
        NodeOwnership ownership = cluster.ownershipOf(node);
        if (cluster.nodes().get(node).isEmpty() && !cluster.nodes().list().isEmpty()) {
            return fault(node, "There is no node \"" + node + "\".", "Let the node join the cluster");
        }
        if (ownership.isOwner()) {
            return fault(
                    node,
                    "The add-on has node " + node + ", and its passthrough is off there.",
                    "Set the add-on's passthrough.enabled to true");
        }
        boolean canTell =
                snapshot.gapAmong(List.of(Node.class, DaemonSet.class)).isEmpty();
        return canTell && !ownership.isCompanion() && !ownership.isDueToPciDevices()
                ? fault(
                        node,
                        "Neither the add-on's agent nor pcidevices-controller runs on node " + node + ".",
                        "Let the add-on's agent.nodeSelector, affinity and tolerations include the node")
                : Optional.empty();
    }

    private Optional<ClusterFinding> unserved(DeviceObjects device) {
        String subject = "Device " + device.name();
        String release =
                reader.choose("run kubectl vgpu devices release " + device.name(), "release it on the Devices page.");
        Optional<ClusterFinding> ofNode = whyNotServed(device.node())
                .map(cause -> ChainLink.DEVICES.fault(
                        subject,
                        NOT_SERVED,
                        "Nothing acts on its claim. " + cause.message(),
                        cause.nextStep() + ", or " + release));
        boolean namesNoDevice = device.object().isEmpty()
                && snapshot.cluster().servesPassthrough(device.node())
                && snapshot.gapAmong(List.of(PCIDevice.class, USBDevice.class)).isEmpty();
        return namesNoDevice
                ? Optional.of(ChainLink.DEVICES.fault(
                        subject,
                        NOT_SERVED,
                        "Nothing acts on its claim. A claim has its device's name, and node " + device.node()
                                + " has no device of this one.",
                        "Claim the device that you mean, and " + release))
                : ofNode;
    }

    private static Optional<ClusterFinding> fault(String node, String message, String remedy) {
        return Optional.of(ChainLink.DEVICES.fault("Node " + node, NOT_SERVED, message, remedy));
    }
}

package io.harvesterhci.vgpu.cluster.doctor.check;

import io.harvesterhci.vgpu.cluster.cache.HeldVgpu;
import io.harvesterhci.vgpu.cluster.doctor.device.ClusterDevices;
import io.harvesterhci.vgpu.cluster.doctor.finding.ChainLink;
import io.harvesterhci.vgpu.cluster.doctor.finding.ClusterFinding;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.core.device.Holder;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.scheduling.NodeRules;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Names the holders that keep a cordoned node from being drained. */
final class CordonCheck {

    private CordonCheck() {}

    /** A cordon need not be for a drain, so this is a note. */
    static Stream<ClusterFinding> in(ClusterDevices devices) {
        return devices.snapshot()
                .cluster()
                .nodes()
                .sortedByName()
                .filter(NodeRules::isCordoned)
                .flatMap(node -> on(Metadata.nameOf(node), devices).stream());
    }

    private static Optional<ClusterFinding> on(String node, ClusterDevices devices) {
        List<Holder> ofDevices =
                devices.on(node).flatMap(device -> device.holder().stream()).toList();
        Stream<Holder> ofVgpus =
                HeldVgpu.on(devices.snapshot().cluster(), node).stream().map(HeldVgpu::holder);
        List<String> holders = Stream.concat(ofVgpus, ofDevices.stream())
                .map(Holder::toString)
                .distinct()
                .sorted()
                .toList();
        return holders.isEmpty()
                ? Optional.empty()
                : Optional.of(ChainLink.VMS.note(
                        "Node " + node,
                        "PinnedByVMs",
                        "It is cordoned, and these hold its vGPUs" + (ofDevices.isEmpty() ? "" : " or devices")
                                + " and cannot be moved: " + Text.some(holders) + ".",
                        "Stop them before it is drained or upgraded."));
    }
}

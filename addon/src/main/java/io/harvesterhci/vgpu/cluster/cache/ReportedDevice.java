package io.harvesterhci.vgpu.cluster.cache;

import io.harvesterhci.vgpu.api.DeviceEntry;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.core.device.Holder;
import io.harvesterhci.vgpu.kube.convert.Reports;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.object.ObjectName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A PCI function, USB device or NIC in a node's report.
 *
 * @param holder empty also for a VM that has ended or moved since the report
 */
public record ReportedDevice(String node, DeviceEntry entry, Optional<Holder> holder) {
    /** No name cuts a node's name shorter than this. */
    private static final int KEPT_OF_NODE_NAME = 200;

    /** In the order of their nodes. */
    public static List<ReportedDevice> allIn(ClusterCache cluster) {
        return in(cluster, cluster.reports().sortedByName());
    }

    public static List<ReportedDevice> on(ClusterCache cluster, String node) {
        return in(cluster, cluster.reports().get(node).stream());
    }

    /** The kind is one of {@link DeviceEntry}'s. Empty for a device that is neither claimed, protected nor held. */
    public static Optional<ReportedDevice> find(ClusterCache cluster, String node, String kind, String name) {
        return on(cluster, node).stream()
                .filter(device -> device.is(kind) && device.name().equals(name))
                .findFirst();
    }

    /** The PCI functions and USB devices that have a holder. */
    public static List<ReportedDevice> heldIn(ClusterCache cluster) {
        return allIn(cluster).stream()
                .filter(device -> device.holder.isPresent() && !device.is(DeviceEntry.NIC))
                .toList();
    }

    /** For a message: each holder once. */
    public static String holdersOf(Collection<ReportedDevice> devices) {
        return Text.some(devices.stream()
                .flatMap(device -> device.holder.stream())
                .map(Holder::toString)
                .distinct()
                .sorted()
                .toList());
    }

    /** An agent can write anything in its own report, so names that are not its node's are left out. */
    private static List<ReportedDevice> in(ClusterCache cluster, Stream<VGPUNode> reports) {
        List<VGPUNode> withDevices = reports.filter(report -> report.getStatus() != null
                        && !report.getStatus().devices().isEmpty())
                .toList();
        if (withDevices.isEmpty()) {
            return List.of();
        }
        ReportedHolders holders = new ReportedHolders(cluster);
        List<ReportedDevice> devices = new ArrayList<>();
        for (VGPUNode report : withDevices) {
            String node = Metadata.nameOf(report);
            String prefix = node.length() > KEPT_OF_NODE_NAME ? node.substring(0, KEPT_OF_NODE_NAME) : node + "-";
            for (DeviceEntry entry : report.getStatus().devices()) {
                if (entry.name().startsWith(prefix)) {
                    Optional<Holder> holder = Optional.ofNullable(entry.holder())
                            .map(Reports::holderOf)
                            .filter(reported -> holders.stillHolds(reported, node));
                    devices.add(new ReportedDevice(node, entry, holder));
                }
            }
        }
        return devices;
    }

    /** That of its object, and of its claim. */
    public String name() {
        return entry.name();
    }

    public boolean is(String kind) {
        return entry.kind().equals(kind);
    }

    /** Empty for a plain pod. */
    public Optional<ObjectName> vm() {
        return holder.map(any -> Reports.vmOf(entry.holder()));
    }

    /** Whether it has a holder, or counts as used by one that the agent cannot name. */
    public boolean isInUse() {
        return holder.isPresent() || (entry.used() && entry.holder() == null);
    }
}

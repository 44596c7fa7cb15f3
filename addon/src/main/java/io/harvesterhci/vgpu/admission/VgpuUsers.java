package io.harvesterhci.vgpu.admission;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import io.fabric8.kubernetes.api.model.Pod;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.kube.Metadata;
import io.harvesterhci.vgpu.kube.ObjectName;
import io.harvesterhci.vgpu.kubevirt.Launchers;
import io.harvesterhci.vgpu.manager.Catalogue;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.manager.Holding;
import io.harvesterhci.vgpu.model.Holder;
import java.util.HashSet;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** Who would lose a vGPU if a node's driver stopped now. What is unknown counts as in use. */
final class VgpuUsers {
    private VgpuUsers() {}

    /** For a message. A node that is down, or has rebooted since its last report, has none. */
    static SortedSet<String> on(Fleet fleet, String node) {
        return onAny(fleet, Set.of(node));
    }

    static SortedSet<String> anywhere(Fleet fleet) {
        return onAny(fleet, fleet.nodes().list().stream().map(Metadata::nameOf).collect(toSet()));
    }

    private static SortedSet<String> onAny(Fleet fleet, Set<String> nodes) {
        Set<String> running = nodes.stream()
                .filter(node -> fleet.isReady(node) && fleet.isCurrent(node))
                .collect(toCollection(HashSet::new));
        SortedSet<String> users = new TreeSet<>();
        for (Holding holding : Holding.allIn(fleet)) {
            if (running.contains(holding.node())) {
                users.add(holding.holder().toString());
            }
        }
        // A report trails the kubelet, and stands still while the agent is down.
        Catalogue catalogue = new Catalogue(fleet);
        for (Pod pod : fleet.pooling().pods().list()) {
            if (running.contains(pod.getSpec().getNodeName())
                    && !Launchers.isFinished(pod)
                    && Launchers.resourcesOf(pod).anyMatch(catalogue::isVgpu)) {
                ObjectName name = ObjectName.of(pod);
                users.add(new Holder(
                                name.namespace(),
                                name.name(),
                                Launchers.vmName(pod).orElse(null))
                        .toString());
            }
        }
        for (String node : running) {
            if (fleet.gpusOn(node).stream()
                    .flatMap(VGPUNode.GpuEntry::vgpus)
                    .anyMatch(vgpu -> vgpu.used() && vgpu.holder() == null)) {
                users.add("an unknown process on " + node);
            }
        }
        return users;
    }
}

package io.harvesterhci.vgpu.agent;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.harvesterhci.vgpu.kube.ObjectName;
import io.harvesterhci.vgpu.kube.Stock;
import io.harvesterhci.vgpu.kube.Store;
import io.harvesterhci.vgpu.kubevirt.Launchers;
import io.harvesterhci.vgpu.model.Role;
import java.util.Optional;

/**
 * What the agent's role follows from.
 *
 * @param node this node alone
 * @param stockPods those of Harvester's own controller on this node
 */
public record Neighbours(Store<Node> node, Store<DaemonSet> stockDaemonSets, Store<Pod> stockPods) {

    Role role() {
        return whyCompanion().isPresent() ? Role.COMPANION : Role.OWNER;
    }

    boolean isOwner() {
        return role() == Role.OWNER;
    }

    /** A pod that is stopping still counts, and so does one that is yet to come. */
    Optional<String> whyCompanion() {
        return stockPods.list().stream()
                .filter(pod -> !Launchers.isFinished(pod))
                .map(pod -> "pod " + ObjectName.of(pod) + " runs here")
                .findFirst()
                .or(() -> node.list().stream()
                        .findFirst()
                        .map(self -> Stock.whyDueOn(self, stockDaemonSets))
                        .orElseGet(() -> stock().map(any -> "this node is not known yet")));
    }

    Optional<Stock> stock() {
        return Stock.in(stockDaemonSets);
    }
}

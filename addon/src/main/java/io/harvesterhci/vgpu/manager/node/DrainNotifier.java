package io.harvesterhci.vgpu.manager.node;

import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.cluster.cache.HeldVgpu;
import io.harvesterhci.vgpu.cluster.cache.ReportedDevice;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.core.device.Holder;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.reconcile.ConditionTimer;
import io.harvesterhci.vgpu.kube.scheduling.NodeRules;
import io.harvesterhci.vgpu.manager.pass.ManagerPass;
import java.util.List;
import java.util.stream.Stream;

/**
 * A VM with a device cannot migrate, so it holds up a drain or an upgrade. A cordoned node is told which VMs those are.
 */
public final class DrainNotifier {
    private final ConditionTimer cordons = new ConditionTimer();

    public void reconcile(ManagerPass pass) {
        List<Node> cordoned = pass.cluster().nodes().list().stream()
                .filter(NodeRules::isCordoned)
                .toList();

        for (Node node : cordoned) {
            String name = Metadata.nameOf(node);
            List<String> holders = Stream.concat(
                            HeldVgpu.on(pass.cluster(), name).stream().map(HeldVgpu::holder),
                            ReportedDevice.on(pass.cluster(), name).stream()
                                    .flatMap(device -> device.holder().stream()))
                    .map(Holder::toString)
                    .distinct()
                    .sorted()
                    .toList();
            if (!holders.isEmpty() && cordons.isNew(pass, name)) {
                String message = "The node is cordoned, and these hold its devices and cannot be moved: "
                        + Text.some(holders) + ". Stop them before it is drained or upgraded.";
                pass.events().warning(node, "PinnedByVMs", message);
            }
        }
        cordons.endPass();
    }
}

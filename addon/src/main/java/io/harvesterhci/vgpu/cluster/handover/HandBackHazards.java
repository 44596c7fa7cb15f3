package io.harvesterhci.vgpu.cluster.handover;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.DeviceEntry;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.cache.HeldVgpu;
import io.harvesterhci.vgpu.cluster.cache.ReportedVgpu;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.kube.convert.Reports;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.object.Patches;
import io.harvesterhci.vgpu.kube.pcidevices.PciDevicesDaemonSet;
import io.harvesterhci.vgpu.kube.pcidevices.TakeOverStage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The harm that pcidevices would do to VMs or to the host if it were let onto a node now. */
public final class HandBackHazards {
    private static final Set<Reason> LAYOUT_WAITS =
            Set.of(Reason.IN_USE, Reason.LAYOUT_BLOCKED, Reason.CHANGING_LAYOUT);

    private HandBackHazards() {}

    /** Each harm and its way out. Manager, doctor and the commands all go by this. */
    public static List<Hazard> on(ClusterCache cluster, String node) {
        NodeDevices devices = new NodeDevices(cluster, node);
        return Stream.of(
                        ofReturn(devices).stream(),
                        ofVgpus(cluster, node).stream(),
                        new PassthroughHazards(devices).all(),
                        namesOf(devices).stream().flatMap(NameHazards::all))
                .flatMap(hazards -> hazards)
                .toList();
    }

    /** The harm of an edit of its DaemonSet, which restarts its pods on these nodes. */
    public static Optional<Hazard> ofRestartOn(ClusterCache cluster, Stream<Node> nodes) {
        return nodes.map(Metadata::nameOf)
                .sorted()
                .flatMap(node -> new PassthroughHazards(new NodeDevices(cluster, node)).ofStart().stream())
                .findFirst();
    }

    /** The patches that keep pcidevices from renaming the devices that VMs rely on. They come before it does. */
    public static Map<PCIDevice, ObjectNode> pinsOn(ClusterCache cluster, String node) {
        Map<PCIDevice, ObjectNode> pins = new LinkedHashMap<>();
        for (PCIDevice device :
                namesOf(new NodeDevices(cluster, node)).map(NameHazards::toPin).orElse(List.of())) {
            ObjectNode patch = Patches.against(device);
            Patches.annotations(patch)
                    .put(Keys.OVERRIDE_RESOURCE_ANNOTATION, device.getStatus().resourceName());
            pins.put(device, patch);
        }
        return pins;
    }

    private static Optional<NameHazards> namesOf(NodeDevices devices) {
        return devices.cluster().coexistence().controller().map(found -> new NameHazards(devices, found));
    }

    /** Nobody has asked for such a hand-back. */
    private static Optional<Hazard> ofReturn(NodeDevices devices) {
        ClusterCache cluster = devices.cluster();
        String node = devices.node();
        boolean isUsed =
                cluster.gpusOn(node).stream().flatMap(VGPUNode.GpuEntry::vgpus).anyMatch(VGPUNode.VgpuEntry::used)
                        || devices.entries().stream().anyMatch(DeviceEntry::used);
        if (!isUsed || cluster.ownershipOf(node).stage() != TakeOverStage.RETURNED) {
            return Optional.empty();
        }
        return Optional.of(new Hazard(
                "get devices that are in use, only because the node has registered again and is not selected now",
                "Put its labels back, or take it over by its name. Otherwise it goes once they are idle."));
    }

    private static List<Hazard> ofVgpus(ClusterCache cluster, String node) {
        List<Hazard> hazards = new ArrayList<>();
        pendingRemovalsOn(cluster, List.of(node))
                .ifPresent(slots -> hazards.add(new Hazard("remove " + slots, "Stop the VMs, or undo the disable.")));
        // The kubelet counts each resource apart, so under its regular name it would give a held vGPU to a second VM.
        List<String> reclaimed = ReportedVgpu.on(cluster, List.of(node)).stream()
                .filter(vgpu -> vgpu.entry().reclaimed())
                .map(ReportedVgpu::slotName)
                .toList();
        if (!reclaimed.isEmpty()) {
            hazards.add(new Hazard(
                    "serve the reclaimed vGPUs " + Text.some(reclaimed) + " as regular ones",
                    "Stop their VMs, and have no pool make reclaimed vGPUs here."));
        }
        // pcidevices changes a MIG layout without asking who holds the GPU's vGPUs.
        List<String> gpus = cluster.gpusOn(node).stream()
                .filter(gpu -> gpu.vgpus().findAny().isPresent() && waitsForLayout(gpu))
                .map(gpu -> String.valueOf(gpu.name()))
                .toList();
        if (!gpus.isEmpty()) {
            hazards.add(new Hazard(
                    "change the MIG layout of " + Text.some(gpus) + " under its vGPUs",
                    "Disable those, or undo the change."));
        }
        return hazards;
    }

    /**
     * Names the disabled vGPUs that pcidevices would remove on arrival, and their holders. Each counts as held even
     * without a known holder, since the agent would have removed an idle one.
     */
    public static Optional<String> pendingRemovalsOn(ClusterCache cluster, Collection<String> nodes) {
        List<String> slots = ReportedVgpu.on(cluster, nodes).stream()
                .filter(vgpu -> PciDevicesDaemonSet.wouldRemove(
                        cluster.gpus().get(vgpu.gpuName()), cluster.slots().get(vgpu.slotName())))
                .map(ReportedVgpu::slotName)
                .toList();
        if (slots.isEmpty()) {
            return Optional.empty();
        }
        List<HeldVgpu> held = HeldVgpu.allIn(cluster).stream()
                .filter(vgpu -> slots.contains(vgpu.slot()))
                .toList();
        return Optional.of(Text.some(slots) + ", "
                + (held.isEmpty() ? "which may be in use" : "in use by " + HeldVgpu.holdersOf(held)));
    }

    private static boolean waitsForLayout(VGPUNode.GpuEntry gpu) {
        VGPUNode.MigEntry mig = gpu.mig();
        return mig != null && LAYOUT_WAITS.stream().anyMatch(reason -> Reports.says(mig, reason));
    }
}

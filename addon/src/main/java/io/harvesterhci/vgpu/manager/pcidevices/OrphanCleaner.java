package io.harvesterhci.vgpu.manager.pcidevices;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.api.passthrough.USBDeviceClaim;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.cache.PassthroughDevices;
import io.harvesterhci.vgpu.cluster.cache.PassthroughIntent;
import io.harvesterhci.vgpu.cluster.pcidevices.NodeOwnership;
import io.harvesterhci.vgpu.cluster.pcidevices.PciDevicesObjects;
import io.harvesterhci.vgpu.core.gpu.naming.Names;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.object.Patches;
import io.harvesterhci.vgpu.kube.pcidevices.PciDevicesDaemonSet;
import io.harvesterhci.vgpu.kube.reconcile.ConditionTimer;
import io.harvesterhci.vgpu.manager.node.DeletedNodeReconciler;
import io.harvesterhci.vgpu.manager.pass.ManagerPass;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Clears up where no pod of pcidevices will: a deleted node's objects that ask for nothing, the slots that an agent
 * would never find, and its finalizers.
 */
public final class OrphanCleaner {

    private final ConditionTimer timer = new ConditionTimer();

    public void reconcile(ManagerPass pass) {
        PciDevicesObjects objects = pass.cluster().pciDevices();
        Set<String> kept = PassthroughIntent.allIn(pass.cluster()).stream()
                .map(intent -> intent.object().getMetadata().getUid())
                .collect(toSet());
        BiConsumer<HasMetadata, @Nullable String> clear = (object, node) -> {
            if (!kept.contains(object.getMetadata().getUid())) {
                deleteIfOrphan(pass, object, node);
            }
        };
        objects.claims()
                .list()
                .forEach(claim -> clear.accept(claim, claim.getSpec().nodeName()));
        objects.devices().list().forEach(device -> clear.accept(device, device.nodeName()));
        objects.usbDevices().list().forEach(device -> clear.accept(device, device.nodeName()));
        objects.nics().list().forEach(nic -> clear.accept(nic, nic.getSpec().nodeName()));
        objects.scanNodes().list().forEach(scan -> clear.accept(scan, Metadata.nameOf(scan)));
        timer.endPass();
        pass.cluster().slots().list().forEach(slot -> showToAgent(pass, slot));
        removeFinalizers(pass);
    }

    private void deleteIfOrphan(ManagerPass pass, HasMetadata object, @Nullable String node) {
        if (!object.isMarkedForDeletion()
                && DeletedNodeReconciler.isOrphan(pass.cluster().nodes(), object, node)
                && timer.hasLasted(pass, object.getMetadata().getUid(), DeletedNodeReconciler.NODE_GRACE)) {
            pass.delete(object);
        }
    }

    /** An agent watches by this label, and puts it back only on a slot that exists. Any other would stay for ever. */
    private void showToAgent(ManagerPass pass, VGPUDevice slot) {
        Map<String, String> labels = slot.getMetadata().getLabels();
        String node = slot.getSpec().nodeName();
        if (node != null
                && labels.containsKey(Keys.PARENT_LABEL)
                && !labels.containsKey(Keys.NODE_LABEL)
                && pass.cluster().ownershipOf(node).isOwner()
                && Names.slotOf(node, Metadata.nameOf(slot)).isPresent()) {
            ObjectNode patch = Patches.against(slot);
            Patches.labels(patch).put(Keys.NODE_LABEL, Names.labelValue(node));
            pass.patch("label VGPUDevice " + Metadata.nameOf(slot), slot, patch);
        }
    }

    /** From the deleted objects that none of its pods will see to. */
    private static void removeFinalizers(ManagerPass pass) {
        ClusterCache cluster = pass.cluster();
        for (PCIDeviceClaim claim : cluster.pciDevices().claims().list()) {
            String node = new PassthroughDevices(cluster).nodeOf(claim);
            boolean isOfADevice = node != null
                    && claim.asksForPassthrough()
                    && Names.addressOf(node, Metadata.nameOf(claim)).isPresent();
            if (isAbandoned(cluster, claim, node, isOfADevice)) {
                removeFinalizer(pass, claim, PCIDeviceClaim.FINALIZER);
            }
        }
        for (USBDeviceClaim claim : cluster.pciDevices().usbClaims().list()) {
            String node = claim.nodeName();
            if (isAbandoned(cluster, claim, node, Metadata.nameOf(claim).startsWith(node + "-"))) {
                removeFinalizer(pass, claim, USBDeviceClaim.FINALIZER);
            }
        }
        boolean hasPods = pass.cluster().coexistence().hasPciDevicesPods();
        if (!hasPods) {
            pass.cluster()
                    .instances()
                    .list()
                    .forEach(instance -> removeFinalizer(pass, instance, PciDevicesDaemonSet.INSTANCE_FINALIZER));
        }
        for (Node node : pass.cluster().nodes().list()) {
            // pcidevices first deletes a node's GPU objects, which admission refuses on our nodes.
            if (!hasPods || pass.cluster().ownershipOf(Metadata.nameOf(node)).isOwner()) {
                removeFinalizer(pass, node, PciDevicesDaemonSet.NODE_FINALIZER);
            }
        }
    }

    /** A deleted claim is released on its own node: by an agent that serves its device, or by a pod of pcidevices. */
    private static boolean isAbandoned(
            ClusterCache cluster, HasMetadata claim, @Nullable String node, boolean isOfADevice) {
        if (!claim.isMarkedForDeletion()) {
            return false;
        }
        if (DeletedNodeReconciler.isOrphan(cluster.nodes(), claim, node)) {
            return true;
        }
        NodeOwnership ownership = cluster.ownershipOf(node);
        return ownership.isOwner()
                ? !(isOfADevice && cluster.servesPassthrough(node))
                : !ownership.isDueToPciDevices() && !cluster.coexistence().hasPciDevicesPods();
    }

    private static void removeFinalizer(ManagerPass pass, HasMetadata object, String finalizer) {
        if (object.isMarkedForDeletion()) {
            Patches.toRemoveFinalizer(object, finalizer)
                    .ifPresent(patch ->
                            pass.patch("release " + object.getKind() + " " + Metadata.nameOf(object), object, patch));
        }
    }
}

package io.harvesterhci.vgpu.manager.pcidevices;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.cluster.pcidevices.PciDevicesObjects;
import io.harvesterhci.vgpu.core.gpu.naming.Names;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.object.Patches;
import io.harvesterhci.vgpu.kube.reconcile.ConditionTimer;
import io.harvesterhci.vgpu.manager.node.DeletedNodeReconciler;
import io.harvesterhci.vgpu.manager.pass.ManagerPass;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Clears up where no pod of pcidevices will: a deleted node's PCIDevices and claims, the slots that an agent would
 * never find, and its finalizers.
 */
public final class OrphanCleaner {

    private static final String INSTANCE_FINALIZER = "wrangler.cattle.io/virtual-machine-deletion";
    private static final String NODE_FINALIZER = "wrangler.cattle.io/node-remove";

    private final ConditionTimer timer = new ConditionTimer();

    public void reconcile(ManagerPass pass) {
        PciDevicesObjects objects = pass.cluster().pciDevices();
        List<PCIDeviceClaim> claims = objects.claims().list();
        claims.forEach(claim -> deleteIfOrphan(pass, claim, claim.getSpec().nodeName()));
        objects.devices().list().forEach(device -> deleteIfOrphan(pass, device, device.nodeName()));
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
        for (PCIDeviceClaim claim : pass.cluster().pciDevices().claims().list()) {
            String node = claim.getSpec().nodeName();
            // Only the pod on a claim's own node removes its finalizer.
            if (claim.isMarkedForDeletion()
                    && (pass.cluster().ownershipOf(node).isOwner()
                            || DeletedNodeReconciler.isOrphan(pass.cluster().nodes(), claim, node))) {
                removeFinalizer(pass, claim, PCIDeviceClaim.FINALIZER);
            }
        }
        boolean hasPods = pass.cluster().coexistence().hasPciDevicesPods();
        if (!hasPods) {
            pass.cluster().instances().list().forEach(instance -> removeFinalizer(pass, instance, INSTANCE_FINALIZER));
        }
        for (Node node : pass.cluster().nodes().list()) {
            // pcidevices first deletes a node's GPU objects, which admission refuses on our nodes.
            if (!hasPods || pass.cluster().ownershipOf(Metadata.nameOf(node)).isOwner()) {
                removeFinalizer(pass, node, NODE_FINALIZER);
            }
        }
    }

    private static void removeFinalizer(ManagerPass pass, HasMetadata object, String finalizer) {
        if (object.isMarkedForDeletion() && object.hasFinalizer(finalizer)) {
            List<String> others = new ArrayList<>(object.getFinalizers());
            others.removeIf(finalizer::equals);
            ObjectNode patch = Patches.against(object);
            patch.withObject("/metadata").set("finalizers", Patches.json(others));
            pass.patch("release " + object.getKind() + " " + Metadata.nameOf(object), object, patch);
        }
    }
}

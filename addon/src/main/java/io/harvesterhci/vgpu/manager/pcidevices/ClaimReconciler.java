package io.harvesterhci.vgpu.manager.pcidevices;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.cluster.cache.ReportedVgpu;
import io.harvesterhci.vgpu.cluster.pcidevices.PciDevicesObjects;
import io.harvesterhci.vgpu.core.common.NodeRole;
import io.harvesterhci.vgpu.core.gpu.naming.Names;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.object.Patches;
import io.harvesterhci.vgpu.kube.reconcile.Store;
import io.harvesterhci.vgpu.manager.pass.ManagerPass;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Keeps a PCIDevice and a PCIDeviceClaim for each vGPU of our nodes, as pcidevices does from 1.8.
 * Without them its validator refuses the VMs, and the VM form offers nothing.
 */
public final class ClaimReconciler {
    /** The VM form lists only the viewer's claims, and this is the user of a Harvester that stands alone. */
    private static final String USER = "admin";

    private static final String CLASS_3D_CONTROLLER = "0302";

    private final BackoffWriter writer = new BackoffWriter();

    public void reconcile(ManagerPass pass) {
        PciDevicesObjects objects = pass.cluster().pciDevices();
        boolean needed = pass.cluster().coexistence().usesClaims();
        boolean hasObjects =
                !objects.claims().list().isEmpty() || !objects.devices().list().isEmpty();
        Collection<ReportedVgpu> vgpus = needed || hasObjects ? ReportedVgpu.allIn(pass.cluster()) : List.of();
        for (ReportedVgpu vgpu : vgpus) {
            if (needed && vgpu.role() == NodeRole.OWNER) {
                keepDevice(pass, vgpu).ifPresent(device -> keepClaim(pass, vgpu, device));
            }
        }
        new StaleClaimCleaner(pass.cluster(), writer).clean(pass, vgpus);
        writer.endPass();
    }

    private Optional<PCIDevice> keepDevice(ManagerPass pass, ReportedVgpu vgpu) {
        PCIDevice wanted = new PCIDevice();
        wanted.setMetadata(metadataOf(vgpu)
                .addToLabels(Keys.NODE_LABEL, Names.labelValue(vgpu.node()))
                .build());
        PCIDevice.Status status = statusOf(vgpu);
        Optional<PCIDevice> stored =
                createOrLabel(pass, wanted, pass.cluster().pciDevices().devices());
        return stored.flatMap(device -> status.equals(device.getStatus())
                ? stored
                : writer.write(pass, "describe", device, api -> api.replaceStatus(device, status)));
    }

    private void keepClaim(ManagerPass pass, ReportedVgpu vgpu, PCIDevice device) {
        PCIDeviceClaim wanted = new PCIDeviceClaim();
        wanted.setMetadata(metadataOf(vgpu)
                .addToAnnotations(Keys.SKIP_BINDING_ANNOTATION, "true")
                .withOwnerReferences(Metadata.referenceTo(device))
                .build());
        wanted.setSpec(new PCIDeviceClaim.Spec(vgpu.address(), vgpu.node(), USER, null));
        Store<PCIDeviceClaim> claims = pass.cluster().pciDevices().claims();
        if (claims.get(vgpu.slotName()).stream().anyMatch(PCIDeviceClaim::asksForPassthrough)) {
            return;
        }
        createOrLabel(pass, wanted, claims)
                .flatMap(claim -> correctAddress(pass, claim, vgpu))
                .filter(claim -> claim.getStatus() == null || !claim.getStatus().passthroughEnabled())
                .ifPresent(claim -> writer.write(
                        pass,
                        "offer",
                        claim,
                        api -> api.replaceStatus(claim, new PCIDeviceClaim.Status(true, null, List.of()))));
    }

    private Optional<PCIDeviceClaim> correctAddress(ManagerPass pass, PCIDeviceClaim claim, ReportedVgpu vgpu) {
        if (vgpu.node().equals(claim.getSpec().nodeName())
                && vgpu.address().equals(claim.getSpec().address())) {
            return Optional.of(claim);
        }
        ObjectNode patch = Patches.against(claim);
        patch.putObject("spec").put("nodeName", vgpu.node()).put("address", vgpu.address());
        return writer.write(pass, "correct", claim, api -> api.patch(claim, patch));
    }

    /** Creates the object, or gives the one that exists its labels and annotations. */
    private <T extends HasMetadata> Optional<T> createOrLabel(ManagerPass pass, T wanted, Store<T> store) {
        T stored = store.get(Metadata.nameOf(wanted)).orElse(null);
        if (stored == null) {
            return writer.write(pass, "create", wanted, api -> api.create(wanted));
        }
        if (stored.isMarkedForDeletion()) {
            return Optional.empty();
        }
        ObjectMeta metadata = wanted.getMetadata();
        if (includes(stored.getMetadata().getLabels(), metadata.getLabels())
                && includes(stored.getMetadata().getAnnotations(), metadata.getAnnotations())) {
            return Optional.of(stored);
        }
        ObjectNode patch = Patches.against(stored);
        metadata.getLabels().forEach(Patches.labels(patch)::put);
        metadata.getAnnotations().forEach(Patches.annotations(patch)::put);
        return writer.write(pass, "mark", stored, api -> api.patch(stored, patch));
    }

    private static boolean includes(Map<String, String> all, Map<String, String> some) {
        return all.entrySet().containsAll(some.entrySet());
    }

    private static ObjectMetaBuilder metadataOf(ReportedVgpu vgpu) {
        return new ObjectMetaBuilder()
                .withName(vgpu.slotName())
                .addToLabels(Keys.PARENT_LABEL, Names.labelValue(vgpu.gpuName()))
                .addToAnnotations(
                        Keys.OVERRIDE_RESOURCE_ANNOTATION, vgpu.entry().resourceName());
    }

    private static PCIDevice.Status statusOf(ReportedVgpu vgpu) {
        String[] ids = requireNonNullElse(vgpu.gpu().pciId(), ":").split(":", -1);
        VGPUNode.VgpuEntry entry = vgpu.entry();
        return new PCIDevice.Status(
                vgpu.address(),
                vgpu.node(),
                ids[0],
                ids[ids.length - 1],
                CLASS_3D_CONTROLLER,
                Objects.toString(entry.iommuGroup(), null),
                vgpu.gpu().driver(),
                entry.resourceName(),
                "vGPU " + entry.type());
    }
}

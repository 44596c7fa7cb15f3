package io.harvesterhci.vgpu.manager;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.PCIDevice;
import io.harvesterhci.vgpu.api.PCIDeviceClaim;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.kube.ApiWriter;
import io.harvesterhci.vgpu.kube.Backoff;
import io.harvesterhci.vgpu.kube.Metadata;
import io.harvesterhci.vgpu.kube.Pass;
import io.harvesterhci.vgpu.kube.Patches;
import io.harvesterhci.vgpu.kube.Stock;
import io.harvesterhci.vgpu.kube.Store;
import io.harvesterhci.vgpu.model.HostInterface;
import io.harvesterhci.vgpu.model.Names;
import io.harvesterhci.vgpu.model.Role;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Supplier;

/**
 * Keeps a PCIDevice and a PCIDeviceClaim for each vGPU of our nodes, as Harvester's own controller does from 1.8.
 * Without them its validator refuses the VMs, and the VM form offers nothing.
 */
final class ClaimReconciler {
    /** The VM form lists only the viewer's claims, and this is the user of a Harvester that stands alone. */
    private static final String USER = "admin";

    private static final String CLASS_3D_CONTROLLER = "0302";

    private final Fleet fleet;
    private final ApiWriter writer;
    /** Harvester's validator refuses a claim until it has seen the device, and a deletion while a VM names it. */
    private final Backoff attempts = new Backoff();

    ClaimReconciler(Fleet fleet, ApiWriter writer) {
        this.fleet = fleet;
        this.writer = writer;
    }

    void reconcile(Pass pass) {
        boolean needed = fleet.stock().controller().filter(Stock::usesClaims).isPresent();
        Set<String> present = new HashSet<>();
        Set<String> unservable = new HashSet<>();
        for (VGPUNode report : fleet.reports().list()) {
            String node = Metadata.nameOf(report);
            report.reportedGpus()
                    .forEach(gpu -> gpu.slots()
                            .forEach(slot -> Vgpu.of(node, gpu, slot).ifPresent(vgpu -> {
                                present.add(vgpu.name());
                                if (fleet.is(node, Role.OWNER)) {
                                    if (needed) {
                                        keepDevice(pass, vgpu).ifPresent(device -> keepClaim(pass, vgpu, device));
                                    }
                                } else if (!vgpu.isPciFunction()) {
                                    unservable.add(vgpu.name());
                                }
                            })));
        }
        BiPredicate<String, String> isOver = (node, name) -> unservable.contains(name)
                || (fleet.is(node, Role.OWNER) && !present.contains(name) && !isEnabled(name));
        removeWhere(pass, isOver);
        attempts.endPass();
    }

    /** One that is only lost for the moment, as after a reboot, keeps both, or its VMs could not be edited. */
    private boolean isEnabled(String slot) {
        return fleet.slots()
                .get(slot)
                .filter(found -> found.getSpec().enabled())
                .isPresent();
    }

    private void removeWhere(Pass pass, BiPredicate<String, String> isOver) {
        for (PCIDeviceClaim claim : fleet.stock().claims().list()) {
            if (!claim.asksForPassthrough()
                    && !claim.isMarkedForDeletion()
                    && isOver.test(String.valueOf(claim.getSpec().nodeName()), Metadata.nameOf(claim))
                    && isDue(pass, "delete", claim)) {
                withoutSlotAsOwner(pass, claim).ifPresent(freed -> pass.delete(writer, freed));
            }
        }
        for (PCIDevice device : fleet.stock().devices().list()) {
            String name = Metadata.nameOf(device);
            String node = device.getStatus() == null
                    ? device.getMetadata().getLabels().get(Keys.NODE_LABEL)
                    : device.getStatus().nodeName();
            if (device.standsForVgpu()
                    && !device.isMarkedForDeletion()
                    && fleet.stock().claims().get(name).isEmpty()
                    && isOver.test(String.valueOf(node), name)
                    && isDue(pass, "delete", device)) {
                pass.delete(writer, device);
            }
        }
    }

    private Optional<PCIDevice> keepDevice(Pass pass, Vgpu vgpu) {
        PCIDevice wanted = new PCIDevice();
        wanted.setMetadata(vgpu.metadata()
                .addToLabels(Keys.NODE_LABEL, Names.labelValue(vgpu.node()))
                .build());
        return keep(pass, wanted, fleet.stock().devices()).flatMap(device -> {
            PCIDevice.Status status = vgpu.deviceStatus();
            return status.equals(device.getStatus())
                    ? Optional.of(device)
                    : write(pass, "describe", device, () -> writer.replaceStatus(device, status));
        });
    }

    private void keepClaim(Pass pass, Vgpu vgpu, PCIDevice device) {
        PCIDeviceClaim wanted = new PCIDeviceClaim();
        wanted.setMetadata(vgpu.metadata()
                .addToAnnotations(Keys.SKIP_BINDING_ANNOTATION, "true")
                .withOwnerReferences(Metadata.referenceTo(device))
                .build());
        wanted.setSpec(new PCIDeviceClaim.Spec(vgpu.address(), vgpu.node(), USER));
        if (fleet.stock()
                .claims()
                .get(vgpu.name())
                .filter(PCIDeviceClaim::asksForPassthrough)
                .isPresent()) {
            return;
        }
        keep(pass, wanted, fleet.stock().claims())
                .filter(claim -> claim.getStatus() == null || !claim.getStatus().passthroughEnabled())
                .ifPresent(claim -> write(
                        pass, "offer", claim, () -> writer.replaceStatus(claim, new PCIDeviceClaim.Status(true))));
    }

    /** Creates the object, or gives the one that exists its labels and annotations. */
    private <T extends HasMetadata> Optional<T> keep(Pass pass, T wanted, Store<T> store) {
        T stored = store.get(Metadata.nameOf(wanted)).orElse(null);
        if (stored == null) {
            return write(pass, "create", wanted, () -> writer.create(wanted));
        }
        if (stored.isMarkedForDeletion()) {
            return Optional.empty();
        }
        ObjectMeta marks = wanted.getMetadata();
        if (stored.getMetadata()
                        .getLabels()
                        .entrySet()
                        .containsAll(marks.getLabels().entrySet())
                && stored.getMetadata()
                        .getAnnotations()
                        .entrySet()
                        .containsAll(marks.getAnnotations().entrySet())) {
            return Optional.of(stored);
        }
        ObjectNode patch = Patches.against(stored);
        marks.getLabels().forEach(Patches.labels(patch)::put);
        marks.getAnnotations().forEach(Patches.annotations(patch)::put);
        return write(pass, "mark", stored, () -> writer.patch(stored, patch));
    }

    /** Only Harvester's own controller may delete a claim that a VGPUDevice owns. */
    private Optional<PCIDeviceClaim> withoutSlotAsOwner(Pass pass, PCIDeviceClaim claim) {
        List<OwnerReference> owners = claim.getMetadata().getOwnerReferences();
        List<OwnerReference> others = owners.stream()
                .filter(owner -> !owner.getKind().equals(HasMetadata.getKind(VGPUDevice.class)))
                .toList();
        if (others.equals(owners)) {
            return Optional.of(claim);
        }
        ObjectNode patch = Patches.against(claim);
        patch.withObject("/metadata").set("ownerReferences", Patches.json(others));
        return write(pass, "adopt", claim, () -> writer.patch(claim, patch));
    }

    private <T extends HasMetadata> Optional<T> write(Pass pass, String verb, T object, Supplier<T> call) {
        return isDue(pass, verb, object)
                ? pass.attempt(verb + " " + object.getKind() + " " + Metadata.nameOf(object), call)
                : Optional.empty();
    }

    private boolean isDue(Pass pass, String verb, HasMetadata object) {
        return attempts.isDue(
                pass,
                String.join(
                        " ",
                        verb,
                        object.getKind(),
                        Metadata.nameOf(object),
                        String.valueOf(object.getMetadata().getResourceVersion())));
    }

    private record Vgpu(
            String node, String name, String parent, String address, VGPUNode.GpuEntry gpu, VGPUNode.VgpuEntry entry) {
        static Optional<Vgpu> of(String node, VGPUNode.GpuEntry gpu, VGPUNode.SlotEntry slot) {
            if (gpu.name() == null || slot.name() == null || slot.vgpu() == null) {
                return Optional.empty();
            }
            return Optional.of(new Vgpu(node, slot.name(), gpu.name(), slot.address(), gpu, slot.vgpu()));
        }

        /** Where Harvester's controller runs, it serves every claim as one, and a VM would get no usable mdev. */
        boolean isPciFunction() {
            return HostInterface.VENDOR_VFIO.code().equals(gpu.hostInterface());
        }

        ObjectMetaBuilder metadata() {
            return new ObjectMetaBuilder()
                    .withName(name)
                    .addToLabels(Keys.PARENT_LABEL, Names.labelValue(parent))
                    .addToAnnotations(Keys.OVERRIDE_RESOURCE_ANNOTATION, entry.resourceName());
        }

        PCIDevice.Status deviceStatus() {
            String[] ids = requireNonNullElse(gpu.pciId(), ":").split(":", -1);
            return new PCIDevice.Status(
                    address,
                    node,
                    ids[0],
                    ids[ids.length - 1],
                    CLASS_3D_CONTROLLER,
                    Objects.toString(entry.iommuGroup(), null),
                    gpu.driver(),
                    entry.resourceName(),
                    "vGPU " + entry.type());
        }
    }
}

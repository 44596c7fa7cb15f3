package io.harvesterhci.vgpu.manager.vm;

import static java.util.stream.Collectors.toSet;

import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.cluster.cache.PassthroughDevices;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.object.ObjectName;
import io.harvesterhci.vgpu.kube.object.Patches;
import io.harvesterhci.vgpu.kube.reconcile.Backoff;
import io.harvesterhci.vgpu.manager.pass.ManagerPass;
import io.kubevirt.v1.VirtualMachine;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Claims the IOMMU siblings that admission has given a VM, since a webhook may write nothing. It goes by a note on the
 * VM, and then removes that, so a sibling that someone releases later stays released.
 */
public final class SiblingClaimer {
    private final Backoff<String> writes = new Backoff<>();

    /** The names in {@link Keys#AWAITED_DEVICES_ANNOTATION}. */
    public static Set<String> awaitedIn(String note) {
        return Arrays.stream(note.split(" ", -1))
                .filter(name -> !name.isEmpty())
                .collect(toSet());
    }

    public void reconcile(ManagerPass pass) {
        for (VirtualMachine vm : pass.cluster().vms().list()) {
            Metadata.annotation(vm, Keys.AWAITED_DEVICES_ANNOTATION).ifPresent(note -> follow(pass, vm, note));
        }
        writes.endPass();
    }

    /** Admission sees the note go, and gives the VM's entries the resources that their devices have by then. */
    private void follow(ManagerPass pass, VirtualMachine vm, String note) {
        PassthroughDevices devices = new PassthroughDevices(pass.cluster());
        boolean waits = false;
        for (String name : awaitedIn(note)) {
            waits |= devices.named(name)
                    .filter(device -> isOnItsWay(pass, devices, device))
                    .isPresent();
        }
        if (!waits && writes.isDue(pass, ObjectName.of(vm).toString())) {
            Patches.toAnnotate(vm, Map.of(Keys.AWAITED_DEVICES_ANNOTATION, Optional.empty()))
                    .ifPresent(patch -> pass.patch("annotate VM " + ObjectName.of(vm), vm, patch));
        }
    }

    /** Whoever may edit a VM can write the note, so only the sibling of a claimed device is claimed. */
    private boolean isOnItsWay(ManagerPass pass, PassthroughDevices devices, PCIDevice device) {
        String name = Metadata.nameOf(device);
        if (pass.cluster().pciDevices().claims().get(name).isPresent()) {
            return devices.claimOf(name).isPresent()
                    && devices.resourceOnceClaimed(device).stream()
                            .anyMatch(own ->
                                    !PassthroughDevices.resourceOf(device).equals(Optional.of(own)));
        }
        Optional<PCIDeviceClaim> partner = devices.siblingsOf(device).stream()
                .flatMap(sibling -> devices.claimOf(Metadata.nameOf(sibling)).stream())
                .findFirst()
                .filter(any -> devices.canBeSpared(device));
        if (partner.isPresent() && writes.isDue(pass, name)) {
            pass.write("claim PCIDevice " + name, api -> api.create(claimFor(device, partner.get())));
        }
        return partner.isPresent();
    }

    private static PCIDeviceClaim claimFor(PCIDevice device, PCIDeviceClaim partner) {
        PCIDeviceClaim claim = new PCIDeviceClaim();
        claim.setMetadata(new ObjectMetaBuilder()
                .withName(Metadata.nameOf(device))
                .addToAnnotations(Keys.CLAIMED_WITH_ANNOTATION, Metadata.nameOf(partner))
                .withOwnerReferences(Metadata.referenceTo(device))
                .build());
        claim.setSpec(new PCIDeviceClaim.Spec(
                device.getStatus().address(),
                device.nodeName(),
                partner.getSpec().userName(),
                null));
        return claim;
    }
}

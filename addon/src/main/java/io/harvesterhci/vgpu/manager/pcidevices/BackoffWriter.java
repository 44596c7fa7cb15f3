package io.harvesterhci.vgpu.manager.pcidevices;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.object.Patches;
import io.harvesterhci.vgpu.kube.reconcile.ApiWriter;
import io.harvesterhci.vgpu.kube.reconcile.Backoff;
import io.harvesterhci.vgpu.manager.pass.ManagerPass;
import java.util.Optional;
import java.util.function.Function;

/**
 * Writes PCIDevices and claims, and waits longer after each refusal. Harvester's validator refuses a claim until it has
 * seen the device, and a deletion while a VM names it.
 */
final class BackoffWriter {
    private final Backoff<String> attempts = new Backoff<>();

    <T extends HasMetadata> Optional<T> write(ManagerPass pass, String verb, T object, Function<ApiWriter, T> call) {
        if (!isDue(pass, verb, object)) {
            return Optional.empty();
        }
        return pass.write(verb + " " + object.getKind() + " " + Metadata.nameOf(object), call);
    }

    /** Only pcidevices may delete a claim that a VGPUDevice owns, so that owner is taken off first. */
    void deleteClaim(ManagerPass pass, PCIDeviceClaim claim) {
        if (!isDue(pass, "delete", claim)) {
            return;
        }
        Patches.toDisown(claim, VGPUDevice.class)
                .map(patch -> write(pass, "adopt", claim, api -> api.patch(claim, patch)))
                .orElse(Optional.of(claim))
                .ifPresent(pass::delete);
    }

    void deleteDevice(ManagerPass pass, PCIDevice device) {
        if (isDue(pass, "delete", device)) {
            pass.delete(device);
        }
    }

    void endPass() {
        attempts.endPass();
    }

    private boolean isDue(ManagerPass pass, String verb, HasMetadata object) {
        String version = object.getMetadata().getResourceVersion();
        return attempts.isDue(pass, String.join(" ", verb, object.getKind(), Metadata.nameOf(object), version));
    }
}

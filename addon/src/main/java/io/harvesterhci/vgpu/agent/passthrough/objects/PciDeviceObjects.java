package io.harvesterhci.vgpu.agent.passthrough.objects;

import static java.util.Objects.requireNonNullElse;

import io.harvesterhci.vgpu.agent.passthrough.nics.NicReconciler;
import io.harvesterhci.vgpu.agent.passthrough.pass.PassthroughPass;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.core.gpu.naming.Names;
import io.harvesterhci.vgpu.core.passthrough.plan.PassthroughNames;
import io.harvesterhci.vgpu.core.passthrough.state.PciFunction;
import io.harvesterhci.vgpu.host.ids.DeviceNames;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.object.Patches;
import io.harvesterhci.vgpu.kube.reconcile.ConditionTimer;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Keeps a PCIDevice for each of the node's functions. */
public final class PciDeviceObjects {
    /** A NIC's virtual functions are away for a moment after each reboot. */
    private static final Duration KEPT_WHILE_ABSENT = Duration.ofSeconds(30);

    private final DeviceNames names;
    private final ConditionTimer absences = new ConditionTimer();

    public PciDeviceObjects(DeviceNames names) {
        this.names = names;
    }

    /** Takes the names of the PCIDevices that have a claim. */
    public void reconcile(PassthroughPass pass, Set<String> claimed) {
        Map<String, PciFunction> functions = new LinkedHashMap<>();
        pass.look().listedFunctions().forEach(function -> functions.put(pass.nameOf(function.address()), function));
        for (PCIDevice device : pass.objects().pciDevices().list()) {
            String name = Metadata.nameOf(device);
            PciFunction function = functions.remove(name);
            boolean isKnown = Names.addressOf(pass.node(), name)
                    .filter(address -> !pass.look().inventory().unreadable().containsKey(address))
                    .isPresent();
            if (isKnown && !device.isOfVgpu() && !device.isMarkedForDeletion()) {
                keep(pass, device, function, claimed.contains(name) || device.isTaken());
            }
        }
        functions.forEach((name, function) -> create(pass, name, function));
        absences.endPass();
    }

    public ResourceNaming namingOf(PCIDevice device, Optional<PciFunction> function) {
        return ResourceNaming.of(
                device,
                () -> function.map(names::resourceName)
                        // Nothing says what an absent one was, if its stored name is no use.
                        .orElseGet(() -> PassthroughNames.pinned("vgpu.harvesterhci.io/", Metadata.nameOf(device))));
    }

    /** What the object stands for: a function in its place once it is taken, and until then any of its model. */
    public static Optional<String> identityOf(PCIDevice device) {
        return Metadata.annotation(device, Keys.IDENTITY_ANNOTATION)
                .or(() -> Optional.ofNullable(device.getStatus())
                        .filter(status -> status.vendorId() != null)
                        .map(status -> status.vendorId() + ":" + status.deviceId()));
    }

    /** Deleting the object would delete its claim, so a claimed one outlasts its function. */
    private void keep(PassthroughPass pass, PCIDevice device, @Nullable PciFunction function, boolean isClaimed) {
        if (function != null && identityOf(device).stream().allMatch(function::answersTo)) {
            describe(pass, device, function, isClaimed);
            return;
        }
        boolean hasOwnName =
                Metadata.annotation(device, Keys.OVERRIDE_RESOURCE_ANNOTATION).isPresent();
        if (!isClaimed
                && (function != null
                        || (!hasOwnName
                                && absences.hasLasted(pass.timing(), Metadata.nameOf(device), KEPT_WHILE_ABSENT)))) {
            pass.delete(device);
        } else if (device.getStatus() != null) {
            // Its old group may be another device's by now, and VMs are given a whole group.
            writeStatus(pass, device, device.getStatus().withoutFunction());
        }
    }

    private void create(PassthroughPass pass, String name, PciFunction function) {
        PCIDevice device = new PCIDevice();
        device.setMetadata(pass.metadataOf(name)
                .addToAnnotations(Keys.HOST_DRIVER_ANNOTATION, requireNonNullElse(function.driver(), ""))
                .build());
        Optional.ofNullable(function.parent())
                .flatMap(parent -> NicReconciler.objectNameOf(pass, parent))
                .ifPresent(nic -> device.getMetadata().getLabels().put(Keys.PARENT_NIC_LABEL, Names.labelValue(nic)));
        pass.createOrRelabel(device).ifPresent(created -> describe(pass, created, function, false));
    }

    /** A claimed one changes its name only through its claim, when it is idle. */
    private void describe(PassthroughPass pass, PCIDevice device, PciFunction function, boolean isClaimed) {
        ResourceNaming naming = namingOf(device, Optional.of(function));
        PCIDevice.Status status = new PCIDevice.Status(
                function.address().toString(),
                pass.node(),
                function.vendorId(),
                function.deviceId(),
                function.classId(),
                Objects.toString(function.iommuGroup(), null),
                function.driver(),
                isClaimed ? naming.served() : naming.wanted(),
                Optional.ofNullable(device.getStatus())
                        .map(PCIDevice.Status::description)
                        .filter(stored -> !stored.isEmpty())
                        .orElseGet(() -> names.describe(function)));
        pass.patch(device, Patches.toAnnotate(device, naming.annotations()))
                .ifPresent(noted -> writeStatus(pass, noted, status));
    }

    private static void writeStatus(PassthroughPass pass, PCIDevice device, PCIDevice.Status status) {
        if (!status.equals(device.getStatus())) {
            pass.write("describe", device, api -> api.replaceStatus(device, status));
        }
    }
}

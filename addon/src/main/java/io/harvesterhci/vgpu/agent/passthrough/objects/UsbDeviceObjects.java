package io.harvesterhci.vgpu.agent.passthrough.objects;

import io.fabric8.kubernetes.api.model.Condition;
import io.harvesterhci.vgpu.agent.passthrough.pass.PassthroughPass;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.passthrough.USBDevice;
import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.device.PciAddress;
import io.harvesterhci.vgpu.core.passthrough.plan.PassthroughNames;
import io.harvesterhci.vgpu.core.passthrough.state.UsbDevice;
import io.harvesterhci.vgpu.host.ids.DeviceNames;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.object.Patches;
import io.harvesterhci.vgpu.kube.reconcile.ConditionTimer;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Keeps a USBDevice for each of the node's USB devices, and the same one when a device is plugged in again. */
public final class UsbDeviceObjects {
    /** One that has no claim is kept this long, for a device that is on its way to another port. */
    private static final Duration KEPT_WHILE_UNPLUGGED = Duration.ofMinutes(10);

    private static final Finding UNCLAIMED = Reason.DISABLED.because("The device is not claimed.");
    private static final Finding UNPLUGGED = Reason.DISABLED.because("The device is unplugged.");

    private final DeviceNames names;
    private final ConditionTimer absences = new ConditionTimer();
    private final Map<String, String> grantedPaths = new ConcurrentHashMap<>();

    public UsbDeviceObjects(DeviceNames names) {
        this.names = names;
    }

    /** The status of a claimed one is left to its claim. */
    public void reconcile(PassthroughPass pass) {
        Set<String> inUse = new HashSet<>();
        for (USBDevice object : pass.objects().usbDevices().list()) {
            String name = Metadata.nameOf(object);
            inUse.add(name);
            Optional<UsbDevice> device =
                    Optional.ofNullable(pass.look().usbByName().get(name));
            boolean isClaimed = pass.objects().usbClaims().get(name).isPresent();
            if (device.isEmpty() && !isClaimed && absences.hasLasted(pass.timing(), name, KEPT_WHILE_UNPLUGGED)) {
                pass.delete(object);
            } else if (!isClaimed) {
                keep(pass, object, device, device.isPresent() ? UNCLAIMED : UNPLUGGED, false);
            }
        }
        absences.endPass();
        grantedPaths.keySet().retainAll(inUse);
        for (UsbDevice device : pass.look().inventory().usb()) {
            if (!pass.look().usbByName().containsValue(device)) {
                create(pass, PassthroughNames.usbObject(pass.node(), device, name -> !inUse.add(name)), device);
            }
        }
    }

    /** On the kubelet's thread, which may see a device at its new path before any pass has. */
    public void noteGranted(String name, UsbDevice device) {
        grantedPaths.put(name, device.devicePath());
    }

    /** Whether the last pod that got the device got it where it is now. */
    public boolean wasGranted(String name, UsbDevice device) {
        return device.devicePath().equals(grantedPaths.get(name));
    }

    /** Notes how to know the device again, and writes its status. */
    public void keep(
            PassthroughPass pass, USBDevice object, Optional<UsbDevice> device, Finding finding, boolean enabled) {
        pass.patch(object, device.flatMap(found -> Patches.toAnnotate(object, identityOf(found))))
                .ifPresent(noted -> pass.publisher()
                        .publish(
                                pass.timing(),
                                noted,
                                finding,
                                ready -> statusOf(pass, noted, device, finding, enabled, ready)));
    }

    public static String resourceNameOf(USBDevice object) {
        return stored(object, USBDevice.Status::resourceName)
                .filter(PassthroughNames::isResource)
                .orElseGet(() -> PassthroughNames.usbResource(Metadata.nameOf(object)));
    }

    public static Optional<String> stored(USBDevice object, Function<USBDevice.Status, @Nullable String> field) {
        return Optional.ofNullable(object.getStatus()).map(field).filter(text -> !text.isEmpty());
    }

    private void create(PassthroughPass pass, String name, UsbDevice device) {
        USBDevice object = new USBDevice();
        object.setMetadata(pass.metadataOf(name).build());
        identityOf(device)
                .forEach((key, value) -> value.ifPresent(
                        text -> object.getMetadata().getAnnotations().put(key, text)));
        pass.createOrRelabel(object).ifPresent(created -> keep(pass, created, Optional.of(device), UNCLAIMED, false));
    }

    private static Map<String, Optional<String>> identityOf(UsbDevice device) {
        return Map.of(
                Keys.USB_SERIAL_ANNOTATION, Optional.ofNullable(device.serial()),
                Keys.USB_PORT_ANNOTATION, Optional.of(device.port()));
    }

    /** pcidevices renames a device whose description or class it would word otherwise, so stored ones stay. */
    private USBDevice.Status statusOf(
            PassthroughPass pass,
            USBDevice object,
            Optional<UsbDevice> device,
            Finding finding,
            boolean enabled,
            List<Condition> ready) {
        String[] ids =
                PassthroughNames.usbIdIn(Metadata.nameOf(object)).orElse(":").split(":", -1);
        return new USBDevice.Status(
                ids[0],
                ids[1],
                pass.node(),
                resourceNameOf(object),
                device.map(UsbDevice::devicePath)
                        .or(() -> stored(object, USBDevice.Status::devicePath))
                        .orElse(null),
                stored(object, USBDevice.Status::description)
                        .or(() -> device.map(names::describe))
                        .orElse(null),
                device.map(UsbDevice::controller)
                        .map(PciAddress::toString)
                        .or(() -> stored(object, USBDevice.Status::pciAddress))
                        .orElse(null),
                enabled,
                device.isEmpty() ? USBDevice.ORPHANED : null,
                device.isEmpty() || finding.isFault() ? finding.message() : null,
                stored(object, USBDevice.Status::classType)
                        .or(() -> device.map(names::classOf))
                        .orElse(null),
                ready);
    }
}

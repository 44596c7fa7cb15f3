package io.harvesterhci.vgpu.agent.passthrough.pass;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import io.harvesterhci.vgpu.agent.context.AgentContext;
import io.harvesterhci.vgpu.agent.context.PassthroughCache;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.passthrough.USBDevice;
import io.harvesterhci.vgpu.core.device.PciAddress;
import io.harvesterhci.vgpu.core.passthrough.plan.PassthroughNames;
import io.harvesterhci.vgpu.core.passthrough.plan.UsbIdentity;
import io.harvesterhci.vgpu.core.passthrough.state.DeviceInventory;
import io.harvesterhci.vgpu.core.passthrough.state.HostProtection;
import io.harvesterhci.vgpu.core.passthrough.state.HostUse;
import io.harvesterhci.vgpu.core.passthrough.state.PciFunction;
import io.harvesterhci.vgpu.core.passthrough.state.UsbDevice;
import io.harvesterhci.vgpu.kube.object.Metadata;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * One look at the node's devices, and at which of them the host needs.
 *
 * @param usbByName the device of each USBDevice that is plugged in
 */
public record HostLook(DeviceInventory inventory, HostProtection protection, Map<String, UsbDevice> usbByName) {
    /** Any thread may look. */
    public static HostLook at(AgentContext context) throws IOException {
        PassthroughCache objects = context.cache().passthrough();
        DeviceInventory inventory = context.machine()
                .passthrough()
                .devices()
                .read(objects.usesOn(context.cache().nodeName()));
        Predicate<String> isClaimed = name -> objects.usbClaims().get(name).isPresent();
        List<UsbIdentity> known = objects.usbDevices()
                .sortedByName()
                .sorted(comparing(object -> !isClaimed.test(Metadata.nameOf(object))))
                .map(HostLook::identityOf)
                .toList();
        Map<String, UsbDevice> usbByName = UsbIdentity.match(known, inventory.usb());
        Set<UsbDevice> claimedUsb = usbByName.keySet().stream()
                .filter(isClaimed)
                .map(usbByName::get)
                .collect(toSet());
        return new HostLook(inventory, new HostProtection(inventory, claimedUsb), usbByName);
    }

    /** The functions that have a PCIDevice of the agent's. A GPU's virtual functions are slots for vGPUs. */
    public Stream<PciFunction> listedFunctions() {
        return inventory.pci().stream().filter(function -> !function.isBridge() && !isSlot(function));
    }

    public static boolean isSlot(PciFunction function) {
        return function.isNvidiaGpu() && function.parent() != null;
    }

    /** The use of its own disk or link, whatever else is in its IOMMU group or below it. */
    public Optional<HostUse> ownUseOf(PciAddress address) {
        return Optional.ofNullable(inventory.pciUses().get(address)).filter(use -> use.kind() != HostUse.Kind.PARENT);
    }

    private static UsbIdentity identityOf(USBDevice object) {
        String name = Metadata.nameOf(object);
        return new UsbIdentity(
                name,
                PassthroughNames.usbIdIn(name).orElse(""),
                Metadata.annotation(object, Keys.USB_SERIAL_ANNOTATION).orElse(null),
                Metadata.annotation(object, Keys.USB_PORT_ANNOTATION).orElse(null),
                object.getStatus() == null ? null : object.getStatus().devicePath());
    }
}

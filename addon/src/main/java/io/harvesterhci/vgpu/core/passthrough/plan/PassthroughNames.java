package io.harvesterhci.vgpu.core.passthrough.plan;

import io.harvesterhci.vgpu.core.gpu.naming.Names;
import io.harvesterhci.vgpu.core.passthrough.state.UsbDevice;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The names of passthrough objects and resources. VMs and kubelets store these, so none may ever change. */
public final class PassthroughNames {
    private static final Pattern RESOURCE = Pattern.compile("(?!(.*\\.)?kubernetes\\.io/|requests\\.)"
            + "[a-z0-9]([-.a-z0-9]{0,200}[a-z0-9])?/[A-Za-z0-9]([-.\\w]{0,61}[A-Za-z0-9])?");
    private static final Pattern USB_OBJECT = Pattern.compile(".+-([0-9a-f]{4})-([0-9a-f]{4})-[0-9]{6}");

    private PassthroughNames() {}

    /** The resource of one device alone, as Harvester names it: {@code intel.com/node1-000004001}. */
    public static String pinned(String pooledResource, String objectName) {
        return pooledResource.substring(0, pooledResource.indexOf('/') + 1) + Names.labelValue(objectName);
    }

    /** Whether the kubelet takes this name from a plugin, and no vGPU type could have it. */
    public static boolean isResource(String text) {
        return RESOURCE.matcher(text).matches() && !Names.looksLikeVgpu(text);
    }

    /**
     * As Harvester names it, after the numbers that it has when it is first seen: {@code node1-0424-2660-003002}. Names
     * outlast those numbers, so the last part counts on until the name is free.
     */
    public static String usbObject(String node, UsbDevice device, Predicate<String> isTaken) {
        return IntStream.iterate(device.bus() * 1000 + device.number(), number -> number + 1)
                .mapToObj(number -> String.format(
                        Locale.ROOT, "%s-%s-%s-%06d", node, device.vendorId(), device.productId(), number))
                .filter(isTaken.negate())
                .findFirst()
                .orElseThrow();
    }

    /** The vendor and product in the name of a USB device's object, as in {@code 0424:2660}. */
    public static Optional<String> usbIdIn(String objectName) {
        Matcher parts = USB_OBJECT.matcher(objectName);
        return parts.matches() ? Optional.of(parts.group(1) + ":" + parts.group(2)) : Optional.empty();
    }

    public static String usbResource(String objectName) {
        return "kubevirt.io/" + Names.labelValue(objectName);
    }

    /** As Harvester names it: {@code node1-eno49}. */
    public static String nicObject(String node, String interfaceName) {
        return node + "-" + Names.labelText(interfaceName).replace('_', '-').toLowerCase(Locale.ROOT);
    }
}

package io.harvesterhci.vgpu.lab.harvester.stock.passthrough;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.harvesterhci.vgpu.lab.harvester.kube.Cluster;
import io.harvesterhci.vgpu.lab.harvester.kube.Json;
import io.harvesterhci.vgpu.lab.harvester.kube.Kind;
import io.harvesterhci.vgpu.lab.harvester.kube.Round;
import io.harvesterhci.vgpu.lab.harvester.stock.common.LocalNode;
import io.harvesterhci.vgpu.lab.harvester.stock.host.Host;
import io.harvesterhci.vgpu.lab.harvester.stock.host.UsbDevice;
import java.util.HashMap;
import java.util.Map;

/** Keeps a USBDevice for each device file, so a device that is plugged in again gets another. */
public final class UsbDeviceController {
    private final LocalNode node;
    private final Cluster cluster;
    private final Host host;

    public UsbDeviceController(LocalNode node, Host host) {
        this.node = node;
        this.cluster = node.cluster();
        this.host = host;
    }

    public void reconcile(Round round) {
        Map<String, ObjectNode> byPath = new HashMap<>();
        node.objects(Kind.USB_DEVICE).stream()
                .filter(object -> object.has("status"))
                .forEach(object -> byPath.put(Json.text(object, "/status/devicePath"), object));
        for (UsbDevice device : host.usbDevices()) {
            ObjectNode known = byPath.remove(device.devicePath());
            round.attempt(() -> describe(known == null ? create(device) : known, device));
        }
        byPath.values().forEach(gone -> round.attempt(() -> forget(gone)));
    }

    /** An object that has no status yet is one of an earlier round. */
    private ObjectNode create(UsbDevice device) {
        return cluster.find(Kind.USB_DEVICE, name(device))
                .filter(object -> !object.has("status"))
                .orElseGet(() -> cluster.create(node.newObject(Kind.USB_DEVICE, name(device))));
    }

    /** The status, with its resource name, is written again only for other ids at that path. */
    private void describe(ObjectNode object, UsbDevice device) {
        if (!Json.text(object, "/status/vendorID").equals(device.vendor())
                || !Json.text(object, "/status/productID").equals(device.product())) {
            cluster.setStatus(
                    object,
                    Json.object()
                            .put("vendorID", device.vendor())
                            .put("productID", device.product())
                            .put("nodeName", node.name())
                            .put("resourceName", "kubevirt.io/" + name(device))
                            .put("devicePath", device.devicePath())
                            .put("description", "Unknown " + device.vendor() + ":" + device.product())
                            .put("pciAddress", device.pciAddress())
                            .put("enabled", false));
        }
    }

    /** It is the webhook that keeps the claim of a device that a VM names. */
    private void forget(ObjectNode object) {
        if (object.at("/status/enabled").asBoolean()) {
            try {
                cluster.delete(Kind.USB_CLAIM.named(Json.name(object)));
            } catch (KubernetesClientException refusal) {
                cluster.editStatus(
                        object,
                        status -> status.put("status", "orphaned")
                                .put("message", "The device has gone. Take it out of its VM, and disable it."));
                return;
            }
        }
        cluster.delete(object);
    }

    private String name(UsbDevice device) {
        return String.join(
                "-",
                node.name(),
                device.vendor(),
                device.product(),
                device.devicePath().replaceAll("\\D", ""));
    }
}

package io.harvesterhci.vgpu.lab.harvester.stock.passthrough;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.lab.harvester.kube.Cluster;
import io.harvesterhci.vgpu.lab.harvester.kube.Json;
import io.harvesterhci.vgpu.lab.harvester.kube.Kind;
import io.harvesterhci.vgpu.lab.harvester.kube.Round;
import io.harvesterhci.vgpu.lab.harvester.stock.common.LocalNode;
import io.harvesterhci.vgpu.lab.harvester.stock.common.Permits;
import io.harvesterhci.vgpu.lab.harvester.stock.host.Host;
import io.harvesterhci.vgpu.lab.harvester.stock.plugin.Offer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Permits and serves the USB devices that are claimed. It unbinds no driver. */
public final class UsbClaimController {
    private final LocalNode node;
    private final Cluster cluster;
    private final Host host;
    private final Permits permits;

    public UsbClaimController(LocalNode node, Host host) {
        this.node = node;
        this.cluster = node.cluster();
        this.host = host;
        this.permits = new Permits(cluster);
    }

    /** Returns what the kubelet is to be offered. A claim without an owner is passed over. */
    public List<Offer> reconcile(Round round) {
        List<Offer> offers = new ArrayList<>();
        cluster.all(Kind.USB_CLAIM).stream()
                .filter(claim -> !Json.isDeleting(claim)
                        && !claim.at("/metadata/ownerReferences").isEmpty())
                .forEach(claim ->
                        deviceOf(claim).ifPresent(device -> round.attempt(() -> serve(claim, device, offers::add))));
        return offers;
    }

    /** Any pod lets a claim go, so its device stays enabled and permitted if another node's pod is quicker. */
    public boolean release(ObjectNode claim) {
        deviceOf(claim).ifPresent(device -> {
            permits.removeUsbDevice(Json.text(device, "/status/resourceName"));
            cluster.editStatus(device, status -> status.put("enabled", false));
        });
        return true;
    }

    private void serve(ObjectNode claim, ObjectNode device, Consumer<Offer> offers) {
        String resource = Json.text(device, "/status/resourceName");
        String path = Json.text(device, "/status/devicePath");
        permits.addUsbDevice(Json.text(device, "/status/vendorID"), Json.text(device, "/status/productID"), resource);
        boolean present = host.usbDevices().stream()
                .anyMatch(plugged -> plugged.devicePath().equals(path));
        offers.accept(Offer.ofUsb(resource, Json.name(device), path, present));
        cluster.editStatus(device, status -> status.put("enabled", true));
        cluster.setStatus(
                claim,
                Json.object().put("nodeName", node.name()).put("pciAddress", Json.text(device, "/status/pciAddress")));
    }

    private Optional<ObjectNode> deviceOf(ObjectNode claim) {
        return cluster.find(Kind.USB_DEVICE, Json.name(claim))
                .filter(device -> Json.text(device, "/status/nodeName").equals(node.name()));
    }
}

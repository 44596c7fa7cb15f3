package io.harvesterhci.vgpu.lab.harvester.stock.passthrough;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.lab.harvester.kube.Cluster;
import io.harvesterhci.vgpu.lab.harvester.kube.Json;
import io.harvesterhci.vgpu.lab.harvester.kube.Kind;
import io.harvesterhci.vgpu.lab.harvester.kube.Round;
import io.harvesterhci.vgpu.lab.harvester.stock.common.Bus;
import io.harvesterhci.vgpu.lab.harvester.stock.common.Form;
import io.harvesterhci.vgpu.lab.harvester.stock.common.LocalNode;
import io.harvesterhci.vgpu.lab.harvester.stock.common.Names;
import io.harvesterhci.vgpu.lab.harvester.stock.common.Permits;
import io.harvesterhci.vgpu.lab.harvester.stock.host.Host;
import io.harvesterhci.vgpu.lab.harvester.stock.host.SysfsEntry;
import io.harvesterhci.vgpu.lab.harvester.stock.plugin.Offer;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Binds and serves the functions that are claimed. Nothing here asks whether the host or a VM uses one. */
public final class PciClaimController {
    private static final Logger LOG = LoggerFactory.getLogger(PciClaimController.class);
    private static final String VFIO = "vfio-pci";
    private static final String FIRST_OWNER = "/metadata/ownerReferences/0/name";
    private static final String DRIVER = "/status/kernelDriverInUse";

    private final Form form;
    private final LocalNode node;
    private final Cluster cluster;
    private final Host host;

    public PciClaimController(Form form, LocalNode node, Host host) {
        this.form = form;
        this.node = node;
        this.cluster = node.cluster();
        this.host = host;
    }

    /** What a pod does at its start. The search for a device's claim gives up at the cluster's first without owner. */
    public void unbindUnclaimed() {
        Set<String> claimed = cluster.all(Kind.CLAIM).stream()
                .sorted(Comparator.comparing(Json::name))
                .map(claim -> Json.text(claim, FIRST_OWNER))
                .takeWhile(owner -> !owner.isEmpty())
                .collect(Collectors.toSet());
        node.objects(Kind.PCI_DEVICE).stream()
                .filter(device -> Json.text(device, DRIVER).equals(VFIO) && !claimed.contains(Json.name(device)))
                .forEach(device -> unbind(address(device), VFIO));
    }

    /** Returns what the kubelet is to be offered. A vGPU's claim is served whether or not its VF has a type. */
    public List<Offer> reconcile(Round round) {
        List<Offer> offers = new ArrayList<>();
        node.objects(Kind.CLAIM).stream()
                .filter(claim -> !Json.isDeleting(claim))
                .forEach(claim -> round.attempt(() -> serve(claim, offers::add)));
        return offers;
    }

    /** Gives a deleted claim's function to the driver that it first had. Only the claim's node does so. */
    public boolean release(ObjectNode claim) {
        if (!Json.text(claim, "/spec/nodeName").equals(node.name())) {
            return false;
        }
        deviceOf(claim).filter(device -> !skipsBinding(claim)).ifPresent(device -> {
            unbind(address(device), VFIO);
            String driver = Json.annotation(device, Names.FIRST_DRIVER);
            if (!driver.isEmpty() && !host.driver(driver).has(address(device))) {
                host.driver(driver).write("bind", address(device));
                cluster.mergeStatus(device, Json.object().put("kernelDriverInUse", driver));
            }
        });
        return true;
    }

    private void serve(ObjectNode claim, Consumer<Offer> offers) {
        host.modprobe(VFIO);
        host.modprobe("vfio_iommu_type1");
        ObjectNode device = deviceOf(claim)
                .orElseThrow(
                        () -> new IllegalStateException("The first owner of " + Json.name(claim) + " is no PCIDevice"));
        String group = Json.text(device, "/status/iommuGroup");
        if (!group.equals(host.function(address(device)).link("iommu_group"))) {
            throw new IllegalStateException(Json.name(device) + " is not in the IOMMU group of its status");
        }
        String resource = Json.text(device, "/status/resourceName");
        new Permits(cluster).addPciDevice(ids(device, ":"), resource);
        String override = "";
        if (skipsBinding(claim)) {
            override = Json.annotation(claim, Names.RESOURCE_OVERRIDE);
        } else if (!host.driver(VFIO).has(address(device))) {
            bind(device);
        }
        offers.accept(Offer.ofVfio(Bus.PCI, override.isEmpty() ? resource : override, address(device), group));
        if (!claim.at("/status/passthroughEnabled").asBoolean()) {
            cluster.setStatus(
                    claim,
                    Json.object()
                            .put("passthroughEnabled", true)
                            .put("kernelDriverToUnbind", Json.text(device, DRIVER)));
        }
    }

    /** A new id takes every driverless function with it. The write to bind then fails, and a retry finds it done. */
    private void bind(ObjectNode device) {
        unbind(address(device), Json.text(device, DRIVER));
        unbind(address(device), Json.annotation(device, Names.FIRST_DRIVER));
        SysfsEntry vfio = host.driver(VFIO);
        try {
            vfio.write("new_id", ids(device, " "));
        } catch (UncheckedIOException e) {
            if (!String.valueOf(e.getCause()).contains("File exists")) {
                throw e;
            }
        }
        vfio.write("bind", address(device));
        if (!vfio.has(address(device))) {
            throw new IllegalStateException(address(device) + " is not bound to " + VFIO);
        }
        cluster.mergeStatus(device, Json.object().put("kernelDriverInUse", VFIO));
    }

    private void unbind(String address, String driver) {
        if (!driver.isEmpty() && host.driver(driver).has(address)) {
            LOG.info("Unbinding {} from {}", address, driver);
            host.driver(driver).write("unbind", address);
        }
    }

    private Optional<ObjectNode> deviceOf(ObjectNode claim) {
        String owner = Json.text(claim, FIRST_OWNER);
        if (owner.isEmpty()) {
            throw new IllegalStateException("The claim " + Json.name(claim) + " has no owner");
        }
        return cluster.find(Kind.PCI_DEVICE, owner);
    }

    private boolean skipsBinding(ObjectNode claim) {
        return form.usesClaims() && claim.at("/metadata/annotations").has(Names.SKIP_BINDING);
    }

    private static String address(ObjectNode device) {
        return Json.text(device, "/status/address");
    }

    private static String ids(ObjectNode device, String separator) {
        return Json.text(device, "/status/vendorId") + separator + Json.text(device, "/status/deviceId");
    }
}

package io.harvesterhci.vgpu.lab.harvester.stock;

import io.harvesterhci.vgpu.lab.harvester.kube.Json;
import io.harvesterhci.vgpu.lab.harvester.kube.Kind;
import io.harvesterhci.vgpu.lab.harvester.kube.Round;
import io.harvesterhci.vgpu.lab.harvester.stock.common.Form;
import io.harvesterhci.vgpu.lab.harvester.stock.common.LocalNode;
import io.harvesterhci.vgpu.lab.harvester.stock.common.Pods;
import io.harvesterhci.vgpu.lab.harvester.stock.gpu.Backend;
import io.harvesterhci.vgpu.lab.harvester.stock.gpu.ClaimBackend;
import io.harvesterhci.vgpu.lab.harvester.stock.gpu.GpuController;
import io.harvesterhci.vgpu.lab.harvester.stock.gpu.MdevBackend;
import io.harvesterhci.vgpu.lab.harvester.stock.gpu.VgpuController;
import io.harvesterhci.vgpu.lab.harvester.stock.host.Host;
import io.harvesterhci.vgpu.lab.harvester.stock.host.PciFunction;
import io.harvesterhci.vgpu.lab.harvester.stock.passthrough.NicController;
import io.harvesterhci.vgpu.lab.harvester.stock.passthrough.PciClaimController;
import io.harvesterhci.vgpu.lab.harvester.stock.passthrough.PciDeviceController;
import io.harvesterhci.vgpu.lab.harvester.stock.passthrough.UsbClaimController;
import io.harvesterhci.vgpu.lab.harvester.stock.passthrough.UsbDeviceController;
import io.harvesterhci.vgpu.lab.harvester.stock.plugin.Offer;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Brings the node's hardware and its objects together, when an object changes and now and then. */
final class NodeDevices {
    /** Stock's is 30 s. */
    private static final Duration PERIOD = Duration.ofSeconds(10);

    private static final Duration RETRY = Duration.ofSeconds(2);

    private final Form form;
    private final LocalNode node;
    private final Host host;
    private final InstantSource clock;
    private final Backend backend;
    private final GpuController gpus;
    private Set<String> seenVersions = Set.of();
    private Instant due = Instant.MIN;
    private List<Offer> offers = List.of();

    NodeDevices(Form form, LocalNode node, Host host, Pods pods, InstantSource clock) {
        this.form = form;
        this.node = node;
        this.host = host;
        this.clock = clock;
        this.backend = form.usesClaims() ? new ClaimBackend(form, node) : new MdevBackend(form, node);
        this.gpus = new GpuController(form, node, pods);
    }

    boolean isDue() {
        return clock.instant().isAfter(due);
    }

    /** What the kubelet is to be offered. */
    List<Offer> offers() {
        return offers;
    }

    void reconcile() {
        // A new USB claim does not say which node it is for.
        Set<String> versions = Stream.concat(
                        Stream.of(Kind.GPU, Kind.VGPU, Kind.PCI_DEVICE, Kind.CLAIM, Kind.NIC, Kind.USB_DEVICE)
                                .flatMap(kind -> node.objects(kind).stream()),
                        node.cluster().all(Kind.USB_CLAIM).stream())
                .map(Json::version)
                .collect(Collectors.toSet());
        if (isNodeAlive() && (!versions.equals(seenVersions) || isDue())) {
            seenVersions = versions;
            Round round = new Round();
            round.attempt(() -> scan(round));
            due = clock.instant().plus(round.hasFailed() ? RETRY : PERIOD);
        }
    }

    private boolean isNodeAlive() {
        return node.cluster()
                .find(Kind.NODE, node.name())
                .filter(found -> !Json.isDeleting(found))
                .isPresent();
    }

    private void scan(Round round) {
        if (node.cluster().find(Kind.DEVICE_NODE, node.name()).isEmpty()) {
            round.attempt(() -> node.cluster().create(Kind.DEVICE_NODE.named(node.name())));
        }
        gpus.reconcile(nvidiaFunctions(), round);
        new PciDeviceController(form, node, host).reconcile(round);
        new UsbDeviceController(node, host).reconcile(round);
        new NicController(node, host).reconcile(round);
        // Again, since VFs may have come or gone.
        List<PciFunction> functions = nvidiaFunctions();
        new VgpuController(node, backend).reconcile(functions, round);
        offers = Stream.of(
                        backend.publish(functions, round),
                        new PciClaimController(form, node, host).reconcile(round),
                        new UsbClaimController(node, host).reconcile(round))
                .flatMap(List::stream)
                .toList();
    }

    private List<PciFunction> nvidiaFunctions() {
        return host.functions().stream().filter(PciFunction::isNvidia).toList();
    }
}

package io.harvesterhci.vgpu.lab.harvester.stock;

import io.harvesterhci.vgpu.lab.harvester.kube.Json;
import io.harvesterhci.vgpu.lab.harvester.kube.Kind;
import io.harvesterhci.vgpu.lab.harvester.kube.Round;
import java.nio.file.Path;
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
    private final Path sysfs;
    private final InstantSource clock;
    private final Backend backend;
    private final GpuController gpus;
    private Set<String> seenVersions = Set.of();
    private Instant due = Instant.MIN;
    private List<Offer> offers = List.of();

    NodeDevices(Form form, LocalNode node, Path sysfs, Pods pods, InstantSource clock) {
        this.form = form;
        this.node = node;
        this.sysfs = sysfs;
        this.clock = clock;
        this.backend = form.usesClaims() ? new ClaimBackend(form, node) : new MdevBackend(form, node);
        this.gpus = new GpuController(form, node, pods);
    }

    /** Returns what the kubelet is to be offered. */
    List<Offer> reconcile() {
        Set<String> versions = Stream.of(Kind.GPU, Kind.VGPU, Kind.PCI_DEVICE, Kind.CLAIM)
                .flatMap(kind -> node.objects(kind).stream())
                .map(Json::version)
                .collect(Collectors.toSet());
        if (isNodeAlive() && (!versions.equals(seenVersions) || clock.instant().isAfter(due))) {
            seenVersions = versions;
            Round round = new Round();
            round.attempt(() -> scan(round));
            due = clock.instant().plus(round.hasFailed() ? RETRY : PERIOD);
        }
        return offers;
    }

    private boolean isNodeAlive() {
        return node.cluster()
                .find(Kind.NODE, node.name())
                .filter(found -> !Json.isDeleting(found))
                .isPresent();
    }

    private void scan(Round round) {
        gpus.reconcile(PciFunction.ofNvidia(sysfs), round);
        // Again, since VFs may have come or gone.
        List<PciFunction> functions = PciFunction.ofNvidia(sysfs);
        if (form.usesClaims()) {
            new PciDeviceController(node).reconcile(functions, round);
        }
        new VgpuController(node, backend).reconcile(functions, round);
        offers = backend.publish(functions, round);
    }
}

package io.harvesterhci.vgpu.manager;

import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.kube.ApiWriter;
import io.harvesterhci.vgpu.kube.Events;
import io.harvesterhci.vgpu.kube.Pass;
import io.kubevirt.v1.KubeVirt;
import java.time.Duration;
import java.time.InstantSource;

/** The manager's logic. Each method makes one pass and returns how long the next may wait. */
public final class Manager {
    /** Watches drive the work; this only backs them up. */
    private static final Duration RESYNC = Duration.ofMinutes(10);

    private final InstantSource clock;
    private final PermitReconciler permits;
    private final DriverLabelReconciler driverLabel;

    public Manager(Fleet fleet, ApiWriter writer, InstantSource clock) {
        this.clock = clock;
        Events events = new Events(writer, clock, "harvester-vgpu-manager");
        permits = new PermitReconciler(fleet, writer, events);
        driverLabel = new DriverLabelReconciler(fleet, writer, events);
    }

    /** Keeps our entries in {@code permittedHostDevices} equal to the types that are needed. */
    public Duration reconcilePermits(KubeVirt kubeVirt) {
        Pass pass = new Pass(clock, RESYNC);
        permits.reconcile(pass, kubeVirt);
        return pass.untilNext();
    }

    /** Keeps the label by which Harvester runs the NVIDIA driver on a node. */
    public Duration reconcileNode(Node node) {
        Pass pass = new Pass(clock, RESYNC);
        driverLabel.reconcile(pass, node);
        return pass.untilNext();
    }
}

package io.harvesterhci.vgpu.manager;

import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.kube.ApiReader;
import io.harvesterhci.vgpu.kube.ApiWriter;
import io.harvesterhci.vgpu.kube.Events;
import io.harvesterhci.vgpu.kube.ObjectName;
import io.harvesterhci.vgpu.kube.Pass;
import io.harvesterhci.vgpu.kube.VgpuLoss;
import io.harvesterhci.vgpu.kubevirt.PermitList;
import io.harvesterhci.vgpu.manager.pool.PoolReconciler;
import io.kubevirt.v1.KubeVirt;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;

/** The manager's logic. Each method makes one pass and returns how long the next may wait. */
public final class Manager {
    /** Watches drive the work; this only backs them up. */
    private static final Duration RESYNC = Duration.ofMinutes(10);

    private final InstantSource clock;
    private final PermitReconciler permits;
    private final DriverLabelReconciler driverLabel;
    private final VmReconciler vms;
    private final InstanceWaker waker;
    private final DrainWatch drains;
    private final Handover handover;
    private final ClaimReconciler claims;
    private final Leftovers leftovers;
    private final AllocatableKeeper allocatable;
    private final NodeDescriber describer;
    private final PoolReconciler pools;
    private final DeletedNodes deletedNodes;
    private final LossReporter losses;
    private final StuckLaunchers stuckLaunchers;

    public Manager(Fleet fleet, ManagerSettings settings, ApiReader reader, ApiWriter writer, InstantSource clock) {
        this.clock = clock;
        Events events = new Events(writer, clock, "harvester-vgpu-manager");
        permits = new PermitReconciler(fleet, reader, writer, events);
        driverLabel = new DriverLabelReconciler(fleet, writer, events);
        vms = new VmReconciler(fleet, writer, events);
        waker = new InstanceWaker(fleet, writer);
        drains = new DrainWatch(fleet, events);
        handover = new Handover(fleet, settings.ownedNodes(), writer, events);
        claims = new ClaimReconciler(fleet, writer);
        leftovers = new Leftovers(fleet, writer);
        deletedNodes = new DeletedNodes(fleet, writer, events);
        losses = new LossReporter(fleet, writer, events);
        stuckLaunchers = new StuckLaunchers(fleet, writer, events);
        allocatable = new AllocatableKeeper(fleet, writer);
        describer = new NodeDescriber(fleet, settings, writer);
        pools = new PoolReconciler(fleet, settings.evictAfter(), writer, events);
    }

    /** Keeps our entries in {@code permittedHostDevices} equal to the types that are needed. */
    public Duration reconcilePermits(KubeVirt kubeVirt) {
        Pass pass = new Pass(clock, RESYNC);
        permits.reconcile(pass, kubeVirt);
        return pass.untilNext();
    }

    /** Keeps a node's labels and resources, and VMs off its leaving vGPUs. */
    public Duration reconcileNode(Node node) {
        Pass pass = new Pass(clock, RESYNC);
        allocatable.reconcile(pass, node);
        driverLabel.reconcile(pass, node);
        describer.reconcile(pass, node);
        return pass.untilNext();
    }

    /** Shows on VMs what they hold or have lost, and wakes those whose type has been permitted. */
    public Duration reconcileVms(KubeVirt kubeVirt) {
        Pass pass = new Pass(clock, RESYNC);
        waker.reconcile(pass, new PermitList(kubeVirt));
        vms.reconcile(pass);
        losses.reconcile(pass);
        drains.reconcile(pass);
        return pass.untilNext();
    }

    /** Keeps the pools' layouts, makes vGPUs for waiting VMs, evicts reclaimed ones, and publishes the capacity. */
    public Duration reconcilePools() {
        Pass pass = new Pass(clock, RESYNC);
        pools.reconcile(pass);
        // Here, because this is the pass that a change to a pod starts.
        stuckLaunchers.reconcile(pass);
        return pass.untilNext();
    }

    /** Keeps Harvester's own controller off our nodes, and does there what the rest of Harvester expects of it. */
    public Duration reconcileStock() {
        Pass pass = new Pass(clock, RESYNC);
        handover.reconcile(pass);
        claims.reconcile(pass);
        deletedNodes.reconcile(pass);
        leftovers.reconcile(pass);
        return pass.untilNext();
    }

    /** The reclaimed VMs that this process has stopped. Any thread may ask. */
    public Map<String, Long> evictionsByNamespace() {
        return pools.evictionsByNamespace();
    }

    /** The VMs that this process has told of a lost vGPU. Any thread may ask. */
    public Map<String, Long> lossesByNamespace() {
        return losses.byNamespace();
    }

    /** The losses that no annotation shows yet, as while Harvester refuses edits of the VM. Any thread may ask. */
    public Map<ObjectName, VgpuLoss> unnotedLosses() {
        return losses.unnoted();
    }
}

package io.harvesterhci.vgpu.manager;

import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.kube.convert.VgpuLoss;
import io.harvesterhci.vgpu.kube.object.ObjectName;
import io.harvesterhci.vgpu.kube.reconcile.ApiReader;
import io.harvesterhci.vgpu.kube.reconcile.ApiWriter;
import io.harvesterhci.vgpu.kubevirt.PermitList;
import io.harvesterhci.vgpu.manager.node.AllocatableReconciler;
import io.harvesterhci.vgpu.manager.node.DeletedNodeReconciler;
import io.harvesterhci.vgpu.manager.node.DrainNotifier;
import io.harvesterhci.vgpu.manager.node.DriverLabelReconciler;
import io.harvesterhci.vgpu.manager.node.ManagerSettings;
import io.harvesterhci.vgpu.manager.node.NodeFeatureReconciler;
import io.harvesterhci.vgpu.manager.pass.ManagerPass;
import io.harvesterhci.vgpu.manager.pcidevices.ClaimReconciler;
import io.harvesterhci.vgpu.manager.pcidevices.NodeOwnershipReconciler;
import io.harvesterhci.vgpu.manager.pcidevices.OrphanCleaner;
import io.harvesterhci.vgpu.manager.permits.PermitReconciler;
import io.harvesterhci.vgpu.manager.permits.PermitSource;
import io.harvesterhci.vgpu.manager.pool.PoolReconciler;
import io.harvesterhci.vgpu.manager.vm.InstanceRequeuer;
import io.harvesterhci.vgpu.manager.vm.LossReporter;
import io.harvesterhci.vgpu.manager.vm.SiblingClaimer;
import io.harvesterhci.vgpu.manager.vm.StuckLauncherReconciler;
import io.harvesterhci.vgpu.manager.vm.VmAnnotationReconciler;
import io.kubevirt.v1.KubeVirt;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The manager's logic. Each method makes one pass and returns how long the next may wait. */
public final class Manager {
    private final ClusterCache cluster;
    private final ManagerSettings settings;
    private final ApiWriter writer;
    private final InstantSource clock;
    private final PermitReconciler permits;
    private final PoolReconciler pools;
    private final InstanceRequeuer requeuer = new InstanceRequeuer();
    private final VmAnnotationReconciler vmAnnotations = new VmAnnotationReconciler();
    private final SiblingClaimer siblings = new SiblingClaimer();
    private final LossReporter losses = new LossReporter();
    private final DrainNotifier drains = new DrainNotifier();
    private final StuckLauncherReconciler stuckLaunchers = new StuckLauncherReconciler();
    private final NodeOwnershipReconciler ownership = new NodeOwnershipReconciler();
    private final ClaimReconciler claims = new ClaimReconciler();
    private final DeletedNodeReconciler deletedNodes = new DeletedNodeReconciler();
    private final OrphanCleaner orphans = new OrphanCleaner();

    public Manager(
            ClusterCache cluster,
            List<PermitSource> permitSources,
            ManagerSettings settings,
            ApiReader reader,
            ApiWriter writer,
            InstantSource clock) {
        this.cluster = cluster;
        this.settings = settings;
        this.writer = writer;
        this.clock = clock;
        permits = new PermitReconciler(permitSources, reader);
        pools = new PoolReconciler(cluster, settings.evictAfter(), writer, ManagerPass.eventsOf(writer, clock));
    }

    /** Keeps our entries in {@code permittedHostDevices} equal to those that are needed. */
    public Duration reconcilePermits(KubeVirt kubeVirt) {
        return runPass(pass -> permits.reconcile(pass, kubeVirt));
    }

    /** Keeps a node's labels and resources, and VMs off its leaving vGPUs. */
    public Duration reconcileNode(Node node) {
        return runPass(pass -> {
            AllocatableReconciler.reconcile(pass, node);
            DriverLabelReconciler.reconcile(pass, node);
            NodeFeatureReconciler.reconcile(pass, node, settings);
        });
    }

    /** Shows on VMs what they hold or have lost, claims their IOMMU siblings, and wakes those now permitted. */
    public Duration reconcileVms(KubeVirt kubeVirt) {
        return runPass(pass -> {
            requeuer.reconcile(pass, new PermitList(kubeVirt));
            siblings.reconcile(pass);
            vmAnnotations.reconcile(pass);
            losses.reconcile(pass);
            drains.reconcile(pass);
        });
    }

    /** Keeps the pools' layouts, makes vGPUs for waiting VMs, evicts reclaimed ones, and publishes the capacity. */
    public Duration reconcilePools() {
        return runPass(pass -> {
            pools.reconcile(pass);
            // Here, because this is the pass that a change to a pod starts.
            stuckLaunchers.reconcile(pass);
        });
    }

    /** Keeps pcidevices off our nodes, and does there what the rest of Harvester expects of it. */
    public Duration reconcilePciDevices() {
        return runPass(pass -> {
            ownership.reconcile(pass, settings.ownedNodes());
            claims.reconcile(pass);
            deletedNodes.reconcile(pass);
            orphans.reconcile(pass);
        });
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

    private Duration runPass(Consumer<ManagerPass> steps) {
        ManagerPass pass = new ManagerPass(cluster, writer, clock);
        steps.accept(pass);
        return pass.untilNext();
    }
}
